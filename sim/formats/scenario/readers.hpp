#pragma once

#include "models/evidence/measurements.hpp"
#include "sim/formats/yaml/reuse.hpp"
#include "sim/keys/tables.hpp"

namespace trainsim {

// One reader for each section of a scenario. Each takes the map that holds its key.

Gpu read_gpu(Section& platform);
Software read_software(Section& training);
Workload read_workload(Section& scenario, const Gpu& gpu);
/// Makes the job one of reinforcement learning.
void read_reinforcement(Section& training, Job& job);
/// These come before and after the trainer's layout is read.
void check_split(Section& training, const Scenario& scenario);
void settle_engines(Section& training, Scenario& scenario);
Failures read_failures(Section& scenario);
CheckpointPolicy read_checkpoint(Section& scenario);
/// The one that is written, and then the same keys with each other base's response and upkeep.
std::vector<Recovery> read_recoveries(Section& scenario);

[[noreturn]] void refuse(const JobProblem& problem, const Section& keys);

/// Reads a scenario with no phases. `shared`, if there is one, has the parts that a phase cannot change.
using PhaseReader = std::function<LoadedScenario(const Tree&, const Scenario* shared)>;
LoadedScenario read_phases(const Tree& scenario, const PhaseReader& read);

/// Whether a file is a Hugging Face config.json, and the model map that it amounts to. Features that are not
/// modelled are named in `remarks`.
bool is_hugging_face_config(const Tree& tree);
Tree from_hugging_face(const Tree& config, Remarks& remarks);

/// The built-in table that tools/accuracy.sh writes.
std::span<const MeasuredSeries> measured_series();

}  // namespace trainsim
