#pragma once

#include "models/facility/platform.hpp"
#include "models/remarks.hpp"

namespace trainsim {

/// A SimGrid platform file that holds the fabric, and every setting that did not come from a default.
std::string write_platform_xml(const Platform& platform, const Reading& reading);

}  // namespace trainsim
