#pragma once

#include "models/scenario.hpp"
#include "sim/formats/yaml/section.hpp"
// A scenario less its platform, as a cluster's jobs and a plan's work are written.

namespace trainsim {

/// The keys of `entry` that make a scenario, which it declares, with its base merged in. Empty if it has
/// none. `dropped` are the sections that the file has in its place.
std::optional<Tree> tenant_in(Section& entry, std::initializer_list<std::string_view> dropped);

/// The file's `recovery` goes between that of the base and what the entry says itself. With `is_resized`, a
/// number of replicas that the base gives is dropped.
Tree settled(Tree tenant, const Tree& entry, const Tree* recovery, bool is_resized);

/// Leaves a written layout to a search, in every phase. Keys that are pinned beside `auto` stay.
Tree with_free_layout(Tree scenario);

/// Adds what was read of one entry, under its key.
void add_reading(Reading& reading, const Reading& of_entry, const std::string& key);

}  // namespace trainsim
