#include <toml++/toml.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "sim/formats/launch/readers.hpp"
#include "sim/formats/launch/translation.hpp"
#include "sim/formats/scenario/scenario.hpp"
#include "sim/formats/yaml/reuse.hpp"
#include "sim/keys/catalog.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

using Carried = std::vector<std::string>;

std::string as_comments(const Carried& carried) {
  std::string text;
  for (const std::string& assignment : carried)
    text += fmt::format("# {} {}\n", carried_mark, printable(assignment));
  return text;
}

std::string as_flags(const Written& written, const Carried& carried) {
  std::string text;
  for (const auto& [name, value] : written.values) {
    const bool is_off = value == Written::Value(false);
    std::string flag = !is_off                      ? name
                       : name == "add_bias_linear"  ? "disable_bias_linear"
                       : name == "overlap_p2p_comm" ? "no_overlap_p2p_communication"
                                                    : "no_" + name;
    std::ranges::replace(flag, '_', '-');
    text += "--" + flag;
    if (const auto* number = std::get_if<std::int64_t>(&value)) text += fmt::format(" {}", *number);
    if (const auto* word = std::get_if<std::string>(&value)) text += " " + shell_quoted(*word);
    if (const auto* words = std::get_if<std::vector<std::string>>(&value))
      text += fmt::format(" {}", fmt::join(*words, " "));
    text += "\n";
  }
  return text + as_comments(carried);
}

std::string as_toml(const Written& written, const Carried& carried) {
  toml::table root;
  for (const auto& [name, value] : written.values) {
    const std::vector<std::string_view> path = split(name, '.');
    toml::table* table = &root;
    for (const std::string_view part : std::span(path).first(path.size() - 1))
      table = table->emplace<toml::table>(part).first->second.as_table();
    const auto insert = [&]<class Value>(const Value& each) {
      if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
        toml::array list;
        list.insert(list.end(), each.begin(), each.end());
        table->insert_or_assign(path.back(), list);
      } else {
        table->insert_or_assign(path.back(), each);
      }
    };
    std::visit(insert, value);
  }
  std::ostringstream text;
  text << toml::toml_formatter(root, toml::format_flags::none) << "\n";
  return text.str() + (carried.empty() ? "" : "\n") + as_comments(carried);
}

std::string as_deepspeed(const Written& written, const Carried& carried) {
  using Json = nlohmann::ordered_json;
  Json json;
  for (const auto& [name, value] : written.values) {
    std::string pointer = "/" + name;
    std::ranges::replace(pointer, '.', '/');
    std::visit([&](const auto& each) { json[Json::json_pointer(pointer)] = each; }, value);
  }
  if (!carried.empty()) json["trainsim"] = carried;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// What a scenario's step depends on, and a file that launches it might not tell.
bool shapes_the_step(const Setting& setting) {
  return setting.key.starts_with("model.") || setting.key.starts_with("training.software.") ||
         is_listed(setting.key,
                   "training.sequence_length training.recompute training.offload training.expert_routing "
                   "training.expert_imbalance training.lora.rank");
}

class Exporter {
 public:
  Exporter(const LoadedScenario& loaded, Framework framework)
      : loaded_(loaded), framework_(framework), written_(loaded) {
    for (const Mapping& row : dialect_of(framework).rows) {
      if (row.write) row.write(written_);
    }
  }

  LaunchFile finish() {
    const Job& job = loaded_.scenario.main().job;
    const bool has_model = std::ranges::any_of(written_.values, [](const auto& each) {
      return each.first == "num_layers" || each.first == "model.name";
    });
    const bool is_preset = std::ranges::count(preset_names(Presets::models), job.work().name) > 0;
    if (!has_model && is_preset) carried_.push_back("model=" + job.work().name);
    for (const Setting& setting : loaded_.reading.settings) {
      const bool is_needed =
          (!has_model && !is_preset && setting.key.starts_with("model.")) ||
          (framework_ == Framework::deepspeed && setting.key == "training.sequence_length");
      if (is_needed) carry(setting);
    }
    const std::string usual = read_back().scenario.main().job.training.software.name;
    const std::string& own = job.training.software.name;
    LaunchFile file;
    if (own != usual && std::ranges::count(preset_names(Presets::software), own) > 0) {
      carried_.push_back("training.software.base=" + own);
      file.warn({Concern::doubtful_input,
                 "training.software",
                 fmt::format("the step was predicted for {}, and {} is nearest to {}.", own,
                             name_of(framework_), usual),
                 {{"Check it", {{"training.software", usual}}}}});
    }
    // One difference may hide another, as a pattern of layers does their sublayers' keys.
    for (std::size_t before = 0; std::exchange(before, carried_.size() + 1) != carried_.size() + 1;)
      carry_differences();

    std::vector<std::string_view> keys;
    for (const std::string& assignment : carried_) {
      if (!assignment.starts_with("training.software.base=")) keys.push_back(split(assignment, '=').front());
    }
    if (!keys.empty())
      file.warn(Concern::not_modelled, "",
                "{}'s file has no setting for {}. See to that in the job's own code; the file notes it only "
                "for `trainsim import`.",
                name_of(framework_), fmt::join(keys, ", "));
    file.text = text();
    return file;
  }

 private:
  std::string text() const {
    return std::array{as_flags, as_toml, as_deepspeed}[static_cast<int>(framework_)](written_, carried_);
  }

  void carry(const Setting& setting) {
    const std::string assignment = setting.key + "=" + setting.text;
    if (std::ranges::count(carried_, assignment) == 0) carried_.push_back(assignment);
  }

  LoadedScenario read_back() const {
    Scenario host;
    host.platform = loaded_.scenario.platform;
    Tree scenario = import_job({{*read_launch_file(text(), "the exported file")},
                                {},
                                loaded_.scenario.main().job.layout.gpus(),
                                Tree::map({})})
                        .scenario;
    scenario.erase("platform");
    return read_tenant(scenario, host);
  }

  void carry_differences() {
    const LoadedScenario again = read_back();
    const Written theirs(again);
    const Job& job = loaded_.scenario.main().job;
    for (const Setting& setting : loaded_.reading.settings) {
      const Setting* other = theirs.setting(setting.key);
      const bool is_same = setting.key == "training.recompute"
                               ? is_same_recompute(job, again.scenario.main().job)
                               : other != nullptr && other->agrees_with(setting);
      if (shapes_the_step(setting) && !is_same &&
          !find_idleness(setting.key, loaded_.scenario.deploy(), true))
        carry(setting);
    }
  }

  static bool is_same_recompute(const Job& ours, const Job& theirs) {
    const Recompute& first = ours.training.recompute;
    const Recompute& second = theirs.training.recompute;
    return first.modules == second.modules && first.per_op == second.per_op &&
           first.whole_layers(ours.model().depth()) == second.whole_layers(ours.model().depth());
  }

  const LoadedScenario& loaded_;
  Framework framework_;
  Written written_;
  Carried carried_;
};

}  // namespace

LaunchFile as_launch_file(const LoadedScenario& loaded, Framework framework) {
  const Scenario& scenario = loaded.scenario;
  if (!scenario.main().job.is_transformer())
    throw InputError(Location{scenario.name}.at("model"),
                     "only a transformer has a layout to export. Give one, such as \"model: llama3-70b\".");
  const std::optional<Obstacle> obstacle = find_obstacle(framework, scenario.main().job);
  const std::string why = obstacle ? fmt::format("{} {}", name_of(framework), obstacle->why) : "";
  if (obstacle && obstacle->is_sure)
    throw InputError(Location{scenario.name}.at(obstacle->key),
                     "{} `trainsim search --for {}` tries only what it can run.", why, name_of(framework));
  LaunchFile file = Exporter(loaded, framework).finish();
  if (obstacle) file.warn(Concern::doubtful_input, obstacle->key, "{}: {}", obstacle->key, why);
  return file;
}

}  // namespace trainsim
