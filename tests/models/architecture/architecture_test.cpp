#include "tests/support.hpp"

namespace trainsim {
namespace {

/// One layer of width 8 and no vocabulary to speak of, so that a count by hand is short.
Model tiny(const std::string& keys, int layers = 1) {
  return deployed(small_job, {"model=null", "model={hidden: 8, vocab: 1, " + keys + "}",
                              "model.layers=" + std::to_string(layers), "parallelism.tensor=1"})
      .job.model();
}
/// Less the two tables, the last norm and each sublayer's own.
double weights_of(const std::string& keys, int sublayers = 1) {
  return total_parameters(tiny(keys)) - 8 * (3 + sublayers);
}

TEST(Sublayers, HaveTheWeightsOfACountByHand) {
  const std::string attention = "pattern: [attention], heads: 2, kv_heads: 1";
  EXPECT_EQ(weights_of(attention), 8 * (8 + 4 + 4) + 8 * 8);
  EXPECT_EQ(weights_of(attention + ", gated_attention: true, value_dim: 2"), 8 * (8 + 4 + 2) + 8 * 4 + 4 * 8);
  EXPECT_EQ(
      weights_of(
          "pattern: [window], heads: 2, sliding_window: {tokens: 4, heads: 4, kv_heads: 2, head_dim: 3}"),
      8 * (12 + 6 + 6) + 12 * 8);
  EXPECT_EQ(weights_of("pattern: [attention], heads: 2, latent_attention: {q_rank: 3, kv_rank: 2, rope_dim: "
                       "1, nope_dim: 4, value_dim: 5}"),
            8 * (3 + 2 + 1) + (3 + 2) + 3 * 2 * 5 + 2 * 2 * (4 + 5) + 2 * 5 * 8);
  EXPECT_EQ(weights_of("pattern: [mlp], ffn: 5"), 3 * 8 * 5);
  EXPECT_EQ(weights_of("pattern: [experts], moe: {experts: 4, top_k: 1, ffn: 5, shared_ffn: 6, latent: 2}"),
            8 * 4 + 3 * 8 * 6 + 2 * 8 * 2 + 4 * 3 * 2 * 5);
  EXPECT_EQ(
      weights_of("pattern: [linear_attention], linear_attention: {key_heads: 1, value_heads: 2, key_dim: 3}"),
      8 * (12 + 4) + 4 * 12 + 8 * 6 + 6 * 8);
  EXPECT_EQ(weights_of("pattern: [state_space], state_space: {state: 3, heads: 2}"),
            8 * (32 + 6 + 2) + 5 * 22 + 16 + 6 + 16 * 8);
}

TEST(Sublayers, MakeThePublishedMambas) {
  const auto mamba = [](const std::string& keys) {
    return total_parameters(
        deployed(
            small_job,
            {"model=null",
             "model={layers: 24, hidden: 768, tied_embeddings: true, pattern: [state_space], " + keys + "}"})
            .job.model());
  };
  EXPECT_EQ(mamba("vocab: 50280, state_space: {state: 16, step_rank: 48}"), 129'135'360);
  EXPECT_EQ(mamba("vocab: 50288, state_space: {state: 128}"), 128'989'632);
}

TEST(Sublayers, ComeInAnyOrder) {
  const Model model =
      tiny("heads: 2, ffn: 4, moe: {experts: 2, top_k: 1}, pattern: [mlp+attention, Experts]", 5);
  EXPECT_THAT(model.layer_at(3), testing::ElementsAre(Sublayer::experts));
  EXPECT_THAT(model.layer_at(4), testing::ElementsAre(Sublayer::mlp, Sublayer::attention));
  EXPECT_THAT(refusal([] { tiny("pattern: [state_space]"); }), HasSubstr("model.state_space: is missing"));
  EXPECT_THAT(refusal([] { tiny("pattern: [atention]"); }), HasSubstr("Did you mean attention?"));
}

TEST(Sublayers, ARecurrenceCostsTheSameAtAnyLength) {
  const Model model = tiny("pattern: [state_space], state_space: {state: 4}");
  EXPECT_GT(flops_per_token(model, 128, 0).causal_attention, Flops());
  EXPECT_EQ(flops_per_token(model, 128, 0).causal_attention,
            flops_per_token(model, 1 << 20, 0).causal_attention);
}

TEST(Prediction, AddsALayerAndUsesTheOutputMatrixAgain) {
  const auto deepseek = [](int more) {
    return deployed(small_job, {"model=deepseek-v3", fmt::format("model.prediction_layers={}", more)})
        .job.model();
  };
  // The published module has 11.5B weights of its own, besides the embedding and the output matrix.
  EXPECT_THAT(total_parameters(deepseek(1)) - total_parameters(deepseek(0)), within(0.01, 11.6e9));
  const double multiplied = active_parameters(deepseek(1)) - active_parameters(deepseek(0)) + 7168.0 * 129280;
  EXPECT_THAT(
      (flops_per_token(deepseek(1), 1, 0).matrices - flops_per_token(deepseek(0), 1, 0).matrices).value(),
      within(0.001, 6 * multiplied));
}

}  // namespace

}  // namespace trainsim
