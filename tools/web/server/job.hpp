#pragma once

#include <functional>

#include "tools/web/server/documents.hpp"

namespace trainsim {

inline Json failure_of(std::string_view kind, std::string_view message) {
  return {{"error", {{"kind", kind}, {"message", message}}}};
}

/// Runs the command that the page asks for, and gives its answer. `tell` takes progress, or an empty object
/// while there is none; the run is killed once it returns false.
Json run_for_page(const Json& request, const Documents& documents,
                  const std::function<bool(const Json&)>& tell);

}  // namespace trainsim
