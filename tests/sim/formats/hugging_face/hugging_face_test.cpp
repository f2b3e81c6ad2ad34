#include <tuple>

#include "models/architecture/counts.hpp"
#include "sim/formats/hugging_face/decoder.hpp"
#include "sim/formats/hugging_face/formula.hpp"
#include "sim/formats/scenario/readers.hpp"
#include "sim/text/quantities.hpp"
#include "tests/support.hpp"

// Counts that are not worked out here are those of transformers 5.17, built on the meta device.
namespace trainsim {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

struct ConfigCase {
  Reading reading;
  Tree map;
  double parameters = 0;

  explicit ConfigCase(const std::string& keys) : map(from_hugging_face(yaml("{" + keys + "}"), reading)) {
    Tree holder = Tree::map(map.place);
    holder.set("model", map);
    Section section(holder, "", reading);
    parameters = total_parameters(std::get<Transformer>(read_workload(section, Gpu())).model);
  }

  std::string operator[](std::string_view path) const {
    const Tree* value = map.at_path(path);
    if (value == nullptr) return "(none)";
    std::string text = value->text;
    for (const Tree& entry : value->children) text += (text.empty() ? "" : " ") + entry.text;
    return text;
  }

  std::string warnings() const {
    std::string text;
    for (const Warning& warning : reading.warnings) text += warning.text;
    return text;
  }
};

ConfigCase small(const std::string& type_and_keys) {
  return ConfigCase(
      "num_hidden_layers: 6, hidden_size: 512, num_attention_heads: 8, vocab_size: 8000, model_type: " +
      type_and_keys);
}

const auto is_in_doubt = HasSubstr("may be over 2% off");

TEST(HuggingFace, EachFamilysDefaultsGiveItsCount) {
  const Tree counts = yaml(R"({
    afmoe: 19232600000, apertus: 6979596352, arcee: 4022766080, aria_text: 18517069824,
    axk1: 518983052288, axk2: 20314494976, bamba: 9992765440, biogpt: 346763264, bitnet: 2741155840,
    bloom: 16156544, codegen: 6050882784, cohere: 34980831232, cohere2: 34980831232,
    cohere2_moe: 190004928512, cosmos3_edge_text: 1946273792, ctrl: 1637964550, cwm: 32581097472,
    deepseek_v2: 38612307968, deepseek_v3: 671026404352, deepseek_v32: 671877929216,
    deepseek_v4: 284325869015, diffllama: 1204885504, doge: 403055872, emu3_text_model: 8492011520,
    ernie4_5: 360748032, ernie4_5_moe: 21825437888, ernie4_5_vl_moe_text: 28624635776,
    exaone4: 9429069824, exaone_moe: 28550639616, falcon: 6921720704, falcon_h1: 8514961408,
    falcon_mamba: 159308544, flex_olmo: 33270665216, gemma: 8537680896, gemma2: 2614341888,
    gemma3_text: 2628658432, gemma3n_text: 6835235568, gemma4_text: 5077177856,
    gemma4_unified_text: 3010758400, glm: 9399951360, glm4: 9400279040, glm4_moe: 103481200640,
    glm4_moe_lite: 29943390976, glm4v_moe_text: 103480368448, glm4v_text: 9400279040,
    glm5_next_text: 313326816766, glm_moe_dsa: 743911199232, glm_ocr_text: 373359616, gpt-sw3: 124439808,
    gpt2: 124439808, gpt_bigcode: 111446784, gpt_neo: 1315575808, gpt_neox: 20554567680,
    gpt_neox_japanese: 2598837760, gpt_oss: 116829156672, gptj: 6050882784, granite: 6738415616,
    granite_swa: 2144463840, granitemoe: 37039116288, granitemoe_swa: 37039117312,
    granitemoehybrid: 38601064448, granitemoeshared: 37039116288, helium: 2172643840,
    hrm_text: 1447822848, hy_v3: 295033528320, hy_v4: 58278193133, hyperclovax: 6738677760,
    inkling_text: 975340270146, jais2: 8090401280, jamba: 51570323328, jetmoe: 4293888000,
    kimi_linear: 49133074464, laguna: 33189975808, lfm2: 2705497600, llama: 6738415616,
    llama4_text: 107769861120, longcat_flash: 741053585408, mamba: 159308544, mamba2: 7285403648,
    mellum: 12149923072, mimo_v2_flash: 308778768832, minicpm3: 4073875968, minimax: 47373946880,
    minimax_m2: 228689748992, minimax_m3_vl_text: 447186441216, ministral3: 8489553920,
    mistral: 7241732096, mistral4: 118972826624, mixtral: 46702792704, mllama_text_model: 9775192080,
    modernbert-decoder: 149655232, moshi: 6839083008, mpt: 1311213568, muse_glimmer_text: 27854780928,
    nanochat: 256573440, nemotron_h: 1968355712, olmo: 6888095744, olmo2: 6888624128, olmo3: 6888624128,
    olmo_hybrid: 7430870688, olmoe: 13361612800, openai-gpt: 116534784, opt: 125239296,
    paddleocr_vl_text: 360748032, persimmon: 9397175296, phi: 1418270720, phi3: 3821079552,
    phimoe: 41872793600, qwen2: 12049846272, qwen2_5_omni_text: 7070619136, qwen2_5_vl_text: 72706203648,
    qwen2_moe: 14315784192, qwen2_vl_text: 72706203648, qwen3: 12049461248, qwen3_5_moe_text: 34660610688,
    qwen3_5_text: 8953803264, qwen3_moe: 15350731776, qwen3_next: 79674391296,
    qwen3_omni_moe_text: 17201485816, qwen3_vl_moe_text: 13173956608, qwen3_vl_text: 12049461248,
    recurrent_gemma: 2010263040, rwkv: 7392649216, seed_oss: 28921040896, smollm3: 3075098624,
    solar_open: 102651793408, stablelm: 2795443200, starcoder2: 3030371328, step3p5: 195843833088,
    vaultgemma: 2614222080, xglm: 564463616, xlstm: 6865424896, youtu: 1961560064, zamba: 7232490496,
    zamba2: 2481848336, zaya: 8840488784,
  })");
  for (const Tree& count : counts.children) {
    const ConfigCase read("model_type: " + count.key);
    EXPECT_THAT(read.parameters, within(0.001, parse_number(count.text))) << count.key;
    EXPECT_THAT(read.warnings(), testing::Not(is_in_doubt));
  }
}

TEST(HuggingFace, EveryFamilyReadsASmallConfig) {
  const std::string keys =
      ", intermediate_size: 1024, num_key_value_heads: 2, num_experts: 16, num_experts_per_tok: 2, "
      "moe_intermediate_size: 64, kv_lora_rank: 64, qk_nope_head_dim: 64, v_head_dim: 64";
  for (const std::string& name : hugging_face::family_names())
    EXPECT_EQ(refusal([&] { small(name + keys); }), "(accepted)") << name;
}

TEST(HuggingFace, KeysThatChangeTheShapeAreFollowed) {
  for (const auto& [keys, count] : std::vector<std::pair<std::string, double>>{
           {"falcon, num_kv_heads: 8, multi_query: true", 20'225'024},
           {"falcon, num_kv_heads: 2, new_decoder_architecture: true", 20'624'384},
           {"opt, word_embed_proj_dim: 128", 27'417'600},
           {"deepseek_v3, q_lora_rank: null, n_routed_experts: 16, moe_intermediate_size: 128", 119'113'216},
           {"qwen3_moe, num_local_experts: 8, decoder_sparse_step: 2, mlp_only_layers: [1]", 69'549'312},
           {"gemma4_text, num_kv_shared_layers: 2, use_double_wide_mlp: true, vocab_size_per_layer_input: "
            "8000",
            150'882'816},
           {"gemma4_text, hidden_size_per_layer_input: 0, attention_k_eq_v: true, per_layer_config: {'05': "
            "{head_dim: 64}}",
            105'430'144},
           {"nemotron_h, hybrid_override_pattern: M*E-ME, moe_latent_size: 128", 107'331'840},
           {"granitemoehybrid, num_local_experts: 0, layer_types: [mamba, mamba, attention, mamba, mamba, "
            "mamba]",
            28'232'576},
           {"kimi_linear, num_key_value_heads: 8, num_experts: 8, linear_attn_config: {kda_layers: [1, 2, "
            "4], full_attn_layers: [3, 5, 6], num_heads: 4}",
            105'076'620},
           {"lfm2, full_attn_idxs: [2, 5]", 85'897'984},
           {"deepseek_v4, n_routed_experts: 8, compress_ratios: [0, 4, 128, 4, 0, 0]", 278'982'265},
           {"hunyuan_v1_moe, head_dim: 64, num_experts: 4, moe_topk: [2, 2, 2, 2, 2, 2]", 521'751'808},
           {"dbrx, attn_config: {kv_n_heads: 2}, ffn_config: {moe_num_experts: 8}",
            6 * (512 * 1280 + 8 * 3 * 512 * 3584 + 8 * 512 + 2 * 512) + 2 * 8000 * 512 + 512},
       }) {
    const ConfigCase read = small(keys);
    EXPECT_THAT(read.parameters, within(0.002, count)) << keys;
    EXPECT_THAT(read.warnings(), testing::Not(is_in_doubt));
  }
}

TEST(HuggingFace, GivesThePublishedCounts) {
  const auto parameters = [](const std::string& config) {
    const Scratch scratch;
    return deployed(small_job, {"model=" + scratch.write("config.json", config)}).job.parameters().total;
  };
  EXPECT_EQ(
      parameters(
          R"({"model_type": "llama", "num_hidden_layers": 126, "hidden_size": 16384, "intermediate_size": 53248,
    "num_attention_heads": 128, "num_key_value_heads": 8, "vocab_size": 128256})"),
      405'853'388'800);
  EXPECT_EQ(
      parameters(R"({"model_type": "gpt2", "n_layer": 36, "n_embd": 1280, "n_head": 20, "n_positions": 1024,
    "vocab_size": 50257})"),
      774'030'080);
  EXPECT_EQ(
      parameters(R"({"model_type": "qwen3_moe", "num_hidden_layers": 48, "hidden_size": 2048, "head_dim": 128,
    "num_attention_heads": 32, "num_key_value_heads": 4, "num_experts": 128, "num_experts_per_tok": 8,
    "moe_intermediate_size": 768, "vocab_size": 151936})"),
      30'532'122'624);
}

TEST(HuggingFace, OverridesApplyAndPredictionLayersAreOffered) {
  const Tree scenario =
      yaml(small_job, {"model={base: tests/data/config.json, layers: 2}", "model.moe.top_k=4"});
  const LoadedScenario loaded = read_scenario(scenario, {});
  const Reading& reading = loaded.reading;
  const Model& model = loaded.scenario.main().job.model();
  EXPECT_EQ(std::tuple(model.layers, model.moe->experts, model.moe->top_k, model.moe->ffn),
            std::tuple(2, 16, 4, 512));
  EXPECT_THAT(reading.warnings, IsEmpty());
  EXPECT_THAT(reading.notes, ElementsAre(HasSubstr("set model.prediction_layers to 1")));
}

TEST(HuggingFace, ANullIsNotTheDefaultAndDefaultsAreNamed) {
  EXPECT_EQ(small("mistral")["sliding_window.tokens"], "4096");
  EXPECT_EQ(small("mistral, sliding_window: null")["sliding_window"], "(none)");
  EXPECT_THAT(small("qwen3, num_key_value_heads: 2").reading.notes,
              Contains(HasSubstr("as in qwen3: head_dim 128, intermediate_size 22016.")));
}

TEST(HuggingFace, ANestedDecoderTakesOnlyTheTyingFromOutside) {
  const ConfigCase read(
      "model_type: llava, hidden_size: 64, tie_word_embeddings: true, vision_config: {depth: 2}, "
      "text_config: {model_type: mistral}");
  EXPECT_EQ(std::tuple(read["hidden"], read["kv_heads"], read["tied_embeddings"]),
            std::tuple("4096", "8", "true"));
  EXPECT_THAT(read.warnings(), HasSubstr("not modelled: the vision encoder, as"));
}

TEST(HuggingFace, LayersKeepTheirOrder) {
  const ConfigCase regular = small("gemma3_text, sliding_window_pattern: 4");
  EXPECT_EQ(std::tuple(regular["sliding_window.full_every"], regular["pattern"]), std::tuple("4", "(none)"));
  EXPECT_EQ(small("cwm")["pattern"], "attention+mlp window+mlp window+mlp window+mlp");
  EXPECT_EQ(small("llama4_text, interleave_moe_layer_step: 2, attention_chunk_size: null")["pattern"],
            "attention+mlp attention+experts");
  EXPECT_EQ(small("falcon_h1")["pattern"], "state_space+attention+mlp");
  EXPECT_EQ(small("new_moe, intermediate_size: 64, num_experts: 4, moe_k: 1, "
                  "moe_layer_freq: [0, 0, 1, 1, 1, 1]")["moe.dense_layers"],
            "2");
}

TEST(HuggingFace, ACountThatCannotBeVouchedForSaysSo) {
  for (const auto& [keys, cause] : {
           std::pair{"new_family, intermediate_size: 64", "model_type \"new_family\" is not known"},
           {"llama, num_local_experts: 8", "num_local_experts is not understood"},
           {"llama, layer_types: [full_attention, hyena]", "layer_types is not understood"},
           {"qwen3", "its default of 32 does not divide the heads"},
           {"laguna, num_attention_heads_per_layer: [8, 16, 8, 8, 8, 8]", "heads differs between layers"},
       })
    EXPECT_THAT(small(keys).warnings(), testing::AllOf(is_in_doubt, HasSubstr(cause)));
}

TEST(HuggingFace, AnUnknownFamilyNamesItsUnreadKeysAndIsRefusedIfTheyMayHoldWeights) {
  const std::string usual =
      "new_family, intermediate_size: 64, rope_theta: 1e6, bos_token_id: 7, block_size: 2048, latent_dim: 0";
  EXPECT_THAT(small(usual).warnings(), testing::Not(HasSubstr("not understood")));
  EXPECT_THAT(small(usual + ", use_gate: true").warnings(), HasSubstr("use_gate is not understood"));
  EXPECT_THAT(
      refusal([&] { small(usual + ", moe_hidden_size: 256, table_num_embeddings: [8000]"); }),
      testing::AllOf(HasSubstr("moe_hidden_size, table_num_embeddings."), HasSubstr("other_weights")));
}

TEST(HuggingFace, WarnsOnlyOfWhatHasAnEffect) {
  EXPECT_EQ(small("glm4_moe, n_group: 1, topk_group: 1").warnings(), "");
  EXPECT_EQ(small("glm4_moe, n_group: 8, topk_group: 4").warnings(), "");
  EXPECT_EQ(small("gemma4_text, hidden_size_per_layer_input: 0").warnings(), "");
  EXPECT_THAT(small("gemma4_text").warnings(), HasSubstr("time of per-layer embeddings"));
}

TEST(HuggingFace, RefusalsNameTheKey) {
  for (const auto& [keys, message] : {
           std::pair{"new_family", "test.yaml:1: has no intermediate_size"},
           {"new_family, block_configs: [{}]", "Not understood: block_configs."},
           {"llama,\nintermediate_size: wide", "test.yaml:2: intermediate_size: \"wide\" is not a number"},
           {"llama, head_dim: [64]", "head_dim: this takes one number"},
           {"t5, is_encoder_decoder: true", "only decoders are modelled"},
       })
    EXPECT_THAT(refusal([keys = keys] { small(keys); }), HasSubstr(message));
  EXPECT_THAT(refusal([] { ConfigCase("model_type: llama, num_hidden_layers: 1e9"); }), HasSubstr("limit"));
}

TEST(HuggingFace, FormulasReadAsInPython) {
  const Tree config = yaml("{list: [4, 5], word: abc, map: {'07': 9}}");
  for (const auto& [text, result] : {std::pair{"1 + 2 * 3 - -1", 8},
                                     {"7 // 2 + 7 % 4 + 1 / 2 * 2", 7},
                                     {"absent or 0 or 3", 3},
                                     {"1 if 2 <= 1 else 2 if not 3 in list else 3", 2},
                                     {"5 if absent", 0},
                                     {"list[1] + list[2] + map[7] + len(word)", 17},
                                     {"word[1] == 'b' and word in 'x abc'", 1}}) {
    const auto names = [&](std::string_view name) { return hugging_face::Value::of(config.find(name)); };
    EXPECT_EQ(hugging_face::parse_formula(text)(names).amount, result) << text;
  }
}

}  // namespace
}  // namespace trainsim
