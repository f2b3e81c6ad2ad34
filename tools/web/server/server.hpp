#pragma once

#include <filesystem>
#include <optional>

namespace trainsim {

/// Prints the page's address, and serves it until a signal ends it. Port 0 is any free one.
void serve(const std::optional<std::filesystem::path>& file, int port);

}  // namespace trainsim
