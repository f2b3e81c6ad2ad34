#pragma once

#include <functional>

#include "models/fabric/blueprint.hpp"
#include "models/facility/platform.hpp"
#include "sim/formats/survey/survey.hpp"
#include "sim/formats/yaml/section.hpp"
#include "sim/keys/tables.hpp"

namespace trainsim {

/// Has SimGrid load a checked stock platform, and returns its hosts and links. `file` is for messages.
using StockLoader = std::function<Fabric(const std::string& xml, const std::string& file)>;

/// `tree` is what stands under a scenario's `platform` key: a path, a blueprint, or either as a base.
/// Its settings are recorded under "platform.".
Platform read_platform(const Tree& tree, Reading& reading, const StockLoader& load_stock);

/// A platform from a surveyed cluster and the blueprint keys that say what the survey could not.
Platform complete_platform(Survey survey, const Tree& settings, Reading& reading);

/// Whether a blueprint key decides the wiring, which in an XML platform the links do.
bool is_wiring_key(std::string_view key);

/// What `read_platform` takes, from a blueprint, an XML platform or a scenario, and --set.
Tree platform_named(const std::filesystem::path& path, const std::vector<std::string>& assignments);

// The keys that say how a platform is wired, and what state that is in.

NodeDesign read_node(Section& keys, const Gpu& gpu);

/// Refuses what cannot be wired. `fabric` and `sites` are sections of `keys`.
Blueprint read_blueprint(Section& keys, Section& fabric, Section& sites, const Platform& platform);
Fabric build_checked(const Blueprint& blueprint, const Section& fabric);

/// Adds degraded_links and degraded_switches to the state of a platform that has its wiring.
void read_degradation(Section& fabric, Platform& platform);

/// Of keys that change nothing on this fabric, and defaults that it may not have.
void remark_on_fabric(const Platform& platform, Reading& reading);

}  // namespace trainsim
