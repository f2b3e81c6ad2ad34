#pragma once

#include "sim/formats/launch/arguments.hpp"

namespace trainsim {

// Each kind of file that launches a job, as arguments.

/// Megatron's flags, with or without the command that starts them.
Arguments read_flags(std::string_view text, const std::string& file);
/// A map whose keys are those flags.
Arguments read_flag_map(const Tree& flags, const std::string& file);
/// Megatron-Bridge's configuration, or NeMo's.
Arguments read_bridge(const Tree& config, const std::string& file);
Arguments read_titan_toml(std::string_view text, const std::string& file);
Arguments read_deepspeed(const Tree& config, const std::string& file);

/// Tells the kind from the text. Empty if it is none of those.
std::optional<Arguments> read_launch_file(std::string_view text, const std::string& file);

}  // namespace trainsim
