#pragma once

#include <span>

#include "sim/formats/launch/arguments.hpp"

namespace trainsim {

// Each kind of file that launches a job, as arguments.

/// A flag with its values, one of Hydra's overrides, or one of torchtitan's subcommands.
struct Flag {
  std::string name, value;
  int line;
  std::size_t begin, end;  ///< In the text.
};

/// With or without the command that they follow. Refuses a shell script.
std::vector<Flag> flags_in(std::string_view text, const std::string& file);
Arguments read_flags(std::span<const Flag> flags, Framework framework, const std::string& file);
/// Megatron's flags as the keys of a YAML map.
Arguments read_flag_map(const Tree& flags, const std::string& file);

/// Megatron-Bridge's configuration, or NeMo's.
Arguments read_bridge(const Tree& written, const std::string& file);
/// A reference to something that is not in the file is left as it is.
Tree with_references_resolved(const Tree& config);
/// A value of YAML as an argument's text.
std::string as_words(const Tree& value);

/// How a file of settings is written.
enum class Form { flags, toml, json, yaml };
/// Empty if it launches no job.
std::optional<std::pair<Framework, Form>> kind_of_launch_file(std::string_view text, const std::string& file);

/// Tells the kind from the text. Empty if it launches no job.
std::optional<Arguments> read_launch_file(std::string_view text, const std::string& file);

// Files of frameworks that `import` does not read. They share many names with those that it does, and would
// give a job with the wrong layout.

/// Fails, and names the framework, if it is one that is known. The text is in lower case.
void refuse_other_frameworks(const std::string& text, const std::string& file);

/// Fails if `config` sets a degree of parallelism or a batch in a place that `read` took nothing from.
void refuse_unread_layout(const Tree& config, const Arguments& read);

}  // namespace trainsim
