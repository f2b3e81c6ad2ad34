#include "models/training/memory.hpp"
#include "sim/formats/launch/translation.hpp"

namespace trainsim {

void check_against_log(ImportedJob& job, const Scenario& loaded) {
  // Padding, and weights that several ranks hold, add a little.
  constexpr double parameters_apart = 0.06;
  // Nine in ten logged peaks are well within this factor of the memory model.
  constexpr double memory_apart = 1.5;
  constexpr double far_too_big = 1.3;
  constexpr double contradicts = 2;
  const Deployment deployment = loaded.deploy();
  const Job& imported = deployment.job;
  if (!imported.is_transformer()) return;
  const Model& model = imported.model();
  const double own = imported.parameters().total;
  const double tied_copy =
      model.tied_embeddings && imported.layout.pipeline > 1 ? 1.0 * model.vocab * model.hidden : 0;
  const auto logged = job.logged.parameters;
  if (logged &&
      (*logged < own * (1 - parameters_apart) || *logged > (own + tied_copy) * (1 + parameters_apart)))
    throw InputError(
        "{}: says that the model has {} parameters, but it was read as one of {}. Give the right --model, or "
        "correct its keys with --set.",
        job.files, show_count(*logged), show_count(own));

  const auto peak = job.logged.peak_memory;
  if (!peak || loaded.main().open.layout) return;
  const Gpu& gpu = deployment.platform->gpu;
  if (*peak > gpu.memory)
    throw InputError("{}: says that a GPU held {}, and {} has only {}. Give the right --gpu.", job.files,
                     show(*peak), gpu.name, show(gpu.memory));
  const Bytes predicted = fullest_gpu(imported, deployment.blocks()).tensors();
  if (predicted > far_too_big * gpu.memory && predicted > contradicts * *peak)
    throw InputError(
        "{}: says that the job ran in {} a GPU, but as it was read it needs {}. Give what the log leaves out "
        "with --set, such as training.recompute or parallelism.sharding.",
        job.files, show(*peak), show(predicted));
  if (std::max(predicted / *peak, *peak / predicted) > memory_apart)
    job.warn(Concern::doubtful_input, "training.recompute",
             "{}: says that the job ran in {} a GPU, and as it was read it needs {}. Check its "
             "recomputation, its sharding and its micro-batch.",
             job.files, show(*peak), show(predicted));
}

}  // namespace trainsim
