#pragma once

#include <map>

#include "sim/keys/key.hpp"

// All the keys of a file, for what needs them without reading one.

namespace trainsim {

/// In a path, these stand for any item of a list and for any name.
inline constexpr std::string_view any_item = "[]";
inline constexpr std::string_view any_name = "*";

enum class FileKind { scenario, plan, cluster };
template <>
inline constexpr auto names_of<FileKind> = spelled("scenario", "plan", "cluster");

using TableVisitor = std::function<void(std::string_view path, const Keys&)>;
/// Visits each table of rows with the path of its map, which is empty for the top. A map may have several.
void for_each_table(FileKind kind, const TableVisitor& visit);

/// A scenario's, by path, such as training.software.dispatcher.
using FactsByPath = std::map<std::string, KeyFacts, std::less<>>;
const FactsByPath& key_facts();
FactsByPath keys_of(FileKind kind);

/// Whether a measured value hides what the key at this path does.
bool is_hidden_by(Pin pin, std::string_view path);

/// The key, which is this one or a map that holds it, that changes nothing in the job; and why.
struct IdleKey {
  std::string_view path;
  std::string_view why;
};
std::optional<IdleKey> find_idleness(std::string_view path, const Deployment& deployment, bool has_layout);

}  // namespace trainsim
