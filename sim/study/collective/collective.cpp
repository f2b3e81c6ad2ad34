#include "sim/study/collective/collective.hpp"

#include "sim/text/text.hpp"

namespace trainsim {
namespace {

/// Below this, a healthy node's sendrecv is up to four times slower than the model.
constexpr Bytes smallest_judged_sendrecv = 256 * mebibyte;
/// Start-up varies with NCCL's version and settings, and may take this many times what is expected.
constexpr double latency_allowance = 6;

Group pick_gpus(const Platform& platform, int nodes, int per_node, const BenchmarkSetup& setup,
                const std::string& asker) {
  const Fabric& fabric = platform.fabric;
  if (nodes > fabric.node_count() || per_node > fabric.gpus_per_node())
    throw InputError(
        "{}: asks for {} nodes of {} GPUs, but the platform has {} of {}. Use fewer, or a larger platform.",
        asker, nodes, per_node, fabric.node_count(), fabric.gpus_per_node());
  Group gpus;
  std::vector<int> taken(fabric.node_count());
  int nodes_used = 0;
  for (const int gpu : place_ranks(fabric, {fabric.gpu_count(), setup.placement, setup.seed})) {
    int& here = taken[fabric.gpus[gpu].node];
    if (here == per_node || (here == 0 && nodes_used == nodes)) continue;
    nodes_used += here++ == 0 ? 1 : 0;
    gpus.push_back(gpu);
  }
  if (gpus.size() < 2)
    throw InputError("{}: a collective needs two GPUs or more. Use more nodes, or more GPUs on each.", asker);
  return gpus;
}

}  // namespace

std::vector<CollectiveRow> PlacedTest::expected_on(const Platform& platform) const {
  std::vector<Collective> collectives;
  for (const NcclTest::Row& row : rows) collectives.push_back({op, row.size});
  std::vector<CollectiveRow> expected;
  for (const CollectiveTiming& timing :
       engine::in_worker([&] { return simulate_collectives(platform, gpus, collectives, options); }))
    expected.push_back({timing, op, static_cast<int>(gpus.size()), nodes, rows[expected.size()].size});
  return expected;
}

CollectiveResult collective_study(const Platform& platform, const Remarks& remarks,
                                  const BenchmarkSetup& setup, const std::vector<Bytes>& sizes) {
  const int nodes = setup.nodes.value_or(platform.fabric.node_count());
  const int per_node = setup.gpus_per_node.value_or(platform.fabric.gpus_per_node());
  PlacedTest test{*setup.op,
                  nodes,
                  pick_gpus(platform, nodes, per_node, setup, "--nodes and --gpus-per-node"),
                  {},
                  {.seed = setup.seed, .forced = setup.algorithm}};
  for (const Bytes size : sizes) test.rows.push_back({size, Seconds()});
  CollectiveResult result{remarks, platform.gpu.name, test.expected_on(platform)};
  if (const int sites = GroupLayout(platform.fabric, test.gpus).shape.sites; sites > 1)
    result.notes.push_back(fmt::format("These GPUs are at {} sites.", sites));
  return result;
}

std::vector<PlacedTest> place_tests(const NcclLog& log, const Platform& platform, const BenchmarkSetup& setup,
                                    Remarks& remarks) {
  std::vector<std::string>& notes = remarks.notes;
  const std::string& file = log.file;
  std::vector<PlacedTest> placed;
  for (const NcclTest& test : log.tests) {
    const std::string place = fmt::format("{}:{}", file, test.line);
    const bool may_be_asked = setup.op && (test.ops.empty() || std::ranges::count(test.ops, *setup.op) > 0);
    if (setup.op && !may_be_asked) continue;
    if (!setup.op && test.ops.size() != 1) {
      std::vector<std::string_view> names;
      for (const Op each : test.ops) names.push_back(name_of(each));
      throw InputError(
          "{}: the log does not name its collective{}{}. Give it with --op, or put it in the file's name.",
          place, names.empty() ? "" : ", which may be ", fmt::join(names, " or "));
    }
    const Op op = setup.op ? *setup.op : test.ops.front();
    if (!test.is_named && !setup.op)
      notes.push_back(fmt::format("{}: the log does not name its collective; its bandwidths are those of {}.",
                                  place, name_of(op)));
    std::string failure = test.failure;
    if (setup.nodes && test.nodes > 0 && *setup.nodes > test.nodes && failure.empty())
      failure = fmt::format("it spanned {}, and not {}", counted(test.nodes, "node"), *setup.nodes);
    if (!test.has_footer && failure.empty())
      notes.push_back(
          fmt::format("{}: the log ends before nccl-tests' summary, so only its rows are judged.", place));

    const int usual = setup.gpus_per_node.value_or(platform.fabric.gpus_per_node());
    const int nodes = (failure.empty() ? setup.nodes : std::nullopt)
                          .value_or(test.nodes > 0   ? test.nodes
                                    : test.ranks > 0 ? ceil_div(test.ranks, usual)
                                                     : platform.fabric.node_count());
    const int per_node = setup.gpus_per_node.value_or(test.ranks > 0 ? ceil_div(test.ranks, nodes) : usual);
    if (test.nodes == 0 && !setup.nodes)
      notes.push_back(
          fmt::format("{}: the log does not list all of its devices; assumed {} nodes of {} GPUs.", place,
                      nodes, per_node));
    if (test.groups > 1)
      notes.push_back(
          fmt::format("{}: {} groups ran side by side; assumed that they share no link, and simulated one.",
                      place, test.groups));
    if (platform.gpu.is_built_in && !test.gpu.empty() && !platform.gpu.name.starts_with(test.gpu))
      remarks.warn(Concern::doubtful_input, "platform.gpu",
                   "{} is from {} GPUs, but the platform has {}. Check that it describes this cluster.", file,
                   printable(test.gpu), platform.gpu.name);
    placed.push_back(
        {op,
         nodes,
         pick_gpus(platform, nodes, per_node, setup, place),
         test.rows,
         {.seed = setup.seed, .forced = setup.algorithm},
         failure.empty() ? "" : fmt::format("{}: the test does not count: {}.", place, failure)});
  }
  if (placed.empty())
    throw InputError("{}: has no {} test. Leave --op out to take all that it has.", file, name_of(*setup.op));
  return placed;
}

CheckResult check_study(const Platform& platform, const Remarks& remarks, const BenchmarkSetup& setup,
                        const NcclLog& log, double tolerance) {
  CheckResult result{remarks, tolerance};
  for (PlacedTest& test : place_tests(log, platform, setup, result)) {
    if (!test.failure.empty()) result.failures.push_back(test.failure);
    test.rows.push_back({Bytes(1), Seconds()});
    const std::vector<CollectiveRow> expected = test.expected_on(platform);
    for (std::size_t index = 0; index + 1 < test.rows.size(); ++index) {
      const NcclTest::Row& row = test.rows[index];
      const Seconds allowed =
          expected[index].time * (1 + tolerance) + expected.back().time * latency_allowance;
      const bool is_judged =
          row.size >= (test.op == Op::sendrecv ? smallest_judged_sendrecv : smallest_judged);
      result.rows.push_back({expected[index], row.time, allowed,
                             is_judged ? std::optional(row.time <= allowed) : std::nullopt});
      if (is_judged && row.time > allowed && test.op == Op::sendrecv && test.nodes > 1)
        result.warn(Concern::not_modelled, "",
                    "NCCL gives a sendrecv peer fewer channels as a job grows, and its versions differ. "
                    "Raise NCCL_NCHANNELS_PER_NET_PEER before you blame the fabric.");
      if (is_judged && row.time * 1.5 < expected[index].time)
        result.warn(Concern::doubtful_input, "platform",
                    "some sizes are far faster than this platform allows. Check that it describes the "
                    "cluster that made the log.");
    }
  }
  if (result.passes() && result.count(true) == 0)
    throw InputError(log.file +
                     ": has no message of 16 MiB or more, so it says nothing of the fabric. Run the test up "
                     "to 1 GiB (-e 1G).");
  return result;
}

}  // namespace trainsim
