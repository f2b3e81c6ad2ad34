#include "tools/accuracy/fit.hpp"

#include <ceres/ceres.h>

#include "models/limits.hpp"
#include "sim/formats/files/files.hpp"
#include "sim/formats/yaml/reuse.hpp"

namespace trainsim {
namespace {

/// What a prior's standard deviation weighs as much as.
constexpr double typical_error = 0.025;
/// Beyond this, an error pulls the less the larger it is, so that an unexplained run cannot steer the fit.
constexpr double odd_error = 0.07;

// The parameters' rows read and write these.
Gpu bound_gpu;
Software bound_software;

struct Residual {
  const Observation& observation;
  Values& scratch;

  bool operator()(const double* const* values, double* error) const {
    for (const std::size_t index : observation.depends_on) scratch[index] = **values++;
    *error = observation.error(scratch);
    return true;
  }
};

/// Over a key's own doubt. A GPU is close to its base, and so is a release; another stack need not be.
constexpr double doubt_of_relative = 0.6;
constexpr double doubt_of_stranger = 1.5;
constexpr double doubt_of_sibling = 0.6;
/// Within this share of its range from a bound, a value is pushed back as by one standard deviation.
constexpr double barrier = 0.05;

/// A profile is named for its stack and its year.
std::string stack_of(const std::filesystem::path& file) { return without_digits(file.stem().string()); }

void tie_to_relatives(Parameters& parameters) {
  const auto index_of = [&](const std::filesystem::path& file,
                            std::string_view name) -> std::optional<std::size_t> {
    const auto found = std::ranges::find_if(
        parameters, [&](const Parameter& each) { return each.file == file && each.key.name == name; });
    return found == parameters.end() ? std::nullopt : std::optional<std::size_t>(found - parameters.begin());
  };
  for (Parameter& parameter : parameters) {
    parameter.sibling = index_of(parameter.file, parameter.key.plausible.like);
    for (Tree tree = load_yaml_file(parameter.file); tree.find("base") != nullptr;) {
      const std::filesystem::path file = parameter.file.parent_path() / (tree.find("base")->text + ".yaml");
      tree = load_yaml_file(file);
      if (const Tree* value = tree.find(parameter.key.name)) {
        parameter.key.assign(value->text);
        parameter.is_related = parameter.is_of_gpu || stack_of(file) == stack_of(parameter.file);
        std::tie(parameter.base, parameter.fixed_base) =
            std::pair(index_of(file, parameter.key.name), parameter.key.get());
        break;
      }
    }
  }
}

/// Each is in standard deviations, times the typical error.
std::vector<Observation> priors_of(const Parameters& parameters) {
  std::vector<Observation> priors;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const Parameter& parameter = parameters[index];
    const double per_doubt = typical_error / parameter.key.plausible.doubt;
    const double of_base = parameter.is_related ? doubt_of_relative : doubt_of_stranger;
    for (const auto& tie :
         {std::pair(parameter.base, of_base), std::pair(parameter.sibling, doubt_of_sibling)}) {
      const std::optional<std::size_t> relative = tie.first;
      if (relative)
        priors.push_back({1, {index, *relative}, [=](const Values& values) {
                            return (values[index] - values[*relative]) * per_doubt / tie.second;
                          }});
    }
    if (!parameter.base)
      priors.push_back({1, {index}, [=, &parameter](const Values& values) {
                          return (values[index] -
                                  parameter.fixed_base.value_or(parameter.key.plausible.prior)) *
                                 per_doubt;
                        }});
    priors.push_back({1, {index}, [=, &parameter](const Values& values) {
                        const double place = parameter.place_of(values[index]);
                        return typical_error * barrier * (1 / place - 1 / (1 - place));
                      }});
  }
  return priors;
}

}  // namespace

std::pair<Parameters, Values> read_parameters(const std::string& evidence) {
  Parameters parameters;
  Values values;
  for (const bool is_of_gpu : {true, false}) {
    const Keys keys = is_of_gpu ? gpu_keys(bound_gpu) : software_keys(bound_software);
    const char* folder = is_of_gpu ? "models/hardware/gpus" : "models/training/software";
    for (const auto& file :
         std::set<std::filesystem::path>(std::filesystem::directory_iterator(folder), {})) {
      const std::string text = read_text(file, limits::yaml_bytes);
      for (bool is_fitted = false; const std::string_view line : split(text, '\n')) {
        if (line.empty() || line.starts_with('#')) is_fitted = line.starts_with("# Fitted to " + evidence);
        if (!is_fitted || line.starts_with('#')) continue;
        const auto key = std::ranges::find(keys, split(line, ':').front(), &Key::name);
        if (key == keys.end() || key->plausible.doubt == 0)
          throw std::runtime_error(fmt::format("{}: {} has no prior in sim/keys/", file.string(), line));
        key->assign(split(line, ':').back());
        parameters.push_back({file, is_of_gpu, static_cast<std::size_t>(key - keys.begin()), *key});
        values.push_back(key->get());
      }
    }
  }
  tie_to_relatives(parameters);
  return {parameters, values};
}

std::vector<std::size_t> parameters_behind(const Reading& reading, const Parameters& parameters) {
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const auto is_it = [&](const Setting& setting) {
      return setting.key.ends_with(parameters[index].key.name) &&
             split(setting.key, '.').back() == parameters[index].key.name &&
             setting.preset == parameters[index].file.stem();
    };
    if (std::ranges::any_of(reading.settings, is_it)) found.push_back(index);
  }
  return found;
}

Parameter chance_parameter(Suspect suspect) {
  static double unused = 0;
  // The errors of one source's series are not independent, so they are allowed to say less of its stack.
  const double doubt = spread_between_sites[suspect] * (suspect < Suspect::network ? 0.65 : 1);
  return {
      .file = {},
      .is_of_gpu = false,
      .row = 0,
      .key = Key(name_of(suspect), unused, parse_number, "0", "").fitted({-8 * doubt, 8 * doubt, 0, doubt}),
      .chance = suspect};
}

Slowness set_values(const std::vector<std::size_t>& which, const Parameters& parameters, const Values& values,
                    Gpu& gpu, Software& software) {
  std::tie(bound_gpu, bound_software) = std::tie(gpu, software);
  Slowness slowness;
  for (const std::size_t index : which) {
    if (const auto chance = parameters[index].chance) {
      slowness[*chance] = values[index];
    } else {
      parameters[index].key.set(values[index]);
    }
  }
  std::tie(gpu, software) = std::tie(bound_gpu, bound_software);
  return slowness;
}

void write_parameters(const Parameters& parameters, const Values& values) {
  for (std::size_t index = 0; const Parameter& parameter : parameters) {
    const double value = values[index++];
    if (parameter.chance) continue;
    const Key& key = parameter.key;
    key.set(to_significant(value, 3));
    std::string text = read_text(parameter.file, limits::yaml_bytes);
    const std::size_t start = text.find(fmt::format("\n{}:", key.name)) + 1;
    write_atomically(parameter.file, text.replace(start, text.find('\n', start) - start,
                                                  fmt::format("{}: {}", key.name, key.spelled(6))));
  }
}

Observation tabulated(const Observation& observation, const Parameters& parameters, const Values& at) {
  // In doubts. The far ones find the corners where the host and the GPU trade places.
  constexpr std::array offsets{-1.5, -0.5, -0.1, 0.1, 0.5, 1.5};
  using Knots = std::array<double, offsets.size()>;
  std::vector<std::pair<Knots, Knots>> tables;
  for (const std::size_t index : observation.depends_on) {
    auto& [inputs, outputs] = tables.emplace_back();
    Values moved = at;
    const double doubt = parameters[index].key.plausible.doubt;
    const double stride = parameters[index].chance ? doubt : std::min(doubt, at[index] / 2);
    for (std::size_t knot = 0; knot < offsets.size(); ++knot) {
      inputs[knot] = moved[index] = at[index] + offsets[knot] * stride;
      outputs[knot] = observation.error(moved);
    }
  }
  const auto sum = [tables, depends_on = observation.depends_on](const Values& values) {
    double total = 0;
    for (std::size_t place = 0; const auto& [inputs, outputs] : tables) {
      const double value = values[depends_on[place++]];
      const auto next = std::lower_bound(inputs.begin() + 1, inputs.end() - 1, value) - inputs.begin();
      total += outputs[next - 1] + (outputs[next] - outputs[next - 1]) * (value - inputs[next - 1]) /
                                       (inputs[next] - inputs[next - 1]);
    }
    return total;
  };
  return {observation.weight, observation.depends_on,
          [sum, rest = observation.error(at) - sum(at)](const Values& values) { return rest + sum(values); }};
}

Values fit(const std::vector<Observation>& observations, const Parameters& parameters, Values start) {
  ceres::Problem problem;
  Values scratch = start;
  const auto add = [&](const Observation& observation, ceres::LossFunction* loss) {
    auto* cost = new ceres::DynamicNumericDiffCostFunction<Residual, ceres::FORWARD>(
        new Residual{observation, scratch});
    std::vector<double*> blocks;
    for (const std::size_t index : observation.depends_on) {
      cost->AddParameterBlock(1);
      blocks.push_back(&start[index]);
    }
    cost->SetNumResiduals(1);
    problem.AddResidualBlock(cost, loss, blocks);
  };
  const std::vector<Observation> priors = priors_of(parameters);
  for (const Observation& prior : priors) add(prior, nullptr);
  for (const Observation& observation : observations)
    add(observation,
        new ceres::ScaledLoss(new ceres::CauchyLoss(odd_error), observation.weight, ceres::TAKE_OWNERSHIP));
  for (std::size_t index = 0; index < start.size(); ++index) {
    const Plausible& range = parameters[index].key.plausible;
    problem.SetParameterLowerBound(&start[index], 0, std::lerp(range.least, range.most, 0.001));
    problem.SetParameterUpperBound(&start[index], 0, std::lerp(range.least, range.most, 0.999));
  }
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::SPARSE_NORMAL_CHOLESKY;
  options.max_num_iterations = 60;
  options.function_tolerance = 1e-5;
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  return start;
}

}  // namespace trainsim
