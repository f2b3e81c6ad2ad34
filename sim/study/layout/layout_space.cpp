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

bool cuts_alike(const Layout& first, const Layout& second) {
  return first.tensor == second.tensor && first.context == second.context &&
         first.pipeline == second.pipeline;
}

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

std::optional<Obstacle> SearchRequest::refusal_of(const Job& tried) const {
  if (framework) return find_obstacle(*framework, tried);
  if (!runs_on()) return std::nullopt;
  return find_obstacle(*runs_on(), tried, [this](std::string_view key) { return is_open(key); });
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

/// For a job whose runs of this many ranks each stay in an NVLink domain.
int LayoutSpace::room_for(int group) {
  const auto [room, is_new] = rooms_.try_emplace(group, room_);
  if (is_new && group <= domain_)
    room->second = std::min(room_, usable_gpus(fabric_, request_.reserved_per_domain, group));
  return room->second;
}

/// With a batch that may move: the most replicas that there is room for, with each tight group in one NVLink
/// domain. A stage that ends inside a node would slow every ring. A replica's batch is the nearest that
/// divides into whole rounds of the pipeline, at each small micro-batch.
void LayoutSpace::add_fullest(std::vector<LayoutChoice>& found, LayoutChoice choice) {
  Layout& layout = choice.layout;
  const double batch = given_.training.global_batch;
  const int in_a_stage = layout.tensor * layout.context;
  const int experts = layout.expert * layout.expert_tensor;
  const int node = std::min(fabric_.gpus_per_node(), room_ / layout.pipeline);
  const int multiple = std::lcm(std::lcm(node, experts), in_a_stage) / in_a_stage;
  const int room = std::min({room_for(layout.tensor), room_for(in_a_stage), room_for(experts)});
  const auto is_cut = [&](int group) { return group > domain_ && group % fabric_.gpus_per_node() != 0; };
  if (is_cut(layout.tensor) || is_cut(experts)) return;
  // A batch may be too small to fill a node.
  if (batch < multiple) return add_dividing(found, choice);
  const auto first = std::ssize(found);
  for (const int round : {1, layout.pipeline, 2 * layout.pipeline, 4 * layout.pipeline}) {
    const auto batch_of = [&](int data) {
      return std::max(1, static_cast<int>(std::round(batch / data / round))) * round * data;
    };
    int data = std::min<int>(room / layout.replica_gpus(), batch * (1 + request_.batch_slack) / round) /
               multiple * multiple;
    while (data > 0 && std::abs(batch_of(data) / batch - 1) > request_.batch_slack) data -= multiple;
    if (data == 0) continue;
    layout.data = data;
    choice.global_batch = batch_of(data);
    const auto is_the_same = [&](const LayoutChoice& each) {
      return each.layout.data == data && each.global_batch == choice.global_batch;
    };
    if (std::none_of(found.begin() + first, found.end(), is_the_same)) found.push_back(choice);
  }
}

void LayoutSpace::add_dividing(std::vector<LayoutChoice>& found, LayoutChoice choice) const {
  for (const int data : dividing_) {
    choice.layout.data = data;
    choice.global_batch = given_.training.global_batch;
    if (request_.batch_slack > 0)
      choice.global_batch = std::max(1, (choice.global_batch + data / 2) / data) * data;
    if (1.0 * choice.layout.replica_gpus() * data <= room_) found.push_back(choice);
  }
}

/// Such slices are slow, so they win only where the batch could not fill the GPUs otherwise.
bool LayoutSpace::is_needlessly_thin(const Layout& layout) const {
  constexpr int few_tokens = 1024;
  constexpr int wide_tensor = 16;
  const bool is_thin = (request_.open.degree[Axis::context] && layout.context > 1 &&
                        given_.training.sequence_length / layout.context < few_tokens) ||
                       (request_.open.degree[Axis::tensor] && layout.tensor > wide_tensor);
  return is_thin && given_.tokens_per_step() / room_ >= 2 * few_tokens;
}

void LayoutSpace::add_replicas(std::vector<LayoutChoice>& found, LayoutChoice choice) {
  if (!fills_the_room()) return add_dividing(found, choice);
  if (is_needlessly_thin(choice.layout)) return;
  for (const int expert :
       choices(request_.open.expert, divisors_of(std::max(cuts_.experts, 1), room_), given_.layout.expert)) {
    choice.layout.expert = expert;
    if (is_among_those_asked_for(choice.layout)) add_fullest(found, choice);
  }
}

bool LayoutSpace::is_among_those_asked_for(const Layout& layout) const {
  return request_.among.empty() || std::ranges::any_of(request_.among, [&](const Layout& each) {
           return cuts_alike(each, layout) && each.expert == layout.expert;
         });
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
  if (request_.open.context_method && request_.runs_on() == Framework::torchtitan)
    layout.context_method = ContextMethod::all_gather;
  std::vector<LayoutChoice> found;
  // Responses are padded to suit the ranks, so their mean length says nothing.
  const int cut_length = given_.reinforcement() != nullptr ? widest_context : given_.training.sequence_length;
  dividing_ = along(Axis::data, divisors_of(given_.training.global_batch, room_));
  for (const int tensor : along(Axis::tensor, divisors_of(cuts_.width, widest_tensor))) {
    layout.tensor = tensor;
    for (const int context : along(Axis::context, divisors_of(cut_length, widest_context))) {
      layout.context = context;
      for (const int pipeline :
           along(Axis::pipeline, up_to(std::min(cuts_.depth() + 2, room_ / (tensor * context))))) {
        layout.pipeline = pipeline;
        if (1.0 * layout.replica_gpus() <= room_) add_replicas(found, choice);
      }
    }
  }
  std::ranges::stable_sort(found, std::greater(),
                           [](const LayoutChoice& each) { return each.layout.gpus(); });
  return found;
}

std::vector<int> LayoutSpace::expert_degrees(const Job& job) const {
  if (fills_the_room()) return {job.layout.expert};
  std::vector<int> degrees =
      choices(request_.open.expert, divisors_of(std::max(cuts_.experts, 1), job.layout.stage_gpus()),
              given_.layout.expert);
  std::erase_if(degrees, [this, layout = job.layout](int expert) mutable {
    layout.expert = expert;
    return !is_among_those_asked_for(layout);
  });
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
