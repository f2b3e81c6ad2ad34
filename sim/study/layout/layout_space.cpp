#include "sim/study/layout/layout_space.hpp"

#include <bit>
#include <numeric>

namespace trainsim {
namespace {

constexpr int widest_tensor = 64;
constexpr int widest_context = 64;
constexpr int largest_micro_batch = 64;

std::vector<int> divisors_of(int number, int most) {
  std::vector<int> divisors;
  for (int divisor = 1; divisor <= std::min(number, most); ++divisor) {
    if (number % divisor == 0) divisors.push_back(divisor);
  }
  return divisors;
}

std::vector<int> up_to(int most) {
  std::vector<int> numbers(std::max(most, 1));
  std::iota(numbers.begin(), numbers.end(), 1);
  return numbers;
}

template <class Value>
std::vector<Value> choices(bool is_free, std::vector<Value> all, Value pinned) {
  return is_free ? std::move(all) : std::vector{pinned};
}

}  // namespace

bool SearchRequest::is_open(std::string_view key) const {
  for (const auto& [path, is_free] : {std::pair{"parallelism.tensor", open.degree[Axis::tensor]},
                                      {"parallelism.context", open.degree[Axis::context]},
                                      {"parallelism.pipeline", open.degree[Axis::pipeline]},
                                      {"parallelism.virtual_stages", open.virtual_stages},
                                      {"parallelism.expert", open.expert},
                                      {"parallelism.sharding", open.sharding},
                                      {"training.recompute", open.recompute}}) {
    if (key == path) return is_free;
  }
  return false;
}

bool SearchRequest::is_refused(const Job& tried) const {
  if (framework) return find_obstacle(*framework, tried).has_value();
  return runs_on() && find_obstacle(*runs_on(), tried, [this](std::string_view key) { return is_open(key); });
}

/// A search selects the model's errors, which are largest where no run was measured. The sizes are
/// assumptions, within the error between two layouts of one job.
double LayoutSpace::handicap(const Job& job) const {
  constexpr double unusual = 0.015;
  constexpr double for_each_halving = 0.04;
  constexpr int usual_expert = 8;
  const Layout& layout = job.layout;
  if (!job.is_transformer()) return 1;
  double handicap = 1;
  for (const bool is_unusual :
       {!std::has_single_bit(static_cast<unsigned>(layout.tensor)) || layout.tensor > 8,
        layout.context > 1 && job.training.sequence_length / layout.context<4096, layout.virtual_stages> 12,
        layout.expert > 64, request_.runs_on() == Framework::megatron && layout.sharding != Sharding::zero1})
    handicap += is_unusual ? unusual : 0;
  const int widest = std::gcd(std::gcd(usual_expert, cuts_.experts), request_.usable_gpus());
  if (cuts_.experts > 0 && layout.expert < widest)
    handicap += for_each_halving * std::log2(1.0 * widest / layout.expert);
  return handicap;
}

bool LayoutSpace::is_usual(const Layout& layout) const {
  constexpr double little_waste = 1.04;
  const int depth = cuts_.depth();
  return layout.tensor * layout.context <= fabric_.gpus_per_node() &&
         layout.pipeline * layout.pipeline <= 4 * depth &&
         ceil_div(depth, layout.pipeline) * layout.pipeline <= little_waste * depth;
}

/// If it may move, the nearest to the given one that divides among the replicas.
int LayoutSpace::batch_for(int data) const {
  const double given = given_.training.global_batch;
  const int nearest = std::max(1, static_cast<int>(std::round(given / data))) * data;
  return request_.batch_slack > 0 ? nearest : static_cast<int>(given);
}

/// For a job whose runs of this many ranks each stay in an NVLink domain.
int LayoutSpace::room_for(int group) {
  const auto [room, is_new] = rooms_.try_emplace(group, room_);
  if (is_new && group <= domain_)
    room->second = std::min(room_, usable_gpus(fabric_, request_.reserved_per_domain, group));
  return room->second;
}

/// With a batch that may move: the most replicas that there is room for in each size of tight group. A
/// stage that ends inside a node would slow every ring, and experts need a power of two.
void LayoutSpace::add_fullest(std::vector<int>& replicas, int in_a_stage, int pipeline) {
  const double batch = given_.training.global_batch;
  const int node = fabric_.gpus_per_node();
  const int widest = std::max(node, cuts_.experts);
  for (int group = node; group <= widest; group *= 2) {
    const int multiple = group / std::gcd(group, in_a_stage);
    for (const int room : {room_for(group), room_for(in_a_stage)}) {
      int data = std::min<int>(room / (in_a_stage * pipeline), batch * (1 + request_.batch_slack)) /
                 multiple * multiple;
      while (data > 0 && std::abs(batch_for(data) / batch - 1) > request_.batch_slack) data -= multiple;
      if (data > 0 && std::ranges::count(replicas, data) == 0) replicas.push_back(data);
    }
  }
}

std::vector<LayoutChoice> LayoutSpace::degrees() {
  const auto along = [&](Axis axis, std::vector<int> all) {
    if (cuts_.is_data_parallel_only() && axis != Axis::data) all = {1};
    return choices(request_.open.degree[axis], std::move(all), given_.layout.degree(axis));
  };
  LayoutChoice choice = given_.choice();
  Layout& layout = choice.layout;
  if (!request_.open.layout) layout.shard_group = 0;
  layout.has_own_split = false;
  if (request_.open.gradient_precision)
    choice.gradients = default_gradients(request_.runs_on(), given_.training);
  std::vector<LayoutChoice> found;
  const std::vector<int> dividing = along(Axis::data, divisors_of(given_.training.global_batch, room_));
  for (const int tensor : along(Axis::tensor, divisors_of(cuts_.width, widest_tensor))) {
    layout.tensor = tensor;
    for (const int context :
         along(Axis::context, divisors_of(given_.training.sequence_length, widest_context))) {
      layout.context = context;
      for (const int pipeline :
           along(Axis::pipeline, up_to(std::min(cuts_.depth() + 2, room_ / (tensor * context))))) {
        layout.pipeline = pipeline;
        std::vector<int> replicas = dividing;
        if (request_.batch_slack > 0 && request_.open.degree[Axis::data])
          add_fullest(replicas, tensor * context, pipeline);
        for (const int data : replicas) {
          layout.data = data;
          choice.global_batch = batch_for(data);
          if (1.0 * layout.replica_gpus() * data <= room_) found.push_back(choice);
        }
      }
    }
  }
  std::ranges::stable_sort(found, std::greater(),
                           [](const LayoutChoice& each) { return each.layout.gpus(); });
  return found;
}

std::vector<int> LayoutSpace::expert_degrees(const Job& job) {
  const Layout& layout = job.layout;
  std::vector<int> degrees =
      choices(request_.open.expert, divisors_of(std::max(cuts_.experts, 1), layout.stage_gpus()),
              given_.layout.expert);
  // A plan sizes the cluster to the job, so it has no need to cut a tight group.
  const auto is_cut = [&](int group) {
    return group > domain_ ? group % fabric_.gpus_per_node() != 0 : layout.gpus() > room_for(group);
  };
  if (request_.batch_slack > 0)
    std::erase_if(degrees,
                  [&](int expert) { return is_cut(layout.tensor) || is_cut(expert * layout.expert_tensor); });
  return degrees;
}

std::vector<int> LayoutSpace::micro_batches(const Job& job) const {
  const int per_replica = job.training.global_batch / job.layout.data;
  return choices(request_.open.micro_batch,
                 divisors_of(per_replica, job.work().has_tokens() ? largest_micro_batch : per_replica),
                 given_.training.micro_batch);
}

std::vector<Sharding> LayoutSpace::shardings(const Job& job) const {
  const bool has_copies = job.layout.copies(false) > 1 || cuts_.experts > 0;
  return choices(request_.open.sharding,
                 has_copies ? std::vector{Sharding::zero1, Sharding::zero2, Sharding::zero3, Sharding::none}
                            : std::vector{Sharding::zero1},
                 given_.layout.sharding);
}

std::vector<int> LayoutSpace::interleavings(const Job& job) const {
  const int pipeline = job.layout.pipeline;
  if (!request_.open.virtual_stages) return {given_.layout.virtual_stages};
  std::vector<int> all = up_to(pipeline == 1 ? 1 : (cuts_.depth() + 2) / pipeline);
  // For each size of the largest chunk, a plan tries only the interleaving with the fewest smaller ones.
  const auto largest_chunk = [&](int virtual_stages) {
    return ceil_div(cuts_.depth(), pipeline * virtual_stages);
  };
  if (request_.batch_slack > 0)
    std::erase_if(all, [&](int each) { return each > 1 && largest_chunk(each) == largest_chunk(each - 1); });
  return all;
}

}  // namespace trainsim
