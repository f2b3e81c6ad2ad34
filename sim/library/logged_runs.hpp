#pragma once

#include "sim/formats/yaml/tree.hpp"
#include "sim/study/calibrate/calibrate.hpp"

namespace trainsim {

/// Adds the last run of a training log: the scenario, with the log's own settings. Warns of each that
/// differs.
void add_logged_run(Measurements& measurements, const Tree& scenario, const std::string& path);

}  // namespace trainsim
