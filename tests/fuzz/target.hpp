#pragma once

#include <cstdint>
#include <string>

#include "models/input_error.hpp"
#include "sim/text/text.hpp"

namespace trainsim {

/// Each target defines this. Wrong input must end in an InputError, and in nothing worse.
void parse_fuzzed(const std::string& text);

}  // namespace trainsim

// libFuzzer fixes the name, and each program includes this once.
// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    trainsim::parse_fuzzed(trainsim::decode_text(std::string(data, data + size), "fuzzed").text);
  } catch (const trainsim::InputError&) {
    return 0;
  }
  return 0;
}
