#pragma once

#include <map>

#include "sim/keys/key.hpp"

// All the keys of a scenario, for what needs them without reading one.

namespace trainsim {

/// In a path, these stand for any item of a list and for any name.
inline constexpr std::string_view any_item = "[]";
inline constexpr std::string_view any_name = "*";

/// Visits each table of rows with the path of its map, which is empty for the top. A map may have several.
void for_each_table(const std::function<void(std::string_view path, const Keys&)>& visit);

/// By path, such as training.software.dispatcher.
const std::map<std::string, KeyFacts, std::less<>>& key_facts();

/// Whether a measured value hides what the key at this path does.
bool is_hidden_by(Pin pin, std::string_view path);

/// The key, which is this one or a map that holds it, that changes nothing in the job; and why.
struct IdleKey {
  std::string_view path;
  std::string_view why;
};
std::optional<IdleKey> find_idleness(std::string_view path, const Deployment& deployment, bool has_layout);

}  // namespace trainsim
