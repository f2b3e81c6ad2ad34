

#include "models/limits.hpp"
#include "sim/formats/platform/platform.hpp"
#include "sim/formats/platform/xml.hpp"
#include "sim/formats/platform/xml_document.hpp"

namespace trainsim {
namespace {

/// In the unit that people use, unless that would lose a digit.
std::string in_unit(double value, double size, std::string_view unit, std::string_view base_unit) {
  return value / size * size == value ? fmt::format("{}{}", value / size, unit)
                                      : fmt::format("{}{}", value, base_unit);
}
std::string simgrid_bandwidth(Bandwidth rate, bool in_bits) {
  return in_unit(rate.value(), in_bits ? 1e9 / 8 : 1e9, in_bits ? "Gbps" : "GBps", "Bps");
}

/// Every blueprint key that is not at its default.
std::vector<std::pair<std::string, std::string>> properties_of(const Platform& platform,
                                                               const Reading& reading) {
  constexpr std::string_view prefix = "platform.";
  std::vector<std::pair<std::string, std::string>> properties;
  for (const Setting& setting : reading.settings) {
    if (!setting.key.starts_with(prefix)) continue;
    const std::string key = setting.key.substr(prefix.size());
    if (key == "gpu" ? platform.gpu.is_built_in : setting.origin != Origin::assumed)
      properties.emplace_back(key, setting.text);
  }
  return properties;
}

std::string write_stock_platform(const Platform& platform, const Reading& reading) {
  Remarks unused;
  XmlDocument document(platform.stock_xml, Place::in({"the platform"}).source, unused);
  pugi::xml_node zone = document.zone();
  pugi::xml_node last;
  for (const auto& [key, value] : properties_of(platform, reading)) {
    zone.remove_child(zone.find_child_by_attribute("prop", "id", key.c_str()));
    last = last.empty() ? zone.prepend_child("prop") : zone.insert_child_after("prop", last);
    last.append_attribute("id") = key.c_str();
    last.append_attribute("value") = value.c_str();
  }
  return document.for_simgrid();
}

/// Streams the text out: a DOM for a large cluster would take several times the file's size.
class XmlWriter {
 public:
  explicit XmlWriter(const Platform& platform)
      : platform_(platform), fabric_(platform.fabric), hops_(fabric_.links.size()) {}

  std::string write(const Reading& reading) {
    line("<?xml version=\"1.0\"?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">");
    line(
        "<!-- Written by trainsim. The links are the wiring: edit those. The generated_from properties only "
        "record its blueprint. -->");
    line("<platform version=\"4.1\">\n<zone id=\"cluster\" routing=\"DijkstraCache\">");
    properties(reading);
    hosts();
    routers();
    links();
    routes();
    line("</zone>\n</platform>");
    return std::move(text_);
  }

 private:
  struct Ends {
    std::string id;
    std::string lower;
    std::string upper;
    int rail = absent;
  };

  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
    text_ += '\n';
  }

  void properties(const Reading& reading) {
    for (const auto& [key, value] : properties_of(platform_, reading)) {
      if (key == "storage.write_bandwidth" || key == "storage.read_bandwidth")
        continue;  // They are on the disk.
      line(R"(  <prop id="{}{}" value="{}"/>)", is_wiring_key(key) ? generated_prefix : "", key,
           escape_markup(value));
    }
    const Breakout& breakout = fabric_.breakout;
    for (const auto& [key, value] : {std::pair<const char*, double>{"ports", breakout.ports},
                                     {"planes", breakout.planes},
                                     {"uplink_ports", breakout.uplink_ports}}) {
      if (value != 1) line(R"(  <prop id="{}{}" value="{}"/>)", breakout_prefix, key, value);
    }
  }

  void hosts() {
    for (int gpu = 0; gpu < fabric_.gpu_count(); ++gpu) {
      const GpuSite& site = fabric_.gpus[gpu];
      const std::string name = fmt::format("gpu{}", gpu);
      line(R"(  <host id="{}" speed="{}Tf"><prop id="node" value="{}"/>{}</host>)", name,
           platform_.gpu.bf16_flops.value() / 1e12, escape_markup(fabric_.node_names[site.node]),
           fabric_.site_count() > 1 ? fmt::format(R"(<prop id="site" value="{}"/>)", fabric_.site_of(gpu))
                                    : "");
      if (site.nvlink != absent)
        hops_[site.nvlink] = {name + "-nvlink", name, fmt::format("nvswitch{}", site.domain)};
      if (site.pcie != absent) hops_[site.pcie] = {name + "-pcie", name, fmt::format("nic{}", site.nic)};
      if (site.nic == absent) continue;
      const Nic& nic = fabric_.nics[site.nic];
      hops_[nic.link] = {fmt::format("nic{}-cable", site.nic),
                         site.pcie != absent ? hops_[site.pcie].upper : name, switch_name(nic.leaf),
                         nic.rail};
    }
    const Storage& storage = platform_.storage;
    line(
        R"(  <host id="storage" speed="1Gf"><prop id="role" value="storage"/><disk id="store" read_bw="{}" write_bw="{}"/></host>)",
        simgrid_bandwidth(storage.read_bandwidth, false), simgrid_bandwidth(storage.write_bandwidth, false));
  }

  std::string switch_name(int index) const { return escape_markup(fabric_.switches[index].name); }

  void routers() {
    const auto domains = fabric_.gpus_by_domain();
    for (std::size_t domain = 0; domain < domains.size(); ++domain) {
      if (fabric_.gpus[domains[domain].front()].nvlink != absent)
        line(R"(  <router id="nvswitch{}"/>)", domain);
    }
    for (const Nic& nic : fabric_.nics) {
      if (hops_[nic.link].lower.starts_with("nic")) line(R"(  <router id="{}"/>)", hops_[nic.link].lower);
    }
    for (int index = 0; index < std::ssize(fabric_.switches); ++index)
      line(R"(  <router id="{}"/>)", switch_name(index));
    for (const Trunk& trunk : fabric_.trunks) {
      hops_[trunk.link] = {switch_name(trunk.lower) + "-" + switch_name(trunk.upper),
                           switch_name(trunk.lower), switch_name(trunk.upper)};
    }
  }

  void links() {
    for (std::size_t index = 0; index < hops_.size(); ++index) {
      const Link& link = fabric_.links[index];
      if (hops_[index].id.empty()) continue;
      line(
          R"(  <link id="{}" bandwidth="{}" latency="{}" sharing_policy="{}"><prop id="tier" value="{}"/>{}{}</link>)",
          hops_[index].id, simgrid_bandwidth(link.bandwidth, link.tier >= Tier::nic),
          in_unit(link.latency.value(), microsecond.value(), "us", "s"), name_of(link.sharing),
          name_of(link.tier),
          link.tier > Tier::nic || link.cables > 1
              ? fmt::format(R"(<prop id="cables" value="{}"/>)", link.cables)
              : "",
          hops_[index].rail != absent ? fmt::format(R"(<prop id="rail" value="{}"/>)", hops_[index].rail)
                                      : "");
    }
    line(
        R"(  <link id="storage-network" bandwidth="{}" latency="0us" sharing_policy="SPLITDUPLEX"><prop id="tier" value="storage"/></link>)",
        simgrid_bandwidth(std::max(platform_.storage.read_bandwidth, platform_.storage.write_bandwidth),
                          false));
  }

  void route(const Ends& ends, Sharing sharing) {
    line(R"(  <route src="{}" dst="{}"><link_ctn id="{}"{}/></route>)", ends.lower, ends.upper, ends.id,
         sharing == Sharing::split_duplex ? " direction=\"UP\"" : "");
  }

  void routes() {
    for (std::size_t index = 0; index < hops_.size(); ++index) {
      if (!hops_[index].id.empty()) route(hops_[index], fabric_.links[index].sharing);
    }
    // Hung from the top, the store gives stock SimGrid no short cut between GPUs.
    const auto top = std::ranges::max_element(fabric_.switches, {}, &Switch::level);
    route({"storage-network", "storage", top == fabric_.switches.end() ? "gpu0" : escape_markup(top->name)},
          Sharing::split_duplex);
  }

  const Platform& platform_;
  const Fabric& fabric_;
  std::vector<Ends> hops_;
  std::string text_;
};

}  // namespace

std::string write_platform_xml(const Platform& platform, const Reading& reading) {
  if (!platform.stock_xml.empty()) return write_stock_platform(platform, reading);
  if (platform.fabric.gpu_count() > limits::gpus_in_xml)
    throw InputError(
        "-o: an XML platform has a limit of {} GPUs. Use the blueprint itself; it gives the same results.",
        show_whole(limits::gpus_in_xml));
  return XmlWriter(platform).write(reading);
}

}  // namespace trainsim
