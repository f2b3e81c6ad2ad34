#pragma once

#include <filesystem>

#include "sim/keys/tables.hpp"

namespace trainsim {

/// One key of one built-in file, under a "# Fitted to" comment. Its row has its unit, bounds and prior.
struct Parameter {
  std::filesystem::path file;
  bool is_of_gpu;
  std::size_t row;
  Key key;  ///< Bound to nothing that is used.
};
using Parameters = std::vector<Parameter>;
/// One for each parameter, in its key's unit.
using Values = std::vector<double>;

/// `evidence` is the comment's next word: "kernel" or "training".
std::pair<Parameters, Values> read_parameters(const std::string& evidence);
void write_parameters(const Parameters& parameters, const Values& values);

struct Observation {
  double weight;
  std::vector<std::size_t> depends_on;
  /// The logarithm of predicted over measured.
  std::function<double(const Values&)> error;
};

/// The tangent of an observation, which is far quicker to fit to.
Observation linearised(const Observation& observation, const Parameters& parameters, const Values& at);

/// Minimises a robust loss plus the priors, inside the bounds.
Values fit(const std::vector<Observation>& observations, const Parameters& parameters, Values start);

}  // namespace trainsim
