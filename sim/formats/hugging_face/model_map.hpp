#pragma once

#include "sim/formats/hugging_face/decoder.hpp"

namespace trainsim::hugging_face {

struct ModelMap {
  Tree tree;
  int layers = 0;
  std::vector<std::string> doubts{};              ///< Where the map could not follow the config.
  std::map<std::string, double> other_weights{};  ///< In all layers together, by what they are for.
};

ModelMap map_of(Decoder& decoder);

}  // namespace trainsim::hugging_face
