#pragma once

#include "models/training/stage.hpp"

namespace trainsim {

/// Times collectives as if every group were packed as tightly as its spacing allows.
struct IdealNetwork {
  const Job& job;
  const Interconnect& interconnect;
  int gpus_per_domain;

  Seconds time(const Transfer& transfer) const;
  /// Calls on different communicators can run side by side.
  Seconds longest(const std::vector<Transfer>& calls) const;
};

/// Where some streams leave the two clocks, if only the GPU had been late to begin with, or only the host.
/// Any other start gives the later of the two.
struct Span {
  Clocks after_gpu{Seconds(), forever * -1};
  Clocks after_host{forever * -1, Seconds()};

  Clocks from(const Clocks& start) const {
    return {std::max(start.gpu + after_gpu.gpu, start.host + after_host.gpu),
            std::max(start.gpu + after_gpu.host, start.host + after_host.host)};
  }
  Span then(const Span& next) const { return {next.from(after_gpu), next.from(after_host)}; }
};

/// `durations` are those of its transfers, and `pace` stretches its kernels.
Span span_of(const Stream& stream, const std::vector<Seconds>& durations, double pace);

}  // namespace trainsim
