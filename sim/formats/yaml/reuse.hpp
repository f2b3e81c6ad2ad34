#pragma once

#include <functional>

#include "sim/formats/yaml/section.hpp"

// The one rule for reuse: where a name is accepted, so is a path, a map, or a map with `base`.
namespace trainsim {

std::vector<std::string> preset_names(Presets kind);
/// Whether a scenario's key, such as platform.gpu, would take this value as a path.
bool names_a_file(std::string_view key, std::string_view value);
/// Changes whenever a built-in value does.
std::string digest_of_presets();
/// The comment on its first line.
std::string preset_summary(Presets kind, std::string_view name);

using FileLoader = std::function<Tree(const std::filesystem::path&)>;
Tree load_yaml_file(const std::filesystem::path& path);

struct Resolved {
  Tree tree;         ///< A map with no `base`.
  std::string name;  ///< Of the preset or file at the bottom; "custom" if there is none.
  bool is_preset = false;
};

/// `path` is the key, for messages.
Resolved resolve(Tree tree, Presets kind, const std::string& path, const FileLoader& load = load_yaml_file);

struct NamedSection {
  Section section;
  std::string name;
  bool is_preset;
};

/// Resolves a key of `parent`. `usual` is the preset to take if it is absent, or if `is_partial` says that
/// the map there only adjusts something.
NamedSection open_reusable(Section& parent, std::string_view key, Presets kind, const std::string& usual,
                           const FileLoader& load = load_yaml_file,
                           const std::function<bool(const Tree&)>& is_partial = {});

std::filesystem::path path_named_by(const Tree& scalar);

}  // namespace trainsim
