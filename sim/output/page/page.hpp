#pragma once

#include "sim/output/result.hpp"

namespace trainsim {

struct Chart {
  std::string title;
  std::string caption;
  std::string config;  ///< JSON for Chart.js.
  int height = 260;
  bool is_wide = false;
};

/// Runs need their timelines for this and for the page.
std::vector<Chart> charts_of(const Result& result);
/// One self-contained page. `command` is the command line that made it.
std::string as_page(const Result& result, const std::string& command);

}  // namespace trainsim
