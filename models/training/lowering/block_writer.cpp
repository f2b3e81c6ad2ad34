#include "models/training/lowering/block_writer.hpp"

#include <boost/range/adaptor/reversed.hpp>

namespace trainsim {
namespace {

// The call itself, and the events that tie its stream to the compute stream.
constexpr double launches_per_collective = 2;
// Copying a graph's inputs into place, and replaying it.
constexpr double launches_per_graph = 4;
// The hooks that swap a block's sharded weights for whole ones, and its gradients back.
constexpr double launches_to_gather = 14;
constexpr double launches_to_scatter = 20;

// A copy takes no multiprocessors, only about this share of the memory's bandwidth.
constexpr double copy_slowdown = 0.02;

Seconds busy_in(const Script& script) {
  Seconds busy;
  for (const Script::Line& line : script.lines) {
    if (const auto* launch = std::get_if<Launch>(&line)) busy += launch->time;
  }
  return busy;
}

/// With all of its transfers.
Script part_of(Script script, double share) {
  for (Script::Line& line : script.lines) {
    if (auto* launch = std::get_if<Launch>(&line))
      *launch = {launch->time * share, launch->count * share, launch->extra_host * share};
  }
  return script;
}

Script redone(Script script) {
  for (Script::Line& line : script.lines) {
    if (auto* launch = std::get_if<Launch>(&line)) launch->is_redone = true;
  }
  return script;
}

}  // namespace

BlockWriter::BlockWriter(const Model& model, const Execution& execution, const Gpu& gpu, int gpus_per_domain,
                         std::vector<Transfer>& transfers)
    : model_(model),
      training_(execution.training),
      software_(execution.training.software),
      layout_(execution.layout),
      gpu_(gpu),
      gpus_per_domain_(gpus_per_domain),
      transfers_(transfers),
      frozen_(training_.lora_rank > 0) {}

void BlockWriter::count_tokens(double rows) {
  tokens_ = rows * training_.micro_batch * training_.sequence_length / layout_.context;
  own_tokens_ = software_.sequence_parallel ? tokens_ / layout_.tensor : tokens_;
}

Launch BlockWriter::streaming(Bytes traffic, double kernels) const {
  return {gpu_.kernel_latency * kernels + streaming_time(gpu_, traffic * software_.memory_passes), kernels};
}

/// Runs `beside` while the transfer is in flight.
Script BlockWriter::exchange(const Transfer& transfer, const Script& beside, double hidden_share) {
  if (transfer.role && spacing_of(layout_, *transfer.role).size == 1) return beside;
  const auto index = static_cast<int>(std::ranges::find(transfers_, transfer) - transfers_.begin());
  if (index == std::ssize(transfers_)) transfers_.push_back(transfer);
  Script script{{Launch{.count = launches_per_collective * transfer.count}, Start{index}}};
  script.add(beside);
  const double slowdown = transfer.role ? software_.overlap_slowdown : copy_slowdown;
  script.add(Wait{.transfer = index, .interference = 1 - hidden_share * (1 - slowdown)});
  return script;
}

void BlockWriter::hold(double weights, bool of_experts, bool is_trained) {
  (of_experts ? block_.held.expert : block_.held.dense) += weights;
  if (is_trained) (of_experts ? block_.trained.expert : block_.trained.dense) += weights;
}

Lowered BlockWriter::lower(const Pointwise& pointwise, const Operation& operation) {
  const bool of_experts = operation.region == Region::experts;
  const auto elements = [&](bool at_the_peak) {
    if (of_experts) return pointwise.width * expert_rows(at_the_peak) / layout_.expert_tensor;
    return pointwise.width * (pointwise.is_split ? tokens_ / layout_.tensor : own_tokens_);
  };
  hold(pointwise.weights / (pointwise.is_split ? layout_.tensor : 1), false, !frozen_);
  const bool is_fused = software_.fuses() || (software_.fused_norm && pointwise.unfused.is_norm);
  const Pointwise::Unfused unfused = is_fused ? Pointwise::Unfused() : pointwise.unfused;
  const Bytes tensor = half_float * elements(true) * unfused.traffic;
  Lowered lowered;
  if (!of_experts || software_.expert_gemm != ExpertGemm::fused) {
    lowered.forward.add(streaming(tensor * pointwise.forward, unfused.kernels));
    // Autograd runs about two operators for each, and a fused kernel has a second for its weights.
    lowered.backward.add(streaming(tensor * pointwise.backward,
                                   unfused.kernels * (unfused.kernels > 1 || pointwise.weights > 0 ? 2 : 1)));
  }
  // Fine-tuning recipes keep even an activation's input in FP8, to fit a whole model on few GPUs.
  const bool is_narrow = frozen_ && operation.module == Module::activation;
  lowered.needs =
      (is_narrow ? element_size(training_.precision) : half_float) * pointwise.kept * elements(false);
  // Stacks from before fused attention also keep a dropout mask for each sublayer.
  if (operation.module == Module::norm && software_.attention_kernel == AttentionKernel::unfused)
    lowered.needs += Bytes(elements(false));
  lowered.yields =
      (half_float * unfused.kept + (pointwise.feeds_matrix ? kept_input() : Bytes())) * elements(false);
  return lowered;
}

/// The host replays a graph in place of launching its kernels, and cannot wait inside one.
void BlockWriter::capture(Script& script, bool begins_graph) const {
  std::erase_if(script.lines,
                [](const Script::Line& line) { return std::holds_alternative<HostWait>(line); });
  for (Script::Line& line : script.lines) {
    if (auto* launch = std::get_if<Launch>(&line))
      std::tie(launch->count, launch->extra_host) = std::pair(0, Seconds());
  }
  if (begins_graph && !software_.captures_step())
    script.lines.insert(script.lines.begin(), Launch{.count = launches_per_graph});
}

/// zero3 copies weights out of the collective's buffer and gradients into it, and adds those to the shard's.
void BlockWriter::add_shard_copies(Script& forward, Script& backward) const {
  const Bytes gradient = software_.gradient_size();
  const double hooks = software_.captures_step() ? 0 : 1;
  const Bytes cast = Bytes(software_.fp32_shards ? 6 : 0) * block_.held.shard(layout_);
  const Launch gather{streaming_time(gpu_, 2 * half_float * block_.held.total() + cast),
                      hooks * launches_to_gather};
  const Bytes scattered =
      (half_float + gradient) * block_.trained.total() + 5 * gradient * block_.trained.shard(layout_);
  forward.lines.insert(forward.lines.begin(), gather);
  backward.lines.insert(backward.lines.begin(), gather);
  backward.add(Launch{.time = streaming_time(gpu_, scattered),
                      .count = hooks * launches_to_scatter,
                      .is_weight_gradient = true});
}

/// Weights arrive from the host while the block before computes. As many activations leave as the link moves
/// during the forward pass.
void BlockWriter::add_offload(Script& forward, Script& backward) {
  Bytes copied;
  if (training_.offload[Offload::weights])
    copied +=
        half_float * (layout_.sharding == Sharding::zero3 ? block_.held.shard(layout_) : block_.held.total());
  if (training_.offload[Offload::activations] && block_.is_layer()) {
    const Bytes moved = std::min(block_.saved, gpu_.host_bandwidth * busy_in(forward));
    block_.saved -= moved;
    block_.offloaded = moved;
    block_.scratch += 2 * moved;
    // The link carries weights one way and activations the other.
    copied = std::max(copied, moved);
  }
  if (copied == Bytes()) return;
  for (Script* script : {&forward, &backward})
    *script = exchange({std::nullopt, {Op::send, copied}}, *script, 1);
}

/// A forward pass and another micro-batch's backward pass take turns on the GPU, each computing while the
/// other's tokens travel. So each hides the pair's traffic in proportion to its kernels.
void BlockWriter::pair_passes(const Script& forward, const Script& backward) {
  std::optional<Transfer> pair;
  Bytes traffic;
  const auto without_dispatch = [&](Script script) {
    std::erase_if(script.lines, [&](const Script::Line& line) {
      const auto* start = std::get_if<Start>(&line);
      const auto* wait = std::get_if<Wait>(&line);
      if (start == nullptr && wait == nullptr) return false;
      const Transfer& transfer = transfers_[start != nullptr ? start->transfer : wait->transfer];
      if (start != nullptr && transfer.role == Role::expert) {
        pair = Transfer{transfer.role, transfer.collective, pair ? pair->count + 1 : 1, transfer.efficiency};
        traffic += transfer.collective.size;
      }
      return transfer.role == Role::expert;
    });
    return script;
  };
  const std::array passes{std::pair(Pass::forward, without_dispatch(forward)),
                          std::pair(Pass::backward, without_dispatch(backward))};
  if (!pair) return;
  for (const auto& [pass, script] : passes) {
    Transfer part = *pair;
    part.count = pair->count / 2;
    part.collective.size = traffic / part.count * (busy_in(script) / (busy_in(forward) + busy_in(backward)));
    Script paired = exchange(part, script, software_.overlap_share * software_.pairing_share);
    paired.lines.erase(paired.lines.begin());  // Its launches are still in `script`.
    block_.paired[pass] = solve(paired, pass);
  }
}

/// Takes the lines of a pass, and joins the kernels that nothing comes between.
Stream BlockWriter::solve(const Script& script, Pass pass) const {
  Stream stream;
  Seconds busy;
  std::vector<Seconds> starts;
  const auto take =
      Overloaded{[&](const Launch& launch) {
                   const Seconds host = software_.launch_overhead * launch.count + launch.extra_host;
                   // The first of several kernels runs while the others are launched.
                   const double each = 1 / std::max(launch.count, 1.0);
                   const Kernels kernels{launch.time, launch.is_redone ? launch.time : Seconds(), host,
                                         std::max(host * each + launch.time, host + launch.time * each)};
                   if (stream.empty() || !std::holds_alternative<Kernels>(stream.back()))
                     stream.emplace_back(Kernels());
                   stream.back() = std::get<Kernels>(stream.back()).then(kernels);
                   busy += launch.time;
                 },
                 [&](const Start& start) {
                   starts.push_back(busy);
                   stream.emplace_back(start);
                 },
                 [&](const Wait& wait) {
                   stream.emplace_back(Wait{wait.transfer, busy - starts.back(), wait.interference});
                   starts.pop_back();
                 },
                 [&](const HostWait& wait) { stream.emplace_back(wait); }};
  for (const Script::Line& line : script.lines) {
    const auto* launch = std::get_if<Launch>(&line);
    const bool is_for_weights = launch != nullptr && launch->is_weight_gradient;
    if (pass <= Pass::backward || is_for_weights == (pass == Pass::weight_gradient)) std::visit(take, line);
  }
  return stream;
}

/// PyTorch's per-op policy keeps the results of attention and of every second matrix, and redoes all else. It
/// does not count a grouped GEMM as a matrix.
double BlockWriter::share_redone_per_op(const Operation& operation, const Lowered& lowered) {
  const auto* linear = std::get_if<Linear>(&operation.work);
  if (std::holds_alternative<Attend>(operation.work)) {
    block_.saved += lowered.result;
    return 0;
  }
  if (linear == nullptr || operation.region == Region::experts) return 1;
  const int before = std::exchange(matrices_seen_, matrices_seen_ + linear->fused_from);
  const int redone = matrices_seen_ / 2 - before / 2;
  const double share = 1.0 * redone / linear->fused_from;
  block_.saved += lowered.result * (1 - share);
  return share;
}

Block BlockWriter::write(Block::Place place, const Operations& operations, bool is_redone) {
  block_.place = place;
  const bool is_per_op = training_.recompute.per_op && block_.is_layer();
  is_redone = is_redone || is_per_op;
  if (place == Block::Place::layer) hold(model_.other_weights / layout_.tensor, false, !frozen_);
  Script forward;
  Script again;
  std::vector<Script> backwards;
  const auto is_captured = [&](std::size_t index) {
    return index < operations.size() && software_.cuda_graphs[operations[index].region];
  };
  for (std::size_t index = 0; index < operations.size(); ++index) {
    const Operation& operation = operations[index];
    count_tokens(operation.rows);
    Lowered lowered = std::visit([&](const auto& work) { return lower(work, operation); }, operation.work);
    if (is_captured(index)) {
      capture(lowered.forward, !is_captured(index - 1));
      capture(lowered.backward, !is_captured(index + 1));
    }
    const Recompute& recompute = training_.recompute;
    const bool repeats = (is_redone && operation.region != Region::ends) || recompute.covers(operation);
    // Inside a larger part that is redone, its inputs are redone too.
    const bool inputs_repeat =
        repeats && (is_redone || (operation.module != Module::norm &&
                                  recompute.covers({operation.work, operation.region})));
    (inputs_repeat ? block_.scratch : block_.saved) += lowered.needs;
    (repeats ? block_.scratch : block_.saved) += lowered.yields;
    block_.scratch += lowered.scratch;
    const double redone_share = !repeats ? 0 : is_per_op ? share_redone_per_op(operation, lowered) : 1;
    if (redone_share > 0) again.add(part_of(lowered.forward, redone_share));
    forward.add(lowered.forward);
    backwards.push_back(std::move(lowered.backward));
  }
  if (is_redone) block_.saved += half_float * own_tokens_ * model_.hidden;
  Script backward = redone(again);
  for (const Script& script : boost::adaptors::reverse(backwards)) backward.add(script);
  if (layout_.sharding == Sharding::zero3) add_shard_copies(forward, backward);
  add_offload(forward, backward);
  block_.busy = busy_in(forward) + busy_in(backward);
  for (const Pass pass : all_of<Pass>())
    block_.alone[pass] = solve(pass == Pass::forward ? forward : backward, pass);
  if (software_.expert_overlap || layout_.schedule->overlaps_experts) pair_passes(forward, backward);
  return std::move(block_);
}

}  // namespace trainsim
