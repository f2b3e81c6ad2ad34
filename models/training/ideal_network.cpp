#include "models/training/ideal_network.hpp"

namespace trainsim {

Seconds IdealNetwork::time(const Transfer& transfer) const {
  if (!transfer.role) return transfer.collective.size / interconnect.gpu->host_bandwidth;
  const Spacing spacing = spacing_of(job.layout, *transfer.role);
  const int ranks = transfer.collective.op == Op::send ? 2 : spacing.size;
  const int per_domain = std::min(ranks, ceil_div(gpus_per_domain, spacing.stride));
  GroupShape shape{ranks, ceil_div(ranks, per_domain), per_domain, std::min(per_domain, most_rails)};
  const double efficiency = job.training.software.collective_efficiency * transfer.efficiency.on(shape);
  // Cut between sites, a group's rings are shorter.
  Seconds least = forever;
  for (; shape.sites <= std::min(interconnect.sites, shape.domains); ++shape.sites) {
    const Tuning tuning = *tune_collective(transfer.collective, shape, interconnect);
    least = std::min(least, tuning.ideal_time(efficiency));
  }
  return least * transfer.count;
}

Seconds IdealNetwork::longest(const std::vector<Transfer>& calls) const {
  Seconds longest;
  for (const Transfer& call : calls) longest = std::max(longest, time(call));
  return longest;
}

Span span_of(const Stream& stream, const std::vector<Seconds>& durations, double pace) {
  Span span;
  boost::container::small_vector<Seconds, 4> started;
  for (Clocks* clocks : {&span.after_gpu, &span.after_host}) {
    const auto play = Overloaded{[&](const Kernels& kernels) { clocks->run(kernels, pace); },
                                 [&](const Start&) { started.push_back(clocks->gpu); },
                                 [&](const Wait& wait) {
                                   const Seconds duration = durations[wait.transfer];
                                   clocks->gpu =
                                       std::max(clocks->gpu, started.back() + duration) + wait.lost(duration);
                                   started.pop_back();
                                 },
                                 [&](const HostWait&) { clocks->meet(); }};
    for (const StreamOp& op : stream) std::visit(play, op);
  }
  return span;
}

}  // namespace trainsim
