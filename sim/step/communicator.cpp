#include "sim/step/communicator.hpp"

#include <algorithm>
#include <utility>

namespace trainsim {

void Ticket::wait() const {
  if (communicator != nullptr) communicator->wait_for(number);
}

Ticket Communicator::post(std::int64_t number, const Call& call, Ticket after,
                          std::function<void()> on_done) {
  const auto position = static_cast<std::size_t>(number - completed_);
  if (position == queue_.size()) queue_.push_back({&call, 0, after, std::move(on_done)});
  if (++queue_[position].posts == members_) posted_.notify_all();
  return {this, number};
}

void Communicator::wait_for(std::int64_t number) {
  done_.wait_until([&] { return completed_ > number; });
}

bool Communicator::is_undisturbed() const {
  if (members_ > 1) return false;
  if (!stays_in_domain_) return rivals_.empty();
  return std::ranges::all_of(rivals_, [](const Communicator* rival) { return rival->queue_.empty(); });
}

Seconds Communicator::busy_so_far() const {
  return started_ == forever ? busy_ : busy_ + engine::now() - started_;
}

void Communicator::serve(const std::function<void(const Call&)>& transfer) {
  while (true) {
    posted_.wait_until([&] { return is_ready() || closed_; });
    if (!is_ready()) return;
    const Pending& pending = queue_.front();
    pending.after.wait();
    started_ = engine::now();
    engine::sleep_for(pending.call->latency);
    transfer(*pending.call);
    if (keeps_history_) history_.push_back({started_, engine::now()});
    last_end_ = engine::now();
    busy_ += last_end_ - std::exchange(started_, forever);
    if (pending.on_done) pending.on_done();
    queue_.pop_front();
    ++completed_;
    done_.notify_all();
  }
}

void Communicator::close() {
  closed_ = true;
  posted_.notify_all();
}

}  // namespace trainsim
