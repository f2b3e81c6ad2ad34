#pragma once

#include "models/facility/platform.hpp"
#include "sim/formats/yaml/section.hpp"
#include "sim/keys/tables.hpp"
// The keys that say how a platform is wired, and what state that is in.

namespace trainsim {

NodeDesign read_node(Section& keys, const Gpu& gpu);

/// Refuses what cannot be wired. `fabric` and `sites` are sections of `keys`.
Blueprint read_blueprint(Section& keys, Section& fabric, Section& sites, const Platform& platform);
Fabric build_checked(const Blueprint& blueprint, const Section& fabric);

/// Adds degraded_links and degraded_switches to the state of a platform that has its wiring.
void read_degradation(Section& fabric, Platform& platform);

/// Of keys that change nothing on this fabric, and defaults that it may not have.
void remark_on_fabric(const Platform& platform, Reading& reading);

}  // namespace trainsim
