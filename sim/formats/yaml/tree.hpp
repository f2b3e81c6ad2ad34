#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "models/remarks.hpp"

namespace trainsim {

struct Source {
  std::string name;
  std::filesystem::path folder{};  ///< That its relative paths start from.
  Origin origin = Origin::user;
  std::string preset{};
  bool is_flag = false;
};

struct Place {
  std::shared_ptr<const Source> source;
  int line = 0;

  static Place in(Source source) { return {std::make_shared<const Source>(std::move(source))}; }
  static Place of_flag(std::string flag) { return in({.name = std::move(flag), .is_flag = true}); }
  bool is_command_line() const { return source && source->is_flag; }
  Location at(std::string key = "") const;
  std::string text() const { return at().text(); }
};

/// A YAML value that remembers where it was written.
struct Tree {
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  Place place{};
  std::string key{};  ///< In its parent, as written.
  std::string text{};
  std::vector<Tree> children{};
  double scale = 1;  ///< What the amount that it stands for is to be multiplied by.

  static Tree scalar(std::string text, Place place) {
    return {.kind = Kind::scalar, .place = std::move(place), .text = std::move(text)};
  }
  static Tree map(Place place) { return {.kind = Kind::map, .place = std::move(place)}; }

  bool is_map() const { return kind == Kind::map; }
  bool is_scalar() const { return kind == Kind::scalar; }
  /// Ignores case, and hyphens against underscores. A null counts as absent.
  const Tree* find(std::string_view name) const;
  /// The same, along a path such as a.b.c.
  const Tree* at_path(std::string_view path) const;
  void erase(std::string_view name);
  /// Merges `value` in at a path such as a.b.c.
  void set(std::string_view path, Tree value);
};

/// Refuses repeated keys, and nesting or aliases past the limits.
Tree parse_yaml(std::string_view text, const std::shared_ptr<const Source>& source);

/// Maps merge at every depth and anything else replaces. A map over a name takes that name as its `base`.
Tree merge(Tree base, Tree overlay);

/// `flag` is for messages.
void apply_change(Tree& tree, const Change& change, std::string_view flag);
/// The same for KEY=VALUE from the command line.
void apply_assignment(Tree& tree, std::string_view assignment, std::string_view flag);

}  // namespace trainsim
