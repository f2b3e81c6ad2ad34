
#include "sim/formats/chakra/chakra.hpp"
#include "sim/formats/platform/xml.hpp"
#include "sim/formats/scenario/readers.hpp"
#include "sim/formats/scenario/scenario.hpp"

namespace trainsim {
namespace {

void load_traces(Trace& trace, Section& keys, const Gpu& gpu) {
  trace.recorded = std::make_shared<const StepGraph>(load_chakra(path_named_by(*keys.raw("chakra")), gpu));
  keys.reading().notes.emplace_back(
      "The traces say how long kernels take, whatever the GPU. Their traffic is simulated, and its error is "
      "not known.");
  const auto has_collectives = [](const RankGraph& rank) {
    return std::ranges::count(rank.nodes, GraphNode::Kind::collective, &GraphNode::kind) > 0;
  };
  if (trace.recorded->ranks.size() == 1 && has_collectives(trace.recorded->ranks.front()))
    keys.reading().warn(
        Concern::doubtful_input, "model.chakra",
        "there is a trace of only one rank, so its collectives take no time. Add the others.");
}

void check_expert_groups(const Section& keys, const MixtureOfExperts& moe) {
  if (moe.experts % moe.groups != 0)
    keys.fail("moe", "its {} groups do not divide its {} experts. Set groups to a divisor.", moe.groups,
              moe.experts);
  if (moe.top_groups > moe.groups)
    keys.fail("moe", "top_groups is {}, but groups is {}. Raise groups, or lower top_groups.", moe.top_groups,
              moe.groups);
  if (const int reached = moe.experts / moe.groups * moe.top_groups; reached < moe.top_k)
    keys.fail("moe", "top_groups leaves a token {} to choose from, and top_k is {}. Raise top_groups.",
              counted(reached, "expert"), moe.top_k);
}

void check_sublayers(const Section& keys, const Model& model) {
  for (const auto& [is_needed, key, example] :
       {std::tuple{model.attends(), "heads", "32"},
        {model.has(Sublayer::mlp) ||
             (model.has(Sublayer::experts) && keys.tree().at_path("moe.ffn") == nullptr),
         "ffn", "14336"},
        {model.has(Sublayer::experts), "moe", "{experts: 8, top_k: 2}"},
        {model.has(Sublayer::window), "sliding_window", "{tokens: 4096}"},
        {model.has(Sublayer::linear_attention), "linear_attention", "{key_heads: 16, key_dim: 128}"},
        {model.has(Sublayer::state_space), "state_space", "{state: 128}"}}) {
    if (is_needed && !keys.has(key))
      keys.fail(key, "is missing, and a layer of the pattern needs it. Add it, such as \"{}: {}\".", key,
                example);
  }
  if (const auto& window = model.sliding_window; window && window->heads % window->kv_heads != 0)
    keys.fail("sliding_window",
              "its {} key-value heads do not divide its {} heads. Set its kv_heads to a divisor.",
              window->kv_heads, window->heads);
  if (model.other_weights < 0 && active_parameters(model) <= -model.other_weights * model.layers)
    keys.fail("other_weights", "takes away most of the model. Raise it.");
}

}  // namespace

Gpu read_gpu(Section& platform) {
  auto [keys, name, is_preset] = open_reusable(platform, "gpu", Presets::gpus, "h100-sxm");
  if (!keys.has("node"))
    keys.fail("", "is not a whole GPU. Start from the nearest one, as in {base: h100-sxm, memory: 94GB}.");
  Gpu gpu;
  gpu.name = name;
  gpu.is_built_in = is_preset;
  keys.read(gpu_keys(gpu)).finish();
  if (gpu.idle_power > gpu.max_power) keys.fail("max_power", "is below idle_power. Raise it, or lower that.");
  if (gpu.max_power > gpu.rated_power)
    platform.reading().warn(
        Concern::no_effect, keys.path_of("max_power"),
        "{} is above the GPU's rated_power of {}. It is counted as drawn, but makes the GPU no faster. If "
        "the GPU's speeds hold only at that limit, set rated_power too.",
        keys.path_of("max_power"), show(gpu.rated_power));
  return gpu;
}

Software read_software(Section& training) {
  // A map without a base adjusts the default profile.
  NamedSection profile = open_reusable(training, "software", Presets::software, "megatron-2025",
                                       load_yaml_file, [](const Tree&) { return true; });
  Software software;
  software.name = profile.name;
  profile.section.read(software_keys(software)).finish();

  return software;
}

static Tree load_model_file(const std::filesystem::path& path) {
  return load_yaml_file(std::filesystem::is_directory(path) ? path / "config.json" : path);
}

Tree with_files_inlined(Tree scenario) {
  Reading unshown;
  bool is_xml = false;
  const auto load_platform = [&](const std::filesystem::path& path) {
    is_xml = is_xml_file(path);
    return is_xml ? Tree::map({}) : load_yaml_file(path);
  };
  const auto load_model = [&](const std::filesystem::path& path) {
    Tree tree = load_model_file(path);
    return is_hugging_face_config(tree) ? from_hugging_face(tree, unshown) : tree;
  };
  for (Tree& child : scenario.children) {
    const std::string key = canonical(child.key);
    if (key != "platform" && key != "model") continue;
    const bool is_model = key == "model";
    Resolved resolved = is_model ? resolve(child, Presets::models, key, load_model)
                                 : resolve(child, Presets::none, key, load_platform);
    if (resolved.is_preset || (!is_model && is_xml)) continue;
    resolved.tree.key = key;
    child = std::move(resolved.tree);
  }
  return scenario;
}

Workload read_workload(Section& scenario, const Gpu& gpu) {
  std::string translated;
  const auto load = [&](const std::filesystem::path& path) {
    Tree tree = load_model_file(path);
    if (!is_hugging_face_config(tree)) return tree;
    translated = tree.place.source->name;
    return from_hugging_face(tree, scenario.reading());
  };
  auto [keys, name, is_preset] = open_reusable(scenario, "model", Presets::models, "", load);
  for (const WorkForm& form : work_forms()) {
    if (std::ranges::none_of(words_of(form.marks), std::bind_front(&Section::has, &keys))) continue;
    if (keys.has("u_net") && keys.has("diffusion_transformer"))
      keys.fail("u_net", "a model has one denoiser. Remove this or diffusion_transformer.");
    Workload workload;
    keys.read(form.open(workload)).finish();
    std::visit([&given = name](WorkKind& kind) { kind.name = given; }, workload);
    if (auto* trace = std::get_if<Trace>(&workload)) load_traces(*trace, keys, gpu);
    return workload;
  }
  Transformer transformer;
  transformer.name = name;
  Model& model = transformer.model;
  keys.read(transformer_keys(model, keys.has("pattern"))).finish();
  for (Setting& setting : scenario.reading().settings)
    setting.is_translated = !translated.empty() && setting.source.starts_with(translated);
  if (model.heads % model.kv_heads != 0)
    keys.fail("kv_heads", "{} does not divide the {} heads. Use a divisor.", model.kv_heads, model.heads);
  if (model.hidden % model.heads != 0 && !keys.has("head_dim") && !model.latent_attention)
    keys.fail("heads", "{} does not divide hidden ({}). Use a divisor, or add head_dim.", model.heads,
              model.hidden);
  check_sublayers(keys, model);
  if (model.moe) check_expert_groups(keys, *model.moe);
  return transformer;
}

}  // namespace trainsim
