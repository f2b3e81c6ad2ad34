#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "models/fabric/contention.hpp"

namespace trainsim::engine {

/// The SimGrid engine of a worker. There can be only one in a process's life; see worker.hpp.
class Simulation {
 public:
  /// A stock platform is loaded so that SimGrid can be asked for its routes.
  explicit Simulation(const std::string& stock_xml = {});
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  /// The stock platform's hosts, as one GPU each, and its links.
  Fabric stock_fabric() const;
  /// Empty without a stock platform.
  RouteLookup stock_routes() const;

  /// Gives SimGrid a link for each constraint. Flows are then known by their place in `constraints.routes`.
  void set_network(const Constraints& constraints);
  /// In an actor: runs a flow until it has done what takes `work` at speed 1.
  void transfer(int flow, Seconds work) const;

  void spawn(const std::string& name, std::function<void()> life);
  /// Until every actor has ended. Throws what an actor threw, and on a deadlock.
  void run();

 private:
  struct Internals;
  std::unique_ptr<Internals> state_;
};

/// The hosts and links of a checked stock platform. It can still abort or hang SimGrid, so a worker loads it.
Fabric load_stock_platform(const std::string& xml, const std::string& file);
/// Has SimGrid, with its own defaults, load a file and never tear it down: the benchmark's baseline.
void load_only(const std::string& file);

Seconds now();
/// In an actor.
void sleep_for(Seconds duration);

/// Lets actors wait until another has changed something.
class Signal {
 public:
  template <class Condition>
  void wait_until(Condition holds) {
    while (!holds()) wait();
  }
  /// For an actor that is the only one to wait for this signal.
  void wait_at_most(Seconds duration);
  void notify_all();

 private:
  void wait();

  struct Semaphore;
  std::shared_ptr<Semaphore> semaphore_;
  int waiting_ = 0;
};

/// Messages from one actor to another, in order and without delay.
template <class Message>
class Mailbox {
 public:
  void put(Message message) {
    messages_.push_back(std::move(message));
    arrived_.notify_all();
  }
  Message get() {
    arrived_.wait_until([&] { return !messages_.empty(); });
    Message message = std::move(messages_.front());
    messages_.pop_front();
    return message;
  }

 private:
  std::deque<Message> messages_;
  Signal arrived_;
};

}  // namespace trainsim::engine
