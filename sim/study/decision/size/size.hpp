#pragma once

#include "models/plan.hpp"
#include "sim/study/spread.hpp"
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
  int gpus = 0, nodes = 0, racks = 0, fewest_spares = 0, most_spares = 0;
  Bytes state, checkpoint;
  Bandwidth checkpoint_rate;
  double restart_gain = 0;  ///< Goodput, from 3 minutes in place of 10.
  int tensor = 1, pipeline = 1;
  Bytes gradient_buffer, gradients_sent;
  Seconds gradient_time;
  BillOfMaterials fabric;
  Watts it_power, facility_power, swing;
  /// Of the starter scenario, if the MFU is from that.
  struct Run {
    Spread<Seconds> finish;
    double deadline_probability = 0;
    Precision precision = Precision::bf16;
    std::string software;
  };
  std::optional<Run> run;
  struct Starter {
    Model model;  ///< The question's, or a guess at one.
    Training training;
  } starter;
};

/// Rules of thumb, at the question's MFU and goodput.
SizeResult size_study(const SizeQuestion& question);

struct Starters {
  std::function<LoadedScenario(const SizeResult&)> scenario;
  /// With that scenario as its work, and its platform of any size as its one candidate.
  std::function<Plan(const SizeResult&)> plan;
};

/// The same, at the MFU that a simulation of the starter scenario reaches, and unless it is given, the
/// goodput. For a deadline, the size is the plan's.
SizeResult simulated_size_study(const SizeQuestion& question, bool has_goodput, const Starters& starters,
                                const StudyOptions& options);

}  // namespace trainsim
