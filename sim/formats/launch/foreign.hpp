#pragma once

#include "sim/formats/launch/arguments.hpp"
// Files of frameworks that `import` does not read. They share many names with those that it does, and would
// give a job with the wrong layout.

namespace trainsim {

/// Fails, and names the framework, if it is one that is known. The text is in lower case.
void refuse_other_frameworks(const std::string& text, const std::string& file);

/// Fails if `config` sets a degree of parallelism or a batch in a place that `read` took nothing from.
void refuse_unread_layout(const Tree& config, const Arguments& read);

}  // namespace trainsim
