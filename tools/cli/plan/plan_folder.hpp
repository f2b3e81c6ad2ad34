#pragma once

#include "sim/formats/plan/plan_file.hpp"
#include "sim/formats/sweep/fingerprint.hpp"
#include "sim/study/decision/plan/plan.hpp"

namespace trainsim {

/// A plan's folder: NAME/WORK.yaml for each design, plan.json, and in .designs/ a cache of the designs that
/// are done, which several machines may share.
class PlanFolder {
 public:
  static constexpr std::string_view own_names = ".designs plan.json plan.sbatch";

  PlanFolder(std::filesystem::path folder, const PlanFile& file);

  DesignStore store(Shard shard) const;
  /// Also tells each design where its scenarios are.
  void write(PlanResult& result) const;
  std::filesystem::path verdict() const { return folder_ / "plan.json"; }

 private:
  std::filesystem::path cached(int offer) const;
  std::filesystem::path scenario_path(const std::string& design, const std::string& work) const {
    return folder_ / design / (work + ".yaml");
  }

  std::filesystem::path folder_;
  const PlanFile& file_;
  Fingerprint fingerprint_;
};

}  // namespace trainsim
