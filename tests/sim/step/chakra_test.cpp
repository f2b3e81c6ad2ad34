#include "sim/formats/chakra/chakra.hpp"

#include "models/limits.hpp"
#include "sim/step/step.hpp"
#include "tests/studies.hpp"

namespace trainsim {
namespace {

using Nodes = std::vector<GraphNode>;
using NodeKind = GraphNode::Kind;

Json replayed(const std::string& prefix, const Sets& changes = {}) {
  return run_of(fmt::format("{{platform: {{gpu: h100-sxm, nodes: 4}}, model: {{chakra: '{}'}}, failures: "
                            "none, simulation: {{replicas: 1}}}}",
                            prefix),
                changes);
}

/// Nodes are numbered in order.
Json replayed_ranks(std::vector<Nodes> ranks, const std::string& groups = "{}") {
  const Scratch scratch;
  scratch.write("t.json", groups);
  for (int rank = 0; rank < std::ssize(ranks); ++rank) {
    for (std::size_t index = 0; index < ranks[rank].size(); ++index) ranks[rank][index].id = index;
    if (!ranks[rank].empty()) scratch.write(fmt::format("t.{}.et", rank), as_chakra(ranks[rank], rank, {}));
  }
  return replayed(scratch / "t");
}

GraphNode sum_in(int group, std::initializer_list<int> after = {}) {
  return {.kind = NodeKind::collective,
          .collective = {Op::all_reduce, Bytes(1e6)},
          .others = group,
          .after = after};
}

TEST(Chakra, AnExportedStepReplaysToTheSameTime) {
  for_all(12, [] {
    const int pipeline = any_among({1, 2, 4});
    const bool has_experts = any_among({false, true});
    const Deployment deployment = deployed(
        small_job,
        {has_experts ? "model={base: qwen3-30b-a3b, layers: 8}"
                     : "model={base: llama3-8b, layers: 8, tied_embeddings: true}",
         "training.global_batch=32", "training.software=" + any_word({"megatron-2022", "megatron-2026"}),
         fmt::format(
             "parallelism={{tensor: {}, context: {}, pipeline: {}, expert: {}, sharding: {}, schedule: {}}}",
             any_among({1, 2}), any_among({1, 2}), pipeline, has_experts ? 8 : 1,
             any_word({"none", "zero1", "zero3"}), any_word({"1f1b", "gpipe", "zero-bubble"}))});
    const Scratch scratch;
    write_chakra(record_step(deployment), scratch / "t");
    const Seconds simulated = engine::in_worker([&] { return simulate_step(deployment).time; });
    RC_ASSERT(std::abs(at(replayed(scratch / "t"), "step.time_s") / simulated.value() - 1) < 0.05);
  });
}

TEST(Chakra, AJobAcrossSitesReplaysWithTheSameCut) {
  const std::string platform =
      "platform={gpu: h100-sxm, nodes: 4, sites: {count: 2, distance: 500km, bandwidth: 100Gbps}}";
  for (const std::string cut : {"data", "pipeline"}) {
    const Deployment deployment =
        deployed(small_job, {platform, "model={base: llama3-8b, layers: 8}",
                             "parallelism={tensor: 4, pipeline: 2, across_sites: " + cut + "}"});
    const Scratch scratch;
    write_chakra(record_step(deployment), scratch / "t");
    const Seconds simulated = engine::in_worker([&] { return simulate_step(deployment).time; });
    EXPECT_THAT(at(replayed(scratch / "t", {platform}), "step.time_s"), within(0.05, simulated.value()))
        << cut;
    // ASTRA-sim stalls on a group of that name.
    EXPECT_THAT(read_text(scratch / "t.json", limits::yaml_bytes),
                testing::AllOf(HasSubstr("30, 31]"), testing::Not(HasSubstr("\"0\""))));
  }
}

TEST(Chakra, TheHostAndTheGpuEachRunOneNodeAtATime) {
  const GraphNode kernel{.kind = NodeKind::on_gpu, .duration = Seconds(1)};
  const Json result =
      replayed_ranks({{kernel, kernel, {.kind = NodeKind::on_host, .duration = Seconds(1.5)}}});
  EXPECT_DOUBLE_EQ(at(result, "step.time_s"), 2);
  EXPECT_TRUE(result["step"]["mfu"].is_null());
}

TEST(Chakra, WhatCannotRunIsAnErrorThatNamesTheNode) {
  const auto error_of = [](const std::vector<Nodes>& ranks, const std::string& groups = "{}") {
    return refusal([&] { replayed_ranks(ranks, groups); });
  };
  const Nodes one{sum_in(0)};
  EXPECT_THAT(error_of({one, {}, one}), HasSubstr("rank 1 is missing"));
  EXPECT_THAT(error_of({{sum_in(0), sum_in(0)}, one}),
              HasSubstr("t.0.et: node 1: this all_reduce is unmatched"));
  EXPECT_THAT(error_of({{sum_in(0, {1}), sum_in(0, {0})}}), HasSubstr("in a cycle"));
  EXPECT_THAT(error_of({{sum_in(7)}}), HasSubstr("node 0: the process group \"7\""));
  EXPECT_THAT(error_of({{{.kind = NodeKind::send, .others = 1}}, {{.kind = NodeKind::on_gpu}}}),
              HasSubstr("node 0: this send is unmatched"));
  EXPECT_THAT(error_of({{sum_in(0), sum_in(1, {0})}, {sum_in(1), sum_in(0, {0})}}, R"({"1": [0, 1]})"),
              HasSubstr("node 0: waits for other ranks"));
}

TEST(Chakra, ALoneCollectiveTakesWhatItDoesOnItsOwn) {
  const Seconds alone =
      collective_study(platform_of("{gpu: h100-sxm, nodes: 1}"), {}, {Op::all_reduce, 1, 4}, {Bytes(1e6)})
          .rows[0]
          .time;
  EXPECT_THAT(at(replayed_ranks(std::vector<Nodes>(4, {sum_in(0)})), "step.time_s"),
              within(1e-3, alone.value()));
}

}  // namespace
}  // namespace trainsim
