#pragma once

#include <optional>
#include <string>
#include <vector>

namespace trainsim {

/// The grid that --vary KEY=A,B describes. The last key changes fastest.
class Grid {
 public:
  Grid(const std::vector<std::string>& varied, int most_points);

  int size() const { return size_; }
  const std::vector<std::string>& keys() const { return keys_; }
  std::vector<std::string> values(int point) const;
  /// KEY=VALUE for each key.
  std::vector<std::string> assignments(int point) const;
  /// "oversubscription=2, placement=random"
  std::string label(int point, std::optional<std::size_t> without_key = {}) const;
  const std::vector<std::string>& values_of(std::size_t key) const { return values_[key]; }

 private:
  std::vector<std::string> keys_;
  std::vector<std::vector<std::string>> values_;
  int size_ = 1;
};

/// Splits at commas that are outside braces, brackets and quotes, and writes ranges out.
std::vector<std::string> split_list(std::string_view text);

}  // namespace trainsim
