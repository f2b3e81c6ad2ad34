#include "models/architecture/model.hpp"

#include <algorithm>

namespace trainsim {

Layer Model::layer_at(int index) const {
  index = std::min(index, layers - 1);
  if (!pattern.empty()) return pattern[index % pattern.size()];
  const bool is_windowed =
      sliding_window && (sliding_window->full_every == 0 || (index + 1) % sliding_window->full_every != 0);
  return {is_windowed ? Sublayer::window : Sublayer::attention,
          moe && index >= moe->dense_layers ? Sublayer::experts : Sublayer::mlp};
}

bool Model::has(Sublayer sublayer) const {
  const auto is_in = [&](const Layer& layer) { return std::ranges::count(layer, sublayer) > 0; };
  if (!pattern.empty())
    return std::any_of(pattern.begin(), pattern.begin() + std::min<int>(layers, std::ssize(pattern)), is_in);
  const int first_full = sliding_window ? std::max(sliding_window->full_every - 1, 0) : 0;
  return is_in(layer_at(0)) || is_in(layer_at(first_full)) || is_in(layer_at(layers - 1));
}

}  // namespace trainsim
