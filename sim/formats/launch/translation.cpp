#include "sim/formats/launch/translation.hpp"

#include <re2/re2.h>

#include "sim/formats/launch/readers.hpp"
#include "sim/formats/logs/logs.hpp"
#include "sim/formats/scenario/readers.hpp"
#include "sim/formats/scenario/scenario.hpp"
#include "sim/formats/yaml/reuse.hpp"
#include "sim/text/quantities.hpp"

namespace trainsim {
namespace {

double number_at(const Tree& tree, std::string_view path, double usual) {
  const Tree* value = tree.at_path(path);
  return value != nullptr ? plain_number(value->text).value_or(usual) : usual;
}

double replica_gpus_in(const Tree& scenario) {
  return std::max(1.0, number_at(scenario, "parallelism.tensor", 1) *
                           number_at(scenario, "parallelism.context", 1) *
                           number_at(scenario, "parallelism.pipeline", 1));
}

/// A model that has a name or a file under it, or all the keys of its shape.
std::optional<Model> model_in(const Tree& scenario) {
  const Tree* model = scenario.find("model");
  const auto has = [&](const char* key) { return model->find(key) != nullptr; };
  if (model == nullptr ||
      (model->is_map() && !has("base") &&
       !std::ranges::all_of(std::array{"layers", "hidden", "heads", "ffn", "vocab"}, has)))
    return std::nullopt;
  Reading unused;
  Section root(scenario, "", unused);
  const Job job{{}, read_workload(root, Gpu())};
  return job.is_transformer() ? std::optional(job.model()) : std::nullopt;
}

/// A file with less than this is not a whole launch, and leaves the rest of the model to whatever names one.
bool gives_a_shape(const Arguments& arguments) {
  const auto has = [&](const char* name) { return arguments.values.contains(name); };
  return (has("num_layers") || has("hybrid_layer_pattern")) && has("hidden_size") &&
         has("num_attention_heads");
}

/// Files of one framework are read as one, so that the defaults of the second do not undo the first.
std::vector<Arguments> joined_by_framework(const std::vector<Arguments>& files) {
  std::vector<Arguments> joined;
  for (const Arguments& file : files) {
    const auto earlier = std::ranges::find(joined, file.framework, &Arguments::framework);
    if (earlier == joined.end()) {
      joined.push_back(file);
    } else if (earlier->values.contains("job.config_file") && !earlier->is_dump) {
      // torchtitan puts a command's overrides on top of the file that it names.
      const Arguments overrides = std::exchange(*earlier, file);
      earlier->join(overrides);
    } else {
      earlier->join(file);
    }
  }
  return joined;
}

void set_value(Tree& scenario, const std::string& key, const std::string& value, const std::string& file) {
  const Place place = Place::in({file});
  scenario.set(key, value == "null" || value.starts_with('[') || value.starts_with('{')
                        ? parse_yaml(value, place.source)
                        : Tree::scalar(value, place));
}

/// Leaves out what says no more than a default does, so that the scenario is short, and warns of no idle key.
void drop_defaults(Tree& scenario) {
  static const std::map<std::string, std::string> usual{
      {"model.gated_attention", "false"},    {"model.qk_norm", "false"},
      {"model.prediction_layers", "0"},      {"model.moe.latent", "0"},
      {"training.optimizer", "adam"},        {"training.offload", "none"},
      {"training.expert_routing", "learned"}};
  const bool has_named_model = scenario.at_path("model.base") != nullptr;
  std::map<std::string, std::string> defaults = usual;
  if (const Tree* base = scenario.at_path("training.software.base")) {
    for (const Tree& key : resolve(*base, Presets::software, "training.software").tree.children) {
      if (key.key != "gradient_precision") defaults["training.software." + key.key] = key.text;
    }
  }
  const std::function<void(Tree&, const std::string&)> prune = [&](Tree& map, const std::string& prefix) {
    if (prefix == "model." && has_named_model) return;
    std::erase_if(map.children, [&](const Tree& child) {
      const auto found = defaults.find(prefix + child.key);
      return child.kind == Tree::Kind::null
                 ? prefix == "model."
                 : found != defaults.end() && child.is_scalar() && found->second == child.text;
    });
    for (Tree& child : map.children) {
      if (child.is_map()) prune(child, prefix + child.key + ".");
    }
  };
  prune(scenario, "");
}

void ask_for_what_is_missing(const Tree& scenario, bool has_gpus, const std::string& files) {
  std::vector<std::string> missing;
  if (!has_gpus) missing.emplace_back("the number of GPUs (--gpus N)");
  const Tree* model = scenario.find("model");
  const bool is_named = model != nullptr && (model->is_scalar() || model->find("base") != nullptr);
  const auto lacks = [&](const char* key) { return scenario.at_path(key) == nullptr; };
  if (!is_named &&
      std::ranges::any_of(std::array{"model.layers", "model.hidden", "model.heads", "model.ffn"}, lacks)) {
    missing.emplace_back("the model (--model NAME, or a config.json)");
  } else if (!is_named && lacks("model.vocab")) {
    missing.emplace_back("the vocabulary (--set model.vocab=N)");
  }
  if (lacks("training.sequence_length"))
    missing.emplace_back("the sequence length (--set training.sequence_length=N)");
  if (lacks("training.global_batch") && has_gpus)
    missing.emplace_back("the batch (--set training.global_batch=N)");
  if (!missing.empty())
    throw InputError("{}: does not tell {}. Add {}.", files, fmt::join(missing, ", or "),
                     missing.size() > 1 ? "them" : "it");
  if (!lacks("training.precision") && scenario.at_path("training.precision")->text == "fp32")
    throw InputError(
        "{}: turns on neither bf16 nor fp16, and FP32 is not modelled. If the job does use one, add --set "
        "training.precision=bf16.",
        files);
}

/// `in_a_node` is how many processes the launcher starts on each of several nodes, or 0 if that is not known.
void add_platform(Tree& scenario, std::int64_t gpus, std::int64_t in_a_node, Remarks& remarks) {
  const Tree* given = scenario.find("platform");
  if (given != nullptr &&
      (!given->is_map() || given->find("base") != nullptr || given->find("nodes") != nullptr))
    return;
  if (scenario.at_path("platform.gpu") == nullptr) {
    remarks.warn(Concern::assumed, "--gpu",
                 "no setting names the GPU, so h100-sxm is assumed. Choose with --gpu.");
    set_value(scenario, "platform.gpu", "h100-sxm", "default");
  }
  Reading unused;
  Section platform(*scenario.find("platform"), "platform", unused);
  const int usual = read_gpu(platform).node.gpus;
  if (in_a_node > 0 && in_a_node < std::min<std::int64_t>(usual, gpus) &&
      scenario.at_path("platform.gpus_per_node") == nullptr) {
    set_value(scenario, "platform.gpus_per_node", std::to_string(in_a_node), "the launcher");
    remarks.notes.push_back(
        fmt::format("The launcher starts {} processes on a node, so a node has that many GPUs.", in_a_node));
  }
  const double each = std::max(1.0, number_at(scenario, "platform.gpus_per_node", usual));
  set_value(scenario, "platform.nodes", fmt::format("{:.0f}", std::ceil(static_cast<double>(gpus) / each)),
            "--gpus");
  remarks.notes.emplace_back(
      "No setting describes the fabric, so it is the GPU's usual one. --set platform=FILE gives your own.");
}

}  // namespace

Translation translate(const Arguments& given, const Tree& known, std::optional<std::int64_t> gpus) {
  const Dialect& dialect = dialect_of(given.framework);
  const Arguments arguments = dialect.renamed != nullptr ? dialect.renamed(given) : given;
  Said said(arguments);
  const std::optional<std::int64_t> own_gpus = dialect.gpus(said);
  if (arguments.logged.tells_gpus && gpus && own_gpus && gpus != own_gpus)
    throw InputError(
        "{}: the job ran on {}, and not on {}. Leave --gpus out, and change platform.nodes and "
        "parallelism.data afterwards.",
        arguments.file, counted(static_cast<double>(*own_gpus), "GPU"),
        show_whole(static_cast<double>(*gpus)));
  Translation translation{{}, gpus ? gpus : own_gpus, dialect.software(said), {}};
  said.gpus = translation.gpus;
  if (said.gpus) said.replicas = static_cast<double>(*said.gpus) / replica_gpus_in(known);
  const std::optional<Model> model = model_in(known);
  const bool keeps_model = model && !gives_a_shape(arguments);
  if (model) said.layers = model->layers;
  said.has_experts = keeps_model && model->moe && !said.lists("num_experts");
  for (const Mapping& row : dialect.rows) {
    said.takes_defaults = !(keeps_model && row.key.starts_with("model."));
    said.take_evidence();
    const Found value = row.read(said);
    if (!value) continue;
    const std::vector<std::string> names = said.lately();
    translation.keys.push_back({std::string(row.key), *value, said.take_evidence(),
                                static_cast<std::size_t>(&row - dialect.rows.data()), names});
    if (row.key == "model.layers") said.layers = std::stoll(*value);
    if (row.key != "model") continue;
    Tree named = Tree::map({});
    set_value(named, "model", *value, arguments.file);
    said.layers = model_in(named)->layers;
  }
  said.takes_defaults = true;

  const auto place_of = [&](const std::string& name) {
    return arguments.values.contains(name) ? arguments.values.at(name).place.text() : arguments.file;
  };
  for (const auto& [name, what] : dialect.not_modelled(said))
    translation.not_modelled.push_back(
        fmt::format("{}: {} is not modelled: {}.", place_of(name), name, what));
  const RE2 harmless(dialect.harmless);
  std::vector<std::string> others;
  for (const auto& [name, value] : arguments.values) {
    const bool is_off = is_listed(lowercase(value.text), "false none 0 0.0 auto");
    if ((!arguments.is_dump || value.is_asked_for) && !is_off && !said.used().contains(name) &&
        !RE2::FullMatch(name, harmless))
      others.push_back(printable(name));
  }
  if (!others.empty())
    translation.not_modelled.push_back(
        fmt::format("{}: these are not modelled, and may affect speed or memory: {}.", arguments.file,
                    fmt::join(others, ", ")));
  return translation;
}

void Translation::apply_to(Tree& scenario, const std::string& file) const {
  // A file that does not tell the layout leaves it as it is.
  if (std::ranges::any_of(keys, [](const Translated& each) { return each.key == "parallelism.tensor"; })) {
    if (const Tree* layout = scenario.find("parallelism"); layout != nullptr && layout->is_scalar())
      scenario.erase("parallelism");
    if (scenario.at_path("parallelism.base") != nullptr) scenario.set("parallelism.base", Tree());
    if (scenario.at_path("parallelism.data") != nullptr) scenario.set("parallelism.data", Tree());
  }
  for (const Translated& each : keys) {
    // A model that the user names stands in for the flavour.
    if (each.key != "model" || scenario.find("model") == nullptr)
      set_value(scenario, each.key, each.value, file);
  }
}

void set_replicas(Tree& scenario, std::int64_t gpus, const std::string& file) {
  const double each = replica_gpus_in(scenario);
  if (std::fmod(static_cast<double>(gpus), each) != 0)
    throw InputError("{}: tensor x context x pipeline is {}, which does not divide {}. Check --gpus.", file,
                     show_whole(each), counted(static_cast<double>(gpus), "GPU"));
  set_value(scenario, "parallelism.data", fmt::format("{:.0f}", static_cast<double>(gpus) / each), file);
}

std::optional<Arguments> load_arguments(const std::string& path) {
  std::error_code ignored;
  const bool is_small = !std::filesystem::is_regular_file(path, ignored) ||
                        std::filesystem::file_size(path, ignored) <= limits::yaml_bytes;
  // A log may quote flags too, but its own list has every default filled in.
  const Arguments logged = load_training_log(path).arguments;
  const auto has = [&](const char* name) { return logged.values.contains(name); };
  const bool is_log = has("num_layers") || has("tensor_model_parallel_size") || has("micro_batch_size") ||
                      logged.framework == Framework::torchtitan;
  return is_log     ? logged
         : is_small ? read_launch_file(read_text(path, limits::log_bytes), printable(path))
                    : std::nullopt;
}

ImportedJob import_job(const JobSources& request) {
  ImportedJob job;
  Tree& scenario = job.scenario =
      merge(request.base.is_map() ? request.base : Tree::map(Place::in({request.files.front().file})),
            request.given);
  // Keys are written in the order that they first come.
  for (const char* key : {"training", "model", "platform"}) {
    if (std::ranges::count(scenario.children, key, &Tree::key) == 0)
      scenario.children.insert(scenario.children.begin(), Tree{.key = key});
  }
  std::ranges::stable_sort(scenario.children, {}, [](const Tree& each) {
    return each.key == "platform" ? 0 : each.key == "model" ? 1 : 2;
  });
  std::vector<std::string> names;
  std::vector<std::string> carried;
  std::optional<std::int64_t> gpus = request.gpus;
  std::int64_t in_a_node = 0;
  for (const Arguments& file : joined_by_framework(request.files)) {
    names.push_back(file.file);
    std::ranges::copy_if(file.carried, std::back_inserter(carried), [](const std::string& each) {
      return each.starts_with("model") || each.starts_with("training.") ||
             each.starts_with("parallelism.across_sites=");
    });
    const Translation translation =
        translate(file, with_assignments(with_assignments(scenario, carried), request.assignments), gpus);
    gpus = translation.gpus;
    if (Said said(file); said.lists("nnodes") && said.lists("nproc_per_node"))
      in_a_node = said.count("nproc_per_node").value_or(0);
    if (file.values.contains("job.config_file") && file.absence == Arguments::Absence::unknown &&
        !file.is_dump)
      throw InputError("{}: the rest of the job is in {}. Import that file together with it.", file.file,
                       printable(file.values.at("job.config_file").text));
    if (file.logged.tells_gpus || file.logged.parameters) job.logged = file.logged;
    if (scenario.at_path("training.software") == nullptr && !request.base.is_map())
      set_value(scenario, "training.software", translation.software, file.file);
    translation.apply_to(scenario, file.file);
    job.not_modelled.insert(job.not_modelled.end(), translation.not_modelled.begin(),
                            translation.not_modelled.end());
  }
  const std::string files = job.files = fmt::format("{}", fmt::join(names, " with "));
  const bool has_own_size = request.base.find("platform") != nullptr;
  scenario =
      with_assignments(with_assignments(std::move(scenario), carried, files + ":"), request.assignments);
  ask_for_what_is_missing(scenario, gpus || has_own_size, files);
  if (!request.base.is_map()) drop_defaults(scenario);
  if (gpus) add_platform(scenario, *gpus, in_a_node, job);
  if (gpus && (scenario.at_path("parallelism.data") == nullptr || request.gpus))
    set_replicas(scenario, *gpus, files);

  std::vector<const char*> assumed;
  for (const char* key :
       {"training.precision", "training.micro_batch", "training.recompute", "parallelism.sharding"}) {
    if (scenario.at_path(key) == nullptr && !request.base.is_map()) assumed.push_back(key);
  }
  for (const char* key : {"parallelism.tensor", "parallelism.pipeline"}) {
    const bool has_degree = scenario.at_path("parallelism.tensor") != nullptr ||
                            scenario.at_path("parallelism.pipeline") != nullptr;
    if (has_degree && scenario.at_path(key) == nullptr && !request.base.is_map()) assumed.push_back(key);
  }
  if (!assumed.empty())
    job.warn(Concern::assumed, assumed.front(),
             "{}: does not tell {}, so the defaults are taken. Give each with --set.", files,
             fmt::join(assumed, ", "));
  for (const std::string& setting : job.not_modelled) job.warn(Concern::not_modelled, "", "{}", setting);
  return job;
}

}  // namespace trainsim
