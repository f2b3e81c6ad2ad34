#include "sim/step/lone_collective.hpp"

namespace trainsim {

std::vector<CollectiveTiming> simulate_collectives(const Platform& platform, const Group& gpus,
                                                   const std::vector<Collective>& collectives,
                                                   const Network::Options& options) {
  engine::Simulation simulation(platform.stock_xml);
  Network network(simulation, platform, platform.state, options);
  const GroupLayout group(platform.fabric, gpus);
  Communicator& communicator = network.add(Role::replica, 0, 1, {group}, group.shape);
  for (const Collective& collective : collectives) network.prepare(communicator, collective);
  network.start();

  std::vector<CollectiveTiming> timings;
  simulation.spawn("benchmark", [&] {
    for (const Collective& collective : collectives) {
      const Call& call = network.prepare(communicator, collective);
      const Seconds start = engine::now();
      communicator.post(std::ssize(timings), call).wait();
      const Tuning tuning = network.tuning(communicator, collective);
      timings.push_back({engine::now() - start, std::string(tuning.algorithm->name),
                         std::string(name_of(tuning.protocol))});
    }
    network.close();
  });
  simulation.run();
  return timings;
}

}  // namespace trainsim
