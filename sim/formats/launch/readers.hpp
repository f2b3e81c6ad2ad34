#pragma once

#include "sim/formats/launch/arguments.hpp"

namespace trainsim {

// Each kind of file that launches a job, as arguments.

/// Megatron-Bridge's configuration, or NeMo's.
Arguments read_bridge(const Tree& config, const std::string& file);

/// Tells the kind from the text. Empty if it launches no job.
std::optional<Arguments> read_launch_file(std::string_view text, const std::string& file);

// Files of frameworks that `import` does not read. They share many names with those that it does, and would
// give a job with the wrong layout.

/// Fails, and names the framework, if it is one that is known. The text is in lower case.
void refuse_other_frameworks(const std::string& text, const std::string& file);

/// Fails if `config` sets a degree of parallelism or a batch in a place that `read` took nothing from.
void refuse_unread_layout(const Tree& config, const Arguments& read);

}  // namespace trainsim
