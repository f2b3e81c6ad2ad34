#include <iostream>
#include <trainsim/trainsim.hpp>

int main(int count, char** words) {
  if (count != 2) {
    std::cerr << "usage: restart_study SCENARIO\n";
    return 2;
  }
  try {
    for (const std::string restart : {"10min", "3min"}) {
      const trainsim::RunResult result = trainsim::run(words[1], {.set = {"recovery.restart=" + restart}});
      std::cout << "restart " << restart << ": goodput " << result.goodput << '\n';
    }
  } catch (const trainsim::ScenarioError& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
