#include "sim/formats/chakra/chakra.hpp"

#include "models/input_error.hpp"

// A trace is no text, so this has a target of its own. Both ranks get the same bytes.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const trainsim::Gpu gpu{};
  const std::string bytes(data, data + size);
  try {
    trainsim::ChakraReader reader(2, gpu);
    reader.read_rank(bytes, "fuzzed.0.et");
    reader.read_rank(bytes, "fuzzed.1.et");
    reader.finish();
  } catch (const trainsim::InputError&) {
    return 0;
  }
  return 0;
}
