#include "sim/engine/simulation.hpp"

// The baseline: stock SimGrid loads a platform file, and nothing else.
int main(int count, char** words) {
  if (count != 2) return 2;
  trainsim::engine::load_only(words[1]);
}
