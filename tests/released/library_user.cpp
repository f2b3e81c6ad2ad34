#include <iostream>
#include <trainsim/trainsim.hpp>
#include <type_traits>

// A program written against the header of aca4af1. It prints the JSON of a scenario.
static_assert(std::is_base_of_v<std::runtime_error, trainsim::ScenarioError>);
static_assert(std::is_same_v<decltype(trainsim::version()), std::string>);

int main(int count, char** words) {
  if (count != 2 || trainsim::version().empty()) return 2;
  const trainsim::RunOptions by_position{{"recovery.restart=3min"}, 1};
  const trainsim::RunResult result =
      trainsim::run(std::filesystem::path(words[1]), {.set = by_position.set, .jobs = by_position.jobs});
  const std::optional<double>& mfu = result.mfu;
  const std::optional<bool>& fits = result.fits_in_memory;
  const std::vector<std::string>& warnings = result.warnings;
  for (const double* figure : {&result.step_time_s, &result.goodput, &result.wall_time_s, &result.cost_usd}) {
    if (!(*figure > 0)) return 1;
  }
  if (!(mfu > 0) || fits != true || warnings.size() > 9) return 1;
  try {
    trainsim::run("no-such-file.yaml");
  } catch (const trainsim::ScenarioError&) {
    const std::string& json = result.json;
    std::cout << json << '\n';
  }
}
