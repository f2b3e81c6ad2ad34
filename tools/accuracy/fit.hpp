#pragma once

#include <filesystem>

#include "models/evidence/slowness.hpp"
#include "sim/keys/tables.hpp"

namespace trainsim {

/// One key of one built-in file, under a "# Fitted to" comment. Its row has its unit, bounds and prior.
struct Parameter {
  std::filesystem::path file;
  bool is_of_gpu;
  std::size_t row;

  Key key;
  /// What it is expected to stay near: the same key in its base, whether that is a parameter or a fixed
  /// value.
  std::optional<std::size_t> base{};
  std::optional<double> fixed_base{};
  std::optional<std::size_t> sibling{};
  bool is_related = false;
  /// Set if it is no key of a file, but how much slower one site is by chance.
  std::optional<Suspect> chance{};

  /// From 0 at its lower bound to 1 at its upper.
  double place_of(double value) const {
    return (value - key.plausible.least) / (key.plausible.most - key.plausible.least);
  }
  bool is_at_a_bound(double value) const { return std::abs(place_of(value) - 0.5) > 0.48; }
};
using Parameters = std::vector<Parameter>;
/// One for each parameter, in its key's unit.
using Values = std::vector<double>;

/// `evidence` is the comment's next word: "kernel", "training", "memory" or "other".
std::pair<Parameters, Values> read_parameters(const std::string& evidence);
void write_parameters(const Parameters& parameters, const Values& values);

Parameter chance_parameter(Suspect suspect);

/// The parameters whose file is where the reading took that key from.
std::vector<std::size_t> parameters_behind(const Reading& reading, const Parameters& parameters);
/// Returns the values of those that are chance.
Slowness set_values(const std::vector<std::size_t>& which, const Parameters& parameters, const Values& values,
                    Gpu& gpu, Software& software);

struct Observation {
  double weight;
  std::vector<std::size_t> depends_on;
  /// The logarithm of predicted over measured.
  std::function<double(const Values&)> error;
};

/// An observation as a sum of one broken line for each parameter, which is far quicker to fit to.
Observation tabulated(const Observation& observation, const Parameters& parameters, const Values& at);

/// Minimises a robust loss plus the priors, inside the bounds.
Values fit(const std::vector<Observation>& observations, const Parameters& parameters, Values start);

}  // namespace trainsim
