#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace trainsim {

inline constexpr std::size_t most_hosts = 1U << 19U;

/// Slurm's host ranges: gpu[01-04,09],rack[1-2]-node[1-18]. Throws BadValue.
std::vector<std::string> expand_hostlist(std::string_view list);

/// node2 before node10.
bool naturally_before(const std::string& left, const std::string& right);

}  // namespace trainsim
