#include "models/fabric/traffic.hpp"
#include "sim/formats/platform/xml.hpp"
#include "tests/fuzz/target.hpp"

// Whatever is accepted must also be routable.
void trainsim::parse_fuzzed(const std::string& text) {
  Remarks warnings;
  const Fabric fabric = read_platform_xml(text, "fuzzed", warnings).fabric;
  Traffic traffic(fabric, {}, {}, 1);
  for (int gpu = 1; gpu < fabric.gpu_count(); ++gpu) traffic.send(gpu - 1, gpu, 1);
}
