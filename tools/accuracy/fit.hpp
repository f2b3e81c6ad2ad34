#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "models/hardware/gpu.hpp"
#include "models/workload/software.hpp"

namespace trainsim {

/// What a fitted key means, and what is believed of it before any measurement.
struct Meaning {
  const char* key;
  const char* unit;
  double least;
  double most;
  double prior;
  double doubt;  ///< The prior's standard deviation.
  void (*set)(Gpu&, Software&, double);
};

/// One key of one built-in file, under a "# Fitted to" comment.
struct Parameter {
  const Meaning* meaning;
  std::filesystem::path file;
  double value;

  std::string preset() const { return file.stem().string(); }
};

using Parameters = std::vector<Parameter>;

/// `evidence` is the comment's next word: "kernel" or "training".
Parameters read_parameters(const std::string& evidence);
void write_parameters(const Parameters& parameters);

struct Observation {
  double weight;
  std::vector<std::size_t> depends_on;
  /// The logarithm of predicted over measured.
  std::function<double(const Parameters&)> error;
};

/// The errors and their slopes at one point.
class Linearisation {
 public:
  Linearisation(const std::vector<Observation>& observations, Parameters at);

  /// Minimises a robust loss plus the priors, inside the bounds, over the observations that are not left out.
  Parameters solve(const std::vector<bool>& left_out = {}) const;

 private:
  struct Slope {
    std::size_t observation;
    double value;
  };

  const std::vector<Observation>& observations_;
  Parameters at_;
  std::vector<double> errors_;
  std::vector<std::vector<Slope>> slopes_;
};

Parameters fit(const std::vector<Observation>& observations, Parameters start);

}  // namespace trainsim
