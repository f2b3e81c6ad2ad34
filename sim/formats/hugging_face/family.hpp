#pragma once

#include <optional>

#include "sim/formats/yaml/tree.hpp"

namespace trainsim::hugging_face {

/// The model_types of families.yaml.
std::vector<std::string> family_names();

/// A family's entry, with all that it is `like` merged in and its columns spelled out as keys.
std::optional<Tree> find_family(std::string_view model_type);
Tree unknown_family();

/// A list in traits.yaml, such as other_names.head_dim. Empty if there is none.
std::vector<std::string_view> listed_names(std::string_view path);

}  // namespace trainsim::hugging_face
