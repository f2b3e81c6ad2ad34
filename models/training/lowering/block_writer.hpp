#pragma once

#include "models/hardware/kernels.hpp"
#include "models/training/block.hpp"

// Turns a block's operations into the kernels and transfers of one GPU. Launches and bytes are counted from
// what each operation must do, and are assumptions; a profile's fitted keys scale them.

namespace trainsim {

inline constexpr Bytes half_float{2};

/// Kernels that take `time` together, and what it costs the host to launch them.
struct Launch {
  Seconds time{};
  double count = 1;
  Seconds extra_host{};
  bool is_weight_gradient = false;
  bool is_redone = false;
};

/// One direction of one operation.
struct Script {
  using Line = std::variant<Launch, Start, Wait, HostWait>;
  std::vector<Line> lines;

  void add(const Line& line) { lines.push_back(line); }
  void add(const Script& more) { lines.insert(lines.end(), more.lines.begin(), more.lines.end()); }
  void add_first(const Script& more) { lines.insert(lines.begin(), more.lines.begin(), more.lines.end()); }
};

struct Lowered {
  Script forward;
  Script backward;
  Bytes needs;   ///< What its backward pass reads, which recomputing only itself cannot drop.
  Bytes yields;  ///< What is kept of its results.
  Bytes scratch;
  Bytes result{};  ///< Of a matrix or of attention.
};

class BlockWriter {
 public:
  BlockWriter(const Model& model, const Execution& execution, const Gpu& gpu, int gpus_per_domain,
              std::vector<Transfer>& transfers);

  Block write(Block::Place place, const Operations& operations, bool is_redone);

 private:
  // matrices.cpp
  Lowered lower(const Linear& whole, const Operation& operation);
  Lowered lower(const Lookup& lookup, const Operation& operation);
  Lowered lower(const Logits& logits, const Operation& operation);
  Lowered multiply(const Linear& linear, double rows, Precision precision, bool is_trained,
                   bool of_experts = false) const;
  Launch gemm(const Gemm& shape, bool of_experts = false) const;
  void add_adapter(Lowered& lowered, const Linear& linear);
  void add_tensor_traffic(Lowered& lowered, const Linear& whole, bool overlaps);

  // mixing.cpp
  Lowered lower(const Attend& attend, const Operation& operation);
  Lowered lower(const Scan& scan, const Operation& operation);
  Lowered fused_attention(const Attention& shape, int pieces) const;
  Lowered unfused_attention(const Attention& shape) const;
  void swap_heads(Lowered& lowered, Bytes inputs, Bytes outputs);

  // routing.cpp
  Lowered lower(const Route& route, const Operation& operation);
  double local_experts() const { return 1.0 * model_.moe->experts / layout_.expert; }
  double expert_rows(bool at_the_peak) const;
  double dispatch_share() const;

  // block_writer.cpp
  void count_tokens(double rows);
  Lowered lower(const Pointwise& pointwise, const Operation& operation);
  Launch streaming(Bytes traffic, double kernels = 1) const;
  Script exchange(const Transfer& transfer, const Script& beside = {}, double hidden_share = 0);
  void hold(double weights, bool of_experts, bool is_trained);
  void capture(Script& script, bool begins_graph) const;
  double share_redone_per_op(const Operation& operation, const Lowered& lowered);
  void add_shard_copies(Script& forward, Script& backward) const;
  void add_offload(Script& forward, Script& backward);
  void pair_passes(const Script& forward, const Script& backward);
  Stream solve(const Script& script, Pass pass) const;

  /// What a matrix keeps of each input element, for its weight gradient.
  Bytes kept_input() const { return frozen_ ? Bytes() : element_size(training_.precision); }

  const Model& model_;
  const Training& training_;
  const Software& software_;
  const Layout& layout_;
  const Gpu& gpu_;
  int gpus_per_domain_;
  std::vector<Transfer>& transfers_;
  double tokens_ = 0;      ///< That a GPU's matrices see.
  double own_tokens_ = 0;  ///< That its norms see.
  bool frozen_;
  int matrices_seen_ = 0;
  Block block_;
};

}  // namespace trainsim
