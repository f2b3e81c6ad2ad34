#include "sim/formats/launch/forms.hpp"
#include "sim/formats/launch/translation.hpp"
#include "sim/formats/scenario/scenario.hpp"
#include "sim/formats/yaml/reuse.hpp"
#include "sim/keys/catalog.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

Form form_of(const LaunchTarget& target) {
  if (target.framework == Framework::deepspeed) return Form::json;
  return target.framework == Framework::torchtitan && target.release == Release::toml ? Form::toml
                                                                                      : Form::flags;
}

/// The release whose source the settings and the rules follow.
const char* release_of(const LaunchTarget& target) {
  if (target.framework == Framework::megatron) return "Megatron-LM at d98e8a6";
  return target.release == Release::toml ? "torchtitan 0.2.2" : "torchtitan at b5bcd76";
}

/// What a scenario's step depends on, and a file that launches it might not tell.
bool shapes_the_step(const Setting& setting) {
  return setting.key.starts_with("model.") || setting.key.starts_with("training.software.") ||
         is_listed(
             setting.key,
             "training.sequence_length training.recompute training.offload training.expert_routing "
             "training.expert_imbalance training.lora.rank training.precision parallelism.across_sites");
}

class Exporter {
 public:
  Exporter(const LoadedScenario& loaded, const LaunchTarget& target)
      : loaded_(loaded), target_(target), framework_(target.framework), form_(form_of(target)) {
    Written written(loaded);
    for (const Mapping& row : dialect_of(framework_).rows) {
      const std::size_t before = written.values.size();
      if (row.write) row.write(written);
      // A row without a writer belongs with the one before it.
      group_of_row_.push_back(row.write || group_of_row_.empty() ? group_of_row_.size()
                                                                 : group_of_row_.back());
      group_of_value_.insert(group_of_value_.end(), written.values.size() - before, group_of_row_.back());
    }
    is_current_titan_ = framework_ == Framework::torchtitan && form_ == Form::flags;
    edit_.set = is_current_titan_ ? under_current_names(written) : written.values;
  }

  LaunchFile finish() {
    const Job& job = loaded_.scenario.main().job;
    const bool has_model = std::ranges::any_of(
        edit_.set, [](const auto& each) { return is_listed(each.first, "num_layers model.name config"); });
    const bool is_preset = std::ranges::count(preset_names(Presets::models), job.work().name) > 0;
    if (!has_model && is_preset) edit_.carried.push_back("model=" + job.work().name);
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
      edit_.carried.push_back("training.software.base=" + own);
      file.warn({Concern::doubtful_input,
                 "training.software",
                 fmt::format("the step was predicted for {}, and {} is nearest to {}.", own,
                             name_of(framework_), usual),
                 {{"Check it", {{"training.software", usual}}}}});
    }
    // One difference may hide another, as a pattern of layers does their sublayers' keys.
    for (std::size_t before = 0; std::exchange(before, edit_.carried.size() + 1) != edit_.carried.size() + 1;)
      carry_differences();

    std::vector<std::string_view> keys;
    for (const std::string& assignment : edit_.carried) {
      if (!assignment.starts_with("training.software.base=")) keys.push_back(split(assignment, '=').front());
    }
    if (!keys.empty())
      file.warn(
          Concern::not_modelled, "",
          "{}'s file has no setting for {}. The prediction holds only if the job has that in another way. "
          "The file notes it for `trainsim import`.",
          name_of(framework_), fmt::join(keys, ", "));
    file.environment = environment_for(framework_, job, loaded_.scenario.platform->gpu);
    edit_.comments = {fmt::format("Written by trainsim for {}, on {}.", release_of(target_),
                                  counted(job.layout.gpus(), "GPU"))};
    for (const std::string& variable : file.environment) {
      edit_.comments.push_back("Needs in its environment: " + variable);
      file.notes.push_back(fmt::format("Set {} in the job's environment.", variable));
    }
    file.text = target_.base ? merged(file) : text();
    if (target_.base) check_launcher(file);
    if (!target_.base && framework_ == Framework::megatron)
      file.notes.emplace_back("The flags turn dropout off, since the step was predicted without it.");
    return file;
  }

 private:
  std::string text() const { return edited("", edit_, framework_, form_); }

  void check_launcher(Remarks& remarks) const {
    const Arguments theirs = *read_launch_file(target_.base->text, target_.base->file);
    Said said(theirs);
    const int gpus = loaded_.scenario.main().job.layout.gpus();
    if (const auto launched = launched_gpus(said); launched && *launched != gpus)
      remarks.warn(Concern::doubtful_input, "--base",
                   "{} launches {} processes, and this layout needs {}. Change its nnodes.",
                   target_.base->file, *launched, gpus);
  }

  /// By key.
  std::map<std::string, Translated> keys_in(const std::string& text) const {
    Tree known = Tree::map({});
    for (const Setting& setting : loaded_.reading.settings) {
      if (setting.key.starts_with("model."))
        apply_change(known, {setting.key, setting.text}, "the scenario:");
    }
    std::map<std::string, Translated> keys;
    const Arguments arguments = *read_launch_file(text, target_.base->file);
    for (const Translated& each :
         translate(arguments, known, loaded_.scenario.main().job.layout.gpus()).keys) {
      if (!each.key.starts_with("recovery.")) keys[each.key] = each;
    }
    return keys;
  }

  /// The groups of rows that the two give other values. What is not a part of the layout, and that one of
  /// them leaves out, is no difference.
  std::set<std::size_t> differences(const std::map<std::string, Translated>& theirs,
                                    const std::map<std::string, Translated>& ours) const {
    std::set<std::size_t> groups;
    for (const auto& [one, other] : {std::tie(theirs, ours), std::tie(ours, theirs)}) {
      for (const auto& [key, each] : one) {
        const auto found = other.find(key);
        const bool may_be_left_out =
            key.starts_with("model") || is_listed(key, "training.steps checkpoint.interval");
        const bool is_unwritten =
            key == "checkpoint.interval" && (!ours.contains(key) || ours.at(key).value == "never");
        if (!is_unwritten && (found == other.end() ? !may_be_left_out : found->second.value != each.value))
          groups.insert(group_of_row_[each.row]);
      }
    }
    return groups;
  }

  /// Writes these groups of rows, in place of the settings that they were read from.
  Edit edit_for(const std::set<std::size_t>& groups, const std::map<std::string, Translated>& theirs) const {
    Edit edit{{}, {}, edit_.comments, edit_.carried};
    for (const auto& [key, each] : theirs) {
      if (groups.contains(group_of_row_[each.row])) edit.removed.insert(each.names.begin(), each.names.end());
    }
    for (std::size_t index = 0; index < edit_.set.size(); ++index) {
      const std::string name = name_as_read(edit_.set[index], framework_, form_);
      const bool is_changed = groups.contains(group_of_value_[index]);
      if (is_changed) edit.set.push_back(edit_.set[index]);
      // One row may have only looked at a setting of another.
      if (is_changed) {
        edit.removed.insert(name);
      } else {
        edit.removed.erase(name);
      }
    }
    return edit;
  }

  /// The user's file, with only those settings changed that give another job.
  std::string merged(Remarks& remarks) const {
    const std::string& base = target_.base->text;
    if (is_current_titan_) {
      Edit edit = edit_;
      const Arguments theirs = *read_launch_file(base, target_.base->file);
      for (const char* name : {"job.config_file", "training.seq_len", "training.local_batch_size"}) {
        if (theirs.values.contains(name))
          throw InputError(theirs.values.at(name).place.at(name),
                           "is a setting of an older torchtitan. Give that job's TOML file to --base, with "
                           "--to torchtitan-0.2.");
      }
      std::erase_if(edit.set, [&](const Written::Entry& each) {
        return is_listed(each.first, "module config") && theirs.values.contains("config");
      });
      for (const Written::Entry& each : edit.set) edit.removed.insert(name_as_read(each, framework_, form_));
      return edited(base, edit, framework_, form_);
    }
    const auto ours = keys_in(text());
    const auto theirs = keys_in(base);
    std::set<std::size_t> groups;
    // One change may alter what another setting means, as the stages do a number of layers for each.
    for (std::size_t before = 1; std::exchange(before, groups.size()) != groups.size();) {
      const std::string changed = edited(base, edit_for(groups, theirs), framework_, form_);
      const std::set<std::size_t> left = differences(keys_in(changed), ours);
      if (left.empty()) return changed;
      groups.insert(left.begin(), left.end());
    }
    remarks.warn(Concern::doubtful_input, "--base",
                 "{} has settings that trainsim could not bring into line with the scenario. Import the "
                 "result to see what it runs.",
                 target_.base->file);
    return edited(base, edit_for(groups, theirs), framework_, form_);
  }

  void carry(const Setting& setting) {
    const std::string assignment = setting.key + "=" + setting.text;
    if (std::ranges::count(edit_.carried, assignment) == 0) edit_.carried.push_back(assignment);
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
      bool is_same = other != nullptr && other->agrees_with(setting);
      if (setting.key == "training.recompute") is_same = is_same_recompute(job, again.scenario.main().job);
      if (setting.key == "training.software.cuda_graphs")
        is_same = has_same_graphs(job, again.scenario.main().job);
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

  /// Of the regions that the model has.
  static bool has_same_graphs(const Job& ours, const Job& theirs) {
    const auto agree = [&](Region region) {
      return ours.training.software.cuda_graphs[region] == theirs.training.software.cuda_graphs[region];
    };
    return agree(Region::attention) && agree(Region::ends) &&
           (!ours.model().has(Sublayer::mlp) || agree(Region::mlp)) &&
           (!ours.model().has(Sublayer::experts) || (agree(Region::router) && agree(Region::experts)));
  }

  const LoadedScenario& loaded_;
  const LaunchTarget& target_;
  Framework framework_;
  Form form_;
  bool is_current_titan_ = false;
  Edit edit_;
  std::vector<std::size_t> group_of_row_, group_of_value_;
};

}  // namespace

LaunchFile as_launch_file(const LoadedScenario& loaded, const LaunchTarget& target) {
  const Framework framework = target.framework;
  const Scenario& scenario = loaded.scenario;
  if (!scenario.main().job.is_transformer())
    throw InputError(Location{scenario.name}.at("model"),
                     "only a transformer has a layout to export. Give one, such as \"model: llama3-70b\".");
  const std::optional<Obstacle> obstacle = find_obstacle(framework, scenario.main().job, {}, target.release);
  const std::string why = obstacle ? fmt::format("{} {}", name_of(framework), obstacle->why) : "";
  if (obstacle && obstacle->is_sure)
    throw InputError(Location{scenario.name}.at(obstacle->key),
                     "{} `trainsim search --for {}` tries only what it can run.", why, name_of(framework));
  if (const auto& base = target.base) {
    const bool is_as_written =
        kind_of_launch_file(base->text, base->file) == std::pair(framework, form_of(target));
    if (!is_as_written || read_launch_file(base->text, base->file)->is_yaml)
      throw InputError(
          "{}: is not a file that `--to {}` writes. --base takes Megatron's flags, torchtitan's overrides or "
          "TOML, or DeepSpeed's JSON.",
          base->file, name_of(framework));
  }
  LaunchFile file = Exporter(loaded, target).finish();
  if (obstacle) file.warn(Concern::doubtful_input, obstacle->key, "{}: {}", obstacle->key, why);
  return file;
}

}  // namespace trainsim
