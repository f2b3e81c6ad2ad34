#pragma once

#include "models/scenario.hpp"

namespace trainsim {

struct LaunchFile : Remarks {
  std::string text{};
};

/// The scenario's layout as a framework's settings. Its layout must be chosen. Refuses what the framework
/// cannot do; what it merely has no setting for is carried along for `import`, and named in a warning.
LaunchFile as_launch_file(const LoadedScenario& loaded, Framework framework);

}  // namespace trainsim
