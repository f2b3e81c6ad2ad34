#pragma once

#include "sim/study/study.hpp"

namespace trainsim {

/// One of `parameters` and `model`, and one of `gpus` and `deadline`.
struct SizeQuestion {
  std::optional<double> parameters{};
  std::optional<Model> model{};
  double tokens = 0;
  std::optional<int> gpus{};
  std::optional<Seconds> deadline{};
  double mfu = 0.40;
  double goodput = 0.95;
  int sequence_length = 8192;
  bool has_batch = false;  ///< Whether the user gave it.
  Gpu gpu{};
  Failures failures{};
  std::function<Platform(int nodes)> platform_of{};
};

struct SizeResult : Remarks {
  SizeQuestion question;
  double parameters = 0, active_parameters = 0;
  Flops flops;
  Seconds gpu_time, wall_time, step, job_mtbf, interval;
  int gpus = 0, nodes = 0, fewest_spares = 0, most_spares = 0;
  Bytes state, checkpoint;
  Bandwidth checkpoint_rate;
  double restart_gain = 0;  ///< Goodput, from 3 minutes in place of 10.
  int tensor = 1, pipeline = 1;
  Bytes gradient_buffer, gradients_sent;
  Seconds gradient_time;
  BillOfMaterials fabric;
  Watts it_power, facility_power, swing;
  bool is_simulated = false;  ///< Whether the MFU and the goodput are.
  struct Starter {
    Model model;  ///< The question's, or a guess at one.
    Training training;
  } starter;
};

/// Rules of thumb, at the question's MFU and goodput.
SizeResult size_study(const SizeQuestion& question);

/// The same, at the MFU that a simulation of the starter scenario reaches, and unless it is given, the
/// goodput.
SizeResult simulated_size_study(const SizeQuestion& question, bool has_goodput,
                                const std::function<LoadedScenario(const SizeResult&)>& starter_of,
                                const StudyOptions& options);

}  // namespace trainsim
