#include "models/workload/work_kind.hpp"

#include "models/hardware/kernels.hpp"

namespace trainsim {

Seconds least_time_for(Flops matrices, const Training& training, const Gpu& gpu) {
  const auto peak = [&](Precision precision) { return gpu.peak(precision) * sustained_pace(gpu, precision); };
  const FlopRate rate = std::max(peak(training.precision), peak(Precision::bf16)) * gpu.gemm_efficiency *
                        std::max(1.0, gpu.fp8_efficiency) * training.software.gemm_efficiency;
  return matrices / rate;
}

}  // namespace trainsim
