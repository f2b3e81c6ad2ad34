#pragma once

#include "models/deployment.hpp"

namespace trainsim {

/// The ways in which one site and its stack can be slower than the typical ones. The fit treats them as
/// chance, `calibrate` measures them, and the stated range allows for them.
enum class Suspect { kernels, host, traffic, network, jitter };
template <>
inline constexpr auto names_of<Suspect> = spelled("kernel speed", "the host's speed", "the speed of traffic",
                                                  "the network's speed", "the network's jitter");

/// The logarithm of how much longer each takes.
using Slowness = PerEnum<Suspect, double>;

/// Its standard deviation between sites. Jitter's is set from those of Leonardo, MareNostrum, Alps and
/// SimAI's table, and the others are assumptions.
inline constexpr Slowness spread_between_sites{{0.04, 0.25, 0.1, 0.25, 1.35}};

inline void slow_down(Software& software, NetworkSettings& network, const Slowness& slowness) {
  const double kernels = std::exp(slowness[Suspect::kernels]);
  software.gemm_efficiency /= kernels;
  software.attention_efficiency /= kernels;
  software.memory_passes *= kernels;
  for (Seconds* overhead : {&software.launch_overhead, &software.batch_overhead, &software.routing_overhead,
                            &software.expert_overhead})
    *overhead *= std::exp(slowness[Suspect::host]);
  software.collective_efficiency /= std::exp(slowness[Suspect::traffic]);
  network.efficiency /= std::exp(slowness[Suspect::network]);
  network.jitter *= std::exp(slowness[Suspect::jitter]);
}

inline Deployment slowed(Deployment deployment, const Slowness& slowness) {
  Platform platform = *deployment.platform;
  slow_down(deployment.job.training.software, platform.network, slowness);
  deployment.platform = std::make_shared<const Platform>(std::move(platform));
  return deployment;
}

}  // namespace trainsim
