#pragma once

#include "models/remarks.hpp"
#include "sim/text/text.hpp"

// Changes and cures as the command line takes them.

namespace trainsim {

inline std::string as_assignment(const Change& change) { return change.key + "=" + change.value; }

/// Each starts with a blank.
inline std::string as_set_flags(const Changes& changes) {
  std::string flags;
  for (const Change& change : changes) flags += " --set " + shell_quoted(as_assignment(change));
  return flags;
}

inline std::string in_words(const Cure& cure) { return cure.text + " with" + as_set_flags(cure.set) + "."; }

/// With its cures.
inline std::string message_of(const Warning& warning) {
  std::string message = warning.text;
  for (const Cure& cure : warning.cures) message += " " + in_words(cure);
  return message;
}

}  // namespace trainsim
