#pragma once

#include <optional>

#include "sim/study/study.hpp"

namespace trainsim {

Json fabric_json(const Platform& platform);

/// `trainsim platform` and `trainsim import`: the bill of materials. Writes the XML too, if there is an
/// output.
Json platform_study(const Platform& platform, const Reading& reading,
                    const std::optional<std::filesystem::path>& output);

Platform import_platform(const std::filesystem::path& file, const std::optional<std::string>& gpu,
                         const std::vector<std::string>& assignments, Reading& reading);

}  // namespace trainsim
