#pragma once

#include "sim/formats/yaml/reuse.hpp"
#include "sim/keys/tables.hpp"

// One reader for each section of a scenario. Each takes the map that holds its key.
namespace trainsim {

Gpu read_gpu(Section& platform);
Software read_software(Section& training);
Model read_model(Section& scenario);
Failures read_failures(Section& scenario);
CheckpointPolicy read_checkpoint(Section& scenario);
/// The one that is written, and then the same keys with each other base's response and upkeep.
std::vector<Recovery> read_recoveries(Section& scenario);

/// Reads a scenario with no phases. `shared`, if there is one, has the parts that a phase cannot change.
using PhaseReader = std::function<Scenario(const Tree&, Reading&, const Scenario* shared)>;
Scenario read_phases(const Tree& scenario, Reading& reading, const PhaseReader& read);

/// Whether a key changes nothing in this job.
bool is_idle(const Job& job, std::string_view key);
void warn_of_idle_keys(const Scenario& scenario, Reading& reading);

/// Whether a file is a Hugging Face config.json, and the model map that it amounts to. Features that are not
/// modelled are named in `remarks`.
bool is_hugging_face_config(const Tree& tree);
Tree from_hugging_face(const Tree& config, Remarks& remarks);

}  // namespace trainsim
