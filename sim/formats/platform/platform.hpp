#pragma once

#include <functional>

#include "models/fabric/blueprint.hpp"
#include "models/facility/platform.hpp"
#include "sim/formats/survey/survey.hpp"
#include "sim/formats/yaml/section.hpp"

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

}  // namespace trainsim
