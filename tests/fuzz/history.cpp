#include "sim/formats/cluster/cluster.hpp"
#include "tests/fuzz/target.hpp"

void trainsim::parse_fuzzed(const std::string& text) {
  Reading reading;
  scheduling::Queues queues;
  QueueList list(Section({}, "queues", reading), queues);
  read_history(text, "fuzzed", {}, "", list);
}
