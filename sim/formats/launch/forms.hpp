#pragma once

#include "sim/formats/launch/readers.hpp"
#include "sim/formats/launch/table.hpp"

namespace trainsim {

/// What is to be written into a file of settings.
struct Edit {
  std::vector<Written::Entry> set{};
  std::set<std::string> removed{};      ///< By the names that a reader gives them.
  std::vector<std::string> comments{};  ///< They go first, where the form has comments.
  std::vector<std::string> carried{};   ///< KEY=VALUE of ours.
};

/// `base` with the edit made. It is empty for a new file.
std::string edited(std::string_view base, const Edit& edit, Framework framework, Form form);

/// The name that a reader gives the entry.
std::string name_as_read(const Written::Entry& entry, Framework framework, Form form);

}  // namespace trainsim
