#pragma once

#include <algorithm>
#include <vector>

#include "models/fabric/fabric.hpp"

namespace trainsim {

/// Under `policy: heal`: the groups that are restarting, and when each is back.
class RestartingGroups {
 public:
  /// Returns whether it had been training. A group that is `absent` has no name, and is always a new one.
  bool leave(int group, Seconds back) {
    const auto found = std::ranges::find(away_, group, &Away::group);
    if (group == absent || found == away_.end()) {
      away_.push_back({group, back});
      return true;
    }
    found->back = std::max(found->back, back);
    return false;
  }
  void rejoin_by(Seconds now) {
    std::erase_if(away_, [&](const Away& each) { return each.back <= now; });
  }

  int count() const { return static_cast<int>(away_.size()); }
  Seconds next_back() const {
    return away_.empty() ? forever : std::ranges::min(away_, {}, &Away::back).back;
  }

 private:
  struct Away {
    int group;
    Seconds back;
  };

  std::vector<Away> away_;
};

}  // namespace trainsim
