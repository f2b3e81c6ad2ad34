#pragma once

#include <optional>

#include "sim/report/json/values.hpp"
#include "tools/process/process.hpp"

namespace trainsim {

/// What the page may start from, and the folders that their paths start from.
class Documents {
 public:
  explicit Documents(const std::optional<std::filesystem::path>& file);

  const Json& start() const { return start_; }
  /// An example's; or with no name, the user's file's.
  std::filesystem::path folder_of(const std::string& example) const;
  const std::filesystem::path& scratch() const { return scratch_.path(); }
  /// One on each line.
  std::string readable_folders() const;

 private:
  std::filesystem::path examples() const { return scratch() / "examples"; }
  Json described(const std::string& name) const;

  TemporaryFolder scratch_;
  std::filesystem::path started_in_ = std::filesystem::canonical(".");
  std::filesystem::path own_folder_ = started_in_;
  Json start_;
};

/// Sets keys of a YAML text, or removes those that are null. Gives the text, and the same as JSON.
Json edited(const std::string& text, const Json& changes);

std::string contents_of(const std::filesystem::path& file);
void store(const std::filesystem::path& file, std::string_view text);

}  // namespace trainsim
