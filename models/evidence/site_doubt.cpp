#include "models/evidence/site_doubt.hpp"

#include "models/evidence/known_error.hpp"
#include "models/evidence/slowness.hpp"
#include "models/training/step_bound.hpp"

namespace trainsim {
namespace {

/// Hashed flows collide once a job is scattered. Azure's all-reduce lost up to 17% to that, and Alibaba's
/// 50%.
constexpr double loss_to_hashing = 1.3;

/// How many times as long traffic would take if the job were scattered over the fabric.
double loss_to_scattering(const Platform& platform) {
  PerEnum<Tier, Bandwidth> capacity;
  for (const Link& link : platform.fabric.links) capacity[link.tier] += link.bandwidth;
  double thinnest = 1;
  for (const Tier tier : {Tier::spine, Tier::core}) {
    if (capacity[tier] > Bandwidth()) thinnest = std::max(thinnest, capacity[Tier::nic] / capacity[tier]);
  }
  return thinnest * (platform.network.routing == Routing::ecmp ? loss_to_hashing : 1);
}

}  // namespace

SiteDoubt doubt_of_site(const Deployment& deployment, bool leaves_leaf) {
  const Platform& platform = *deployment.platform;
  const Blocks blocks = deployment.blocks();
  const Interconnect typical = describe_interconnect(platform.gpu, platform.network, platform.fabric);
  const auto step_with = [&](double bandwidth_lost, double jitter_gained) {
    Interconnect other = typical;
    other.nic = other.nic / std::exp(bandwidth_lost);
    other.network.jitter *= std::exp(jitter_gained);
    return bound_step(deployment.job, blocks, other, typical.domain).time;
  };
  const double jitter =
      platform.network.has_own_jitter ? 0 : p95_deviations * spread_between_sites[Suspect::jitter];
  // No site beats its links' rating, so the typical bandwidth is also the best.
  const double site =
      platform.network.has_own_efficiency ? 0 : p95_deviations * spread_between_sites[Suspect::network];
  // Real jobs lie between packed and scattered.
  const bool is_packed = leaves_leaf && deployment.job.layout.placement == Placement::packed;
  const double scattering = is_packed ? std::log(loss_to_scattering(platform)) / 2 : 0;
  const Seconds step = step_with(0, 0);
  return {std::log(step / step_with(0, -jitter)),
          std::hypot(std::log(step_with(std::hypot(site, scattering), 0) / step),
                     std::log(step_with(0, jitter) / step))};
}

}  // namespace trainsim
