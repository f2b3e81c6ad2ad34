#pragma once

#include <string>
#include <vector>

#include "sim/study/study.hpp"

// A study's result in words, tables and charts, before it becomes text or a page.
namespace trainsim {

using Row = std::vector<std::string>;

/// Without a header, it is a list of labelled facts.
struct Table {
  Row header{};
  std::vector<Row> rows{};
  bool is_text_chart = false;  ///< A page draws it properly instead.
};

struct Chart {
  std::string title;
  std::string caption;
  Json config;  ///< For Chart.js.
  int height = 260;
  bool is_wide = false;
};

struct Report {
  std::string headline;
  std::vector<std::string> verdict{};
  std::vector<Table> tables{};
  std::vector<std::string> notes{};
};

Report report_run(const Json& result);
Report report_compare(const Json& result);
Report report_tune(const Json& result);
Report report_search(const Json& result);
Report report_sweep(const Json& result);
Report report_size(const Json& result);
Report report_platform(const Json& result);
Report report_collective(const Json& result);
Report report_check(const Json& result);
Report report_calibrate(const Json& result);
Report report_settings(const Json& result);
Report report_names(const Json& result);

std::vector<Chart> chart_run(const Json& result);
std::vector<Chart> chart_compare(const Json& result);
std::vector<Chart> chart_tune(const Json& result);
std::vector<Chart> chart_search(const Json& result);
std::vector<Chart> chart_sweep(const Json& result);

std::string as_text(const Report& report);
/// One self-contained page. `command` is the command line that made it.
std::string as_page(const Report& report, const std::vector<Chart>& charts, const Json& result,
                    const std::string& command);

/// A run's step in the Chrome trace format, and its power profile as CSV. Both need the result's detail.
std::string as_chrome_trace(const Json& result);
std::string as_power_csv(const Json& result);

/// A figure from a result, or a dash where it is null.
template <class Quantity>
std::string shown(const Json& value) {
  return value.is_null() ? "-" : show(Quantity(value.get<double>()));
}
inline std::string percent(const Json& share, int decimals = 1) {
  return share.is_null() ? "-" : show_percent(share.get<double>(), decimals);
}
inline std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.is_null() ? "-" : value.dump();
}
std::string in_words(std::string key);
inline std::string unit_of_work(const Json& run) {
  return run["model"]["is_measured"] == true ? "samples" : "tokens";
}
std::vector<std::string> notes_of(const Json& result);

}  // namespace trainsim
