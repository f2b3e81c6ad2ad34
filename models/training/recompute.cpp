#include "models/training/recompute.hpp"

#include <algorithm>

#include "models/show.hpp"

namespace trainsim {

Recompute Recompute::selective() {
  Recompute core;
  core.modules[Module::attention] = true;
  return core;
}

Recompute Recompute::cheap() {
  Recompute cheap;
  cheap.modules[Module::norm] = cheap.modules[Module::activation] = true;
  return cheap;
}

int Recompute::whole_layers(int depth) const {
  return layers > 0 ? layers : static_cast<int>(std::lround(share * depth));
}

bool Recompute::covers_layer(int index, int depth) const {
  const int count = whole_layers(depth);
  return ceil_div((index + 1) * count, depth) > ceil_div(index * count, depth);
}

bool Recompute::covers(const Operation& operation) const {
  if (operation.region == Region::ends) return false;
  if (operation.module != Module::other && modules[operation.module]) return true;
  return operation.module != Module::norm && operation.region != Region::attention &&
         modules[operation.region == Region::mlp ? Module::mlp : Module::experts];
}

std::string Recompute::in_words() const {
  if (*this == Recompute()) return "none";
  if (*this == selective()) return "selective";
  if (*this == full()) return "full";
  if (per_op) return "per-op";
  if (layers > 0) return fmt::format("{{layers: {}}}", layers);
  if (share > 0) return fmt::format("{{layers: {:g}%}}", 100 * share);
  std::vector<std::string_view> names;
  for (const Module module : all_of<Module>()) {
    if (modules[module]) names.push_back(name_of(module));
  }
  return fmt::format("[{}]", fmt::join(names, ", "));
}

}  // namespace trainsim
