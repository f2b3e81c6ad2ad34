#include "sim/formats/incidents/incidents.hpp"

#include "tests/fuzz/target.hpp"

void trainsim::parse_fuzzed(const std::string& text) { read_incidents(text, "fuzzed", {}); }
