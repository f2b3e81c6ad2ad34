#include "models/limits.hpp"
#include "sim/formats/platform/platform.hpp"

namespace trainsim {
namespace {

void degrade_links(Section& keys, Platform& platform) {
  const Fabric& fabric = platform.fabric;
  Degradation entry;
  keys.read(degraded_link_keys(entry));
  keys.read(degraded_place_keys(entry, entry.tier)).finish();
  const std::string_view place = place_key(entry.tier);
  if (std::ranges::count(fabric.links, entry.tier, &Link::tier) == 0)
    keys.fail("tier", "this fabric has no {} cables. Name a tier that `trainsim platform` counts.",
              name_of(entry.tier));
  if (const int places = places_below(fabric, entry.tier); entry.place >= places)
    keys.fail(place, "there is no {} {}. Write one from 0 to {}.", place, entry.place, places - 1);
  std::vector<Cable> cables = cables_above(fabric, entry.tier, entry.place);
  std::erase_if(cables, [&](Cable cable) { return platform.state.speed(cable) < 1; });
  if (entry.count > std::ssize(cables))
    keys.fail(
        "count", "{} {} has only {} left. Lower it, or name another {}.", place, entry.place,
        counted(static_cast<double>(cables.size()), fmt::format("healthy {} cable", name_of(entry.tier))),
        place);
  cables.resize(entry.count);
  for (const Cable cable : cables) platform.state.slow_down(fabric, cable, entry.speed);
}

void degrade_switches(Section& keys, Platform& platform) {
  const int radix = platform.network.switch_radix;
  Degradation entry;
  keys.read(degraded_switch_keys(entry)).finish();
  const int switches = switches_in(platform.fabric, radix, entry.switch_tier);
  if (switches == 0)
    keys.fail("tier", "this fabric has no {} switches. Name a tier that `trainsim platform` counts.",
              name_of(entry.switch_tier));
  if (entry.place + entry.count > switches)
    keys.fail(entry.place >= switches ? "index" : "count",
              "the {} switches are numbered from 0 to {}. Keep to those.", name_of(entry.switch_tier),
              switches - 1);
  for (int number = entry.place; number < entry.place + entry.count; ++number) {
    for (const Cable cable : cables_of_switch(platform.fabric, radix, entry.switch_tier, number))
      platform.state.slow_down(platform.fabric, cable, entry.speed);
  }
}

void read_entries(Section& fabric, std::string_view key, void (*degrade)(Section&, Platform&),
                  Platform& platform) {
  const Tree* given = fabric.raw(key);
  if (given == nullptr) return;
  // An XML platform keeps the list as the text of a property.
  Tree list = given->is_scalar() ? parse_yaml(given->text, Place::in({given->place.text()}).source) : *given;
  if (list.is_map()) list = {.kind = Tree::Kind::list, .children = {list}};
  if (list.is_scalar() && canonical(list.text) != "none")
    fabric.fail(key, "takes a list. Write one such as [{tier: spine, count: 1, speed: 50%}].");
  if (std::ssize(list.children) > limits::degradations)
    fabric.fail(key, "is past the limit of {} entries. Use count.", show_whole(limits::degradations));
  if (!list.children.empty() && !platform.stock_xml.empty())
    fabric.fail(key,
                "is not supported on a stock SimGrid platform, whose links have no tiers. Edit the links.");
  Reading unshown;
  for (int index = 0; const Tree& entry : list.children) {
    Section keys(entry, fmt::format("{}.{}", fabric.path_of(key), index++), unshown);
    degrade(keys, platform);
  }
  fabric.record(key, on_one_line(list), given->place);
}

}  // namespace

void read_degradation(Section& fabric, Platform& platform) {
  read_entries(fabric, "degraded_links", degrade_links, platform);
  read_entries(fabric, "degraded_switches", degrade_switches, platform);
}

}  // namespace trainsim
