#include <chrono>
#include <iostream>

#include "sim/library/load.hpp"
#include "sim/study/layout/finalists.hpp"

// Prints how many layouts a second get their full bound; those ruled out sooner are not counted.
int main(int count, char** words) {
  if (count != 2) return 2;
  const trainsim::Scenario scenario =
      trainsim::load_scenario(trainsim::load_scenario_tree(words[1])).scenario;
  const auto start = std::chrono::steady_clock::now();
  const double screened = trainsim::screen_layouts({scenario, scenario.main()}, 20000).screened;
  std::cout << trainsim::show_whole(
      screened / std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}
