#include "sim/report/page/page.hpp"
#include "sim/report/text/report.hpp"
// The fabric as a diagram: a row of boxes for each tier, a column for each site, and a sheet for each plane.

namespace trainsim {
namespace {

constexpr double picture_width = 290;
constexpr double text_left = 304;
constexpr double row_pitch = 74;
constexpr double box_height = 16;
constexpr int most_sites = 3;
constexpr int most_sheets = 4;
constexpr double sheet_step = 3;

/// A row of boxes, and the links that go down from it.
struct BoxRow {
  std::string label;
  int count;
  Tier below;
};

std::vector<BoxRow> levels_of(const BillOfMaterials& parts, int gpus) {
  std::vector<BoxRow> levels;
  for (const auto& [count, name, below] : {std::tuple{parts.core_switches, "core", Tier::core},
                                           {parts.spine_switches, "spine", Tier::spine},
                                           {parts.leaf_switches, "leaf", Tier::nic}}) {
    if (count > 0)
      levels.push_back({fmt::format("{} {} switch{}", show_whole(count), name, count > 1 ? "es" : ""),
                        ceil_div(count, parts.planes), below});
  }
  levels.push_back({counted(gpus, "GPU"), gpus, Tier::nvlink});
  return levels;
}

class Drawing {
 public:
  Drawing(const BillOfMaterials& parts, int gpus, const NetworkUse* use, Seconds step)
      : parts_(parts),
        use_(use),
        step_(step),
        levels_(levels_of(parts, gpus)),
        sites_(std::min(parts.sites, most_sites)),
        top_(sites_ > 1 ? 76 : 24) {}

  std::string svg() {
    for (int site = 0; site < sites_; ++site) draw_site(site);
    for (int row = 0; row < std::ssize(levels_); ++row) {
      const Tier tier = levels_[row].below;
      const int planes = tier == Tier::nvlink ? 1 : parts_.planes;
      write(y_of(row) + 12, levels_[row].label + (planes > 1 ? fmt::format(", {} planes", planes) : ""),
            "font-weight=\"600\"");
      describe(y_of(row) + 36, tier, tier == Tier::nvlink ? "NVLink" : counted(parts_.cables[tier], "cable"));
    }
    if (sites_ > 1) {
      write(16, counted(parts_.sites, "site"), "font-weight=\"600\"");
      describe(34, Tier::site, counted(parts_.long_haul_links, "long-haul link"));
    }
    return fmt::format(
        R"(<svg viewBox="0 0 520 {}" role="img" aria-label="The fabric" font-size="13" fill="#1c2026">{}</svg>)",
        y_of(static_cast<int>(levels_.size())) - 10, body_);
  }

 private:
  double y_of(int row) const { return top_ + row * row_pitch; }
  double site_width() const { return picture_width / sites_; }
  /// Fewer are drawn towards the top.
  int boxes_in(int row) const {
    const int from_bottom = static_cast<int>(levels_.size()) - 1 - row;
    const int most = (sites_ > 1 ? std::array{4, 3, 2, 2} : std::array{8, 4, 3, 2}).at(from_bottom);
    return std::clamp(levels_[row].count / parts_.sites, 1, most);
  }
  double x_of(int site, int row, int box) const {
    return site_width() * site + 4 + (site_width() - 18) * (box + 0.5) / boxes_in(row);
  }

  std::string stroke_of(Tier tier) const {
    if (use_ == nullptr) return R"(fill="none" stroke="#0072b2")";
    const TierLoad& load = use_->tiers[tier];
    const char* colour = load.bytes == Bytes() ? "#b8bcc4" : load.demand > 1.05 ? "#d55e00" : "#0072b2";
    return fmt::format(R"(fill="none" stroke="{}" stroke-width="{:.1f}")", colour,
                       0.8 + 4 * std::min(1.0, load.mean_load));
  }

  void draw_site(int site) {
    const int last = static_cast<int>(levels_.size()) - 1;
    for (int row = 0; row < last; ++row) {
      std::string path;
      for (int box = 0; box < boxes_in(row); ++box) {
        for (int lower = 0; lower < boxes_in(row + 1); ++lower) {
          if (row + 1 < last || lower % boxes_in(row) == box)
            path += fmt::format("M{:.0f} {}L{:.0f} {}", x_of(site, row, box), y_of(row) + box_height,
                                x_of(site, row + 1, lower), y_of(row + 1));
        }
      }
      body_ += fmt::format(R"(<path d="{}" {}/>)", path, stroke_of(levels_[row].below));
    }
    std::string domain = fmt::format("M{:.0f} {}H{:.0f}", x_of(site, last, 0), y_of(last) + 34,
                                     x_of(site, last, boxes_in(last) - 1));
    for (int box = 0; box < boxes_in(last); ++box)
      domain += fmt::format("M{:.0f} {}v18", x_of(site, last, box), y_of(last) + box_height);
    body_ += fmt::format(R"(<path d="{}" {}/>)", domain, stroke_of(Tier::nvlink));
    for (int other = site + 1; other < sites_; ++other)
      body_ += fmt::format(R"(<path d="M{0:.0f} {2}C{0:.0f} {3} {1:.0f} {3} {1:.0f} {2}" {4}/>)",
                           x_of(site, 0, other == site + 1 ? boxes_in(0) - 1 : 0),
                           x_of(other, 0, other == site + 1 ? 0 : boxes_in(0) - 1), top_,
                           top_ - 44.0 * (other - site), stroke_of(Tier::site));
    for (int row = 0; row <= last; ++row) {
      for (int box = 0; box < boxes_in(row); ++box) draw_box(x_of(site, row, box), y_of(row), row == last);
    }
  }

  void draw_box(double x, double y, bool is_gpu) {
    const double width = (is_gpu ? 16 : 34) * (sites_ > 2 ? 0.55 : sites_ > 1 ? 0.8 : 1);
    for (int sheet = is_gpu ? 0 : std::min(parts_.planes, most_sheets) - 1; sheet >= 0; --sheet)
      body_ += fmt::format(
          R"(<rect x="{:.0f}" y="{:.0f}" width="{:.0f}" height="{}" rx="2" fill="{}" stroke="#555b66"/>)",
          x - width / 2 + sheet * sheet_step, y - sheet * sheet_step, width, box_height,
          is_gpu ? "#9ccc65" : "#f2f7fb");
  }

  void write(double y, const std::string& text, std::string_view style) {
    body_ += fmt::format(R"(<text x="{}" y="{}" {}>{}</text>)", text_left, y, style, escape_markup(text));
  }

  void describe(double y, Tier tier, const std::string& links) {
    const char* grey = R"(fill="#555b66")";
    if (use_ == nullptr) return write(y, links, grey);
    const TierLoad& load = use_->tiers[tier];
    if (load.bytes == Bytes()) return write(y, links + ", unused", grey);
    write(y, fmt::format("{}, {} load", links, show_percent(load.mean_load, 0)), grey);
    write(y + 16, fmt::format("costs {} of the step", percent(load.cost / step_)), grey);
  }

  const BillOfMaterials& parts_;
  const NetworkUse* use_;
  Seconds step_;
  std::vector<BoxRow> levels_;
  int sites_;
  double top_;
  std::string body_;
};

}  // namespace

Chart fabric_drawing(const BillOfMaterials& parts, int gpus, const NetworkUse* use, Seconds step) {
  const char* of_loads =
      " The load is the busiest link's over a step. Orange links hold traffic back, and grey ones carry "
      "nothing.";
  return {.title = "The fabric",
          .caption = fmt::format("A few boxes stand for all.{}", use == nullptr ? "" : of_loads),
          .config = {},
          .drawing = Drawing(parts, gpus, use, step).svg()};
}

}  // namespace trainsim
