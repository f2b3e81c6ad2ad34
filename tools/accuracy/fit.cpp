#include "tools/accuracy/fit.hpp"

#include <ceres/ceres.h>
#include <ceres/normal_prior.h>

#include "models/limits.hpp"
#include "sim/input/files.hpp"
#include "sim/output/files.hpp"

namespace trainsim {
namespace {

/// Errors well beyond this count by their size, not their square, so that an odd run cannot steer the fit.
constexpr double typical_error = 0.025;

struct Residual {
  const Observation& observation;
  Values& scratch;

  bool operator()(const double* const* values, double* error) const {
    for (const std::size_t index : observation.depends_on) scratch[index] = **values++;
    *error = observation.error(scratch);
    return true;
  }
};

}  // namespace

std::pair<Parameters, Values> read_parameters(const std::string& evidence) {
  static Gpu gpu;
  static Software software;
  Parameters parameters;
  Values values;
  for (const bool is_of_gpu : {true, false}) {
    const Keys keys = is_of_gpu ? gpu_keys(gpu) : software_keys(software);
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
  return {parameters, values};
}

void write_parameters(const Parameters& parameters, const Values& values) {
  for (std::size_t index = 0; const auto& [file, is_of_gpu, row, key] : parameters) {
    key.set(to_significant(values[index++], 3));
    std::string text = read_text(file, limits::yaml_bytes);
    const std::size_t start = text.find(fmt::format("\n{}:", key.name)) + 1;
    write_atomically(file, text.replace(start, text.find('\n', start) - start,
                                        fmt::format("{}: {}", key.name, key.spelled(6))));
  }
}

Observation linearised(const Observation& observation, const Parameters& parameters, const Values& at) {
  const double error = observation.error(at);
  Values slopes(at.size());
  for (const std::size_t index : observation.depends_on) {
    Values nudged = at;
    nudged[index] += parameters[index].key.plausible.doubt / 20;
    slopes[index] = (observation.error(nudged) - error) / (nudged[index] - at[index]);
  }
  return {observation.weight, observation.depends_on, [=](const Values& values) {
            double moved = error;
            for (const std::size_t index : observation.depends_on)
              moved += slopes[index] * (values[index] - at[index]);
            return moved;
          }};
}

Values fit(const std::vector<Observation>& observations, const Parameters& parameters, Values start) {
  ceres::Problem problem;
  for (std::size_t index = 0; index < start.size(); ++index) {
    const Plausible& range = parameters[index].key.plausible;
    problem.AddResidualBlock(
        new ceres::NormalPrior(ceres::Matrix::Constant(1, 1, typical_error / range.doubt),
                               ceres::Vector::Constant(1, range.prior)),
        nullptr, &start[index]);
    problem.SetParameterLowerBound(&start[index], 0, range.least);
    problem.SetParameterUpperBound(&start[index], 0, range.most);
  }
  Values scratch = start;
  for (const Observation& observation : observations) {
    auto* cost = new ceres::DynamicNumericDiffCostFunction<Residual, ceres::FORWARD>(
        new Residual{observation, scratch});
    std::vector<double*> blocks;
    for (const std::size_t index : observation.depends_on) {
      cost->AddParameterBlock(1);
      blocks.push_back(&start[index]);
    }
    cost->SetNumResiduals(1);
    problem.AddResidualBlock(cost,
                             new ceres::ScaledLoss(new ceres::SoftLOneLoss(typical_error), observation.weight,
                                                   ceres::TAKE_OWNERSHIP),
                             blocks);
  }
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_NORMAL_CHOLESKY;
  options.max_num_iterations = 200;
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  return start;
}

}  // namespace trainsim
