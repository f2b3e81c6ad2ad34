#include "sim/study/collective.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/input_error.hpp"
#include "sim/engine/worker.hpp"
#include "sim/formats/files.hpp"
#include "sim/formats/limits.hpp"
#include "sim/formats/reuse.hpp"

namespace trainsim {
namespace {

/// Below this, a healthy node's sendrecv is up to four times slower than the model.
constexpr Bytes smallest_judged_sendrecv = 256 * mebibyte;
/// Start-up varies with NCCL's version and settings, and may take this many times what is expected.
constexpr double latency_allowance = 6;

Group pick_gpus(const Platform& platform, int nodes, int per_node, const BenchmarkSetup& setup,
                const std::string& asker) {
  const Fabric& fabric = platform.fabric;
  if (nodes > fabric.node_count() || per_node > fabric.gpus_per_node()) {
    throw InputError(fmt::format(
        "{}: asks for {} nodes of {} GPUs, but the platform has {} of {}. Use fewer, or a larger platform.",
        asker, nodes, per_node, fabric.node_count(), fabric.gpus_per_node()));
  }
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
    throw InputError(
        fmt::format("{}: a collective needs two GPUs or more. Use more nodes, or more GPUs on each.", asker));
  return gpus;
}

std::vector<CollectiveTiming> time_collectives(const Platform& platform, const Group& gpus, Op op,
                                               const std::vector<Bytes>& sizes,
                                               const Network::Options& options) {
  std::vector<Collective> collectives;
  collectives.reserve(sizes.size());
  for (const Bytes size : sizes) collectives.push_back({op, size});
  return engine::in_worker([&] { return simulate_collectives(platform, gpus, collectives, options); });
}

Json row_json(Op op, std::size_t ranks, Bytes size, const CollectiveTiming& timing) {
  const double rate = (size / timing.time).value();
  return {{"bytes", std::llround(size.value())},
          {"time_s", timing.time.value()},
          {"algbw_bytes_per_s", rate},
          {"busbw_bytes_per_s", rate * bus_factor(op, static_cast<int>(ranks))},
          {"algorithm", timing.algorithm},
          {"protocol", timing.protocol}};
}

}  // namespace

Json collective_study(const Platform& platform, const Reading& reading, const BenchmarkSetup& setup,
                      const std::vector<Bytes>& sizes) {
  const int nodes = setup.nodes.value_or(platform.fabric.node_count());
  const Group gpus = pick_gpus(platform, nodes, setup.gpus_per_node.value_or(platform.fabric.gpus_per_node()),
                               setup, "--nodes and --gpus-per-node");
  const std::vector<CollectiveTiming> timings =
      time_collectives(platform, gpus, *setup.op, sizes, {.seed = setup.seed, .forced = setup.algorithm});
  Json result = new_result(reading.warnings);
  result.update(
      {{"op", name_of(*setup.op)}, {"gpu", platform.gpu.name}, {"ranks", gpus.size()}, {"nodes", nodes}});
  for (std::size_t index = 0; index < sizes.size(); ++index)
    result["results"].push_back(row_json(*setup.op, gpus.size(), sizes[index], timings[index]));
  return result;
}

std::vector<CollectiveTiming> MeasuredTest::expected_on(const Platform& platform) const {
  std::vector<Bytes> sizes;
  std::ranges::transform(rows, std::back_inserter(sizes), &NcclTest::Row::size);
  return time_collectives(platform, gpus, op, sizes, options);
}

std::vector<MeasuredTest> load_nccl_log(const std::filesystem::path& log, const Platform& platform,
                                        const BenchmarkSetup& setup, Reading& reading) {
  std::vector<std::string>& notes = reading.notes;
  const std::string file = printable(log.string());
  const std::vector<NcclTest> tests = read_nccl_tests(read_text(log, limits::log_bytes), file);
  std::vector<MeasuredTest> placed;
  for (const NcclTest& test : tests) {
    const std::string place = fmt::format("{}:{}", file, test.line);
    if (setup.op && test.op && !test.op_is_guessed && setup.op != test.op) continue;
    if (!setup.op && !test.op)
      throw InputError(
          place + ": the log does not name its collective. Give it with --op, or put it in the file's name.");
    const Op op = setup.op ? *setup.op : *test.op;
    if (test.op_is_guessed && !setup.op)
      notes.push_back(fmt::format("{}: the log does not name its collective; its bandwidths suggest {}.",
                                  place, name_of(op)));
    const int usual = setup.gpus_per_node.value_or(platform.fabric.gpus_per_node());
    const int nodes = setup.nodes.value_or(test.nodes > 0   ? test.nodes
                                           : test.ranks > 0 ? ceil_div(test.ranks, usual)
                                                            : platform.fabric.node_count());
    const int per_node = setup.gpus_per_node.value_or(test.ranks > 0 ? ceil_div(test.ranks, nodes) : usual);
    if (test.nodes == 0 && !setup.nodes)
      notes.push_back(
          fmt::format("{}: the log lists no devices; assumed {} nodes of {} GPUs.", place, nodes, per_node));
    if (test.groups > 1)
      notes.push_back(
          fmt::format("{}: {} groups ran side by side; assumed that they share no link, and simulated one.",
                      place, test.groups));
    if (is_preset_name(Presets::gpus, platform.gpu.name) && !test.gpu.empty() &&
        !platform.gpu.name.starts_with(test.gpu))
      reading.warnings.push_back(
          fmt::format("{} is from {} GPUs, but the platform has {}. Check that it describes this cluster.",
                      file, printable(test.gpu), platform.gpu.name));
    placed.push_back(
        {op,
         nodes,
         pick_gpus(platform, nodes, per_node, setup, place),
         test.rows,
         {.seed = setup.seed, .forced = setup.algorithm},
         test.failure.empty() ? "" : fmt::format("{}: nccl-tests itself failed: {}.", place, test.failure)});
  }
  if (placed.empty())
    throw InputError(
        fmt::format("{}: has no {} test. Leave --op out to take all that it has.", file, name_of(*setup.op)));
  return placed;
}

Json check_study(const Platform& platform, Reading reading, const BenchmarkSetup& setup,
                 const std::filesystem::path& log, double tolerance) {
  Json rows = Json::array();
  int judged = 0;
  int failed = 0;
  bool is_much_faster = false;
  std::vector<std::string> failures;
  for (MeasuredTest& test : load_nccl_log(log, platform, setup, reading)) {
    if (!test.failure.empty()) failures.push_back(test.failure);
    test.rows.push_back({Bytes(1), Seconds()});
    const std::vector<CollectiveTiming> expected = test.expected_on(platform);
    for (std::size_t index = 0; index + 1 < test.rows.size(); ++index) {
      const NcclTest::Row& row = test.rows[index];
      const Seconds allowed =
          expected[index].time * (1 + tolerance) + expected.back().time * latency_allowance;
      const bool is_judged =
          row.size >= (test.op == Op::sendrecv ? smallest_judged_sendrecv : smallest_judged);
      judged += is_judged ? 1 : 0;
      failed += is_judged && row.time > allowed ? 1 : 0;
      is_much_faster = is_much_faster || (is_judged && row.time * 1.5 < expected[index].time);
      Json json = row_json(test.op, test.gpus.size(), row.size, expected[index]);
      json.update({{"op", name_of(test.op)},
                   {"ranks", test.gpus.size()},
                   {"nodes", test.nodes},
                   {"measured_time_s", row.time.value()},
                   {"allowed_time_s", allowed.value()},
                   {"pass", is_judged ? Json(row.time <= allowed) : Json()}});
      rows.push_back(json);
    }
  }
  if (judged == 0 && failures.empty())
    throw InputError(
        fmt::format("{}: has no message of 16 MiB or more, so it says nothing of the fabric. Run the test up "
                    "to 1 GiB (-e 1G).",
                    log.string()));
  Json result = new_result(reading.warnings);
  if (is_much_faster)
    add_warning(result,
                "some sizes are far faster than this platform allows. Check that it describes the cluster "
                "that made the log.");
  result.update({{"notes", reading.notes},
                 {"pass", failed == 0 && failures.empty()},
                 {"failures", failures},
                 {"judged", judged},
                 {"slow", failed},
                 {"tolerance", tolerance},
                 {"results", rows}});
  return result;
}

}  // namespace trainsim
