#include "models/workload/generation/engines.hpp"

#include "models/random.hpp"

namespace trainsim {

void Engine::add(const Response& response) {
  waiting_.push_back(response);
  ++unfinished_[response.batch];
}

Bytes Engine::room_left() const {
  const EngineMemory& memory = cost_->memory;
  return memory.room() * cost_->replicas - memory.per_token * kept_tokens_ - memory.per_response * running_;
}

/// A response that was put back has its tokens so far prefilled again.
void Engine::admit() {
  const EngineMemory& memory = cost_->memory;
  while (!waiting_.empty() && running_ < std::ptrdiff_t{most_running_responses} * cost_->replicas) {
    const Response& next = waiting_.front();
    const double tokens = next.own_prompt + next.made;
    const double with_one_pass = tokens + running_ + 1;
    if (running_ > 0 && memory.per_token * with_one_pass + memory.per_response > room_left()) {
      ran_out_of_room_ = true;
      break;
    }
    clock_ += cost_->prefill(next.prompt + next.made) * (tokens / (next.prompt + next.made));
    kept_tokens_ += tokens;
    read_tokens_ += next.prompt + next.made;
    ends_.push({passes_ + next.length - next.made, ++tickets_, admitted_.size()});
    admitted_.push_back({next, passes_ - next.made, tickets_});
    ++running_;
    waiting_.pop_front();
  }
  most_running_ = std::max(most_running_, running_);
}

std::int64_t Engine::next_end() {
  const auto is_void = [&](const End& end) {
    return end.place >= admitted_.size() || admitted_[end.place].ticket != end.ticket;
  };
  while (is_void(ends_.top())) ends_.pop();
  return ends_.top().pass;
}

Engine::Response Engine::stop(std::size_t place) {
  Response response = admitted_[place].response;
  response.made = static_cast<int>(passes_ - admitted_[place].began);
  admitted_[place].ticket = 0;
  --running_;
  while (!admitted_.empty() && admitted_.back().ticket == 0) admitted_.pop_back();
  kept_tokens_ -= response.own_prompt + response.made;
  read_tokens_ -= response.prompt + response.made;
  return response;
}

void Engine::decode(Seconds until) {
  admit();
  const auto passes_with_room = [&] {
    const Bytes each = cost_->memory.per_token * running_;
    return running_ == 1 || each == Bytes() ? forever.value() : std::floor(room_left() / each);
  };
  while (passes_with_room() < 1) {
    waiting_.push_front(stop(admitted_.size() - 1));
    ran_out_of_room_ = true;
  }
  const int responses = running_;
  const Seconds first = cost_->decoding(responses, read_tokens_);
  const double passes = std::min({static_cast<double>(next_end() - passes_), passes_with_room(),
                                  std::max(1.0, std::floor((until - clock_) / first / 2))});
  // Each pass reads one more token of every response than the one before, so the middle one stands for all.
  clock_ += cost_->decoding(responses, read_tokens_ + responses * (passes - 1) / 2) * passes;
  passes_ += static_cast<std::int64_t>(passes);
  kept_tokens_ += passes * responses;
  read_tokens_ += passes * responses;
  while (running_ > 0 && next_end() == passes_) {
    const auto batch = unfinished_.find(stop(ends_.top().place).batch);
    if (--batch->second == 0) unfinished_.erase(batch);
  }
}

void Engine::run_until(Seconds time) {
  while (clock_ < time && !unfinished_.empty()) decode(time);
  clock_ = std::max(clock_, time);
}

Seconds Engine::finish(int batch) {
  while (unfinished_.contains(batch)) decode(forever);
  return clock_;
}

Engines::Engines(const Job& job, const EngineCost& cost, std::uint64_t seed)
    : job_(&job),
      seed_(mix(seed, "responses")),
      engines_(std::max(1, job.layout.generating_gpus() / job.layout.engines.size()), Engine(cost)) {}

void Engines::add(int batch) {
  const Reinforcement& work = *job_->reinforcement();
  const auto responses = static_cast<int>(job_->training.samples_per_step());
  const std::vector<int> lengths = work.responses.draw(responses, work.samples, mix(seed_, batch));
  const auto count = std::ssize(engines_);
  for (std::ptrdiff_t index = 0; index < count; ++index) {
    const auto [first, end] = std::pair(responses * index / count, responses * (index + 1) / count);
    const double sharing = std::min<double>(work.samples, static_cast<double>(end - first));
    engines_[index].run_until(clock_);
    for (auto response = first; response < end; ++response)
      engines_[index].add({batch, work.prompt_tokens, work.prompt_tokens / sharing, lengths[response]});
  }
}

Seconds Engines::finish(int batch) {
  const Seconds start = clock_;
  for (Engine& engine : engines_) clock_ = std::max(clock_, engine.finish(batch));
  return clock_ - start;
}

}  // namespace trainsim
