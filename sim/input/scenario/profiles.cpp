
#include "sim/input/scenario/readers.hpp"

namespace trainsim {

Gpu read_gpu(Section& platform) {
  auto [keys, name, is_preset] = open_reusable(platform, "gpu", Presets::gpus, "h100-sxm");
  if (!keys.has("node"))
    keys.fail("", "is not a whole GPU. Start from the nearest one, as in {base: h100-sxm, memory: 94GB}.");
  Gpu gpu;
  gpu.name = name;
  gpu.is_built_in = is_preset;
  keys.read(gpu_keys(gpu)).finish();
  if (gpu.idle_power > gpu.max_power) keys.fail("max_power", "is below idle_power. Raise it, or lower that.");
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

Model read_model(Section& scenario) {
  const auto load = [&](const std::filesystem::path& path) {
    Tree tree = load_yaml_file(std::filesystem::is_directory(path) ? path / "config.json" : path);
    return is_hugging_face_config(tree) ? from_hugging_face(tree, scenario.reading()) : tree;
  };
  auto [keys, name, is_preset] = open_reusable(scenario, "model", Presets::models, "", load);
  Model model;
  model.name = name;
  if (keys.has("parameters") || keys.has("time_per_sample")) {
    keys.read(measured_workload_keys(model.measured.emplace())).finish();
    model.layers = 16;  // Its gradients become ready in this many equal parts. An assumption.
    return model;
  }
  keys.read(transformer_keys(model)).finish();
  if (model.heads % model.kv_heads != 0)
    keys.fail("kv_heads", "{} does not divide the {} heads. Use a divisor.", model.kv_heads, model.heads);
  if (model.hidden % model.heads != 0 && !keys.has("head_dim") && !model.latent_attention)
    keys.fail("heads", "{} does not divide hidden ({}). Use a divisor, or add head_dim.", model.heads,
              model.hidden);
  return model;
}

}  // namespace trainsim
