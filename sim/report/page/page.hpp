#pragma once

#include "sim/report/result.hpp"

namespace trainsim {

struct Chart {
  std::string title;
  std::string caption;
  std::string config;  ///< JSON for Chart.js, unless there is a drawing.
  int height = 260;
  bool is_wide = false;
  std::string drawing{};  ///< An SVG element.
};

inline constexpr PerEnum<Tier, const char*> tier_in_words{
    {"NVLink", "PCIe", "NIC to leaf", "leaf to spine", "spine to core", "between sites"}};

/// With the loads of a step that takes `step`, unless `use` is null.
Chart fabric_drawing(const BillOfMaterials& parts, int gpus, const NetworkUse* use, Seconds step);
Chart occupancy_drawing(const ClusterOutcome& outcome);
std::vector<Chart> charts_for(const ClusterResult& result);

Chart choice_chart(const CompareResult& result);
Chart choice_chart(const PlanResult& result);
std::vector<Chart> charts_for(const PlanResult& result);
std::vector<Chart> charts_for(const SweepResult& sweep);

/// Runs need their timelines for this and for the page.
std::vector<Chart> charts_of(const Result& result);
std::string_view page_style();
/// Chart.js, and `drawCharts`.
std::string page_script();

/// One self-contained page. `command` is the command line that made it.
std::string as_page(const Result& result, const std::string& command);

}  // namespace trainsim
