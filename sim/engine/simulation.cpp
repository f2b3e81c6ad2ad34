#include "sim/engine/simulation.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <csignal>
#include <fstream>
#include <simgrid/kernel/routing/NetPoint.hpp>
#include <simgrid/kernel/routing/NetZoneImpl.hpp>
#include <simgrid/s4u.hpp>
#include <unordered_map>
#include <utility>

#include "models/input_error.hpp"
#include "sim/engine/worker.hpp"

// It needs the headers above.
#include <simgrid/version.h>

namespace trainsim::engine {
namespace {

namespace s4u = simgrid::s4u;
namespace routing = simgrid::kernel::routing;

/// SimGrid counts a flow in whole bytes; ours count picoseconds of work.
constexpr double units_per_second = 1e12;

/// SimGrid reads only files, so the text goes into one that lives in memory.
std::string as_file(const std::string& text) {
  std::string path = "/proc/self/fd/" + std::to_string(memfd_create("platform.xml", 0));
  if (!(std::ofstream(path) << text << std::flush))
    throw std::runtime_error("cannot hand the platform to SimGrid");
  return path;
}

/// node-2 before node-10, so that ranks follow the platform's own numbering.
bool in_natural_order(const s4u::Host* left, const s4u::Host* right) {
  return strverscmp(left->get_cname(), right->get_cname()) < 0;
}

// SimGrid 4 renamed what makes links, hosts and actors, and only its root zone has models.
#if SIMGRID_VERSION >= 40000
constexpr auto add_link_to = &routing::NetZoneImpl::add_link;
constexpr auto add_host_to = &routing::NetZoneImpl::add_host;
s4u::NetZone* home_zone() { return s4u::Engine::get_instance()->get_netzone_root(); }
#else
constexpr auto add_link_to = &routing::NetZoneImpl::create_link;
constexpr auto add_host_to = &routing::NetZoneImpl::create_host;
s4u::NetZone* home_zone() { return s4u::create_empty_zone("trainsim"); }
#endif

s4u::Host* add_host_in(routing::NetZoneImpl& zone, const std::string& name) {
  return (zone.*add_host_to)(name, {1})->seal();
}

void start_actor(const std::string& name, s4u::Host* host, const std::function<void()>& life) {
#if SIMGRID_VERSION >= 40100
  host->add_actor(name, life);
#elif SIMGRID_VERSION >= 40000
  s4u::Engine::get_instance()->add_actor(name, host, life);
#else
  s4u::Actor::create(name, host, life);
#endif
}

}  // namespace

/// Hands each flow its own list of links. A flow is known by the proxy host that it starts from.
class FlowZone : public routing::NetZoneImpl {
 public:
  FlowZone(const NetZoneImpl& root, const Constraints& constraints) : NetZoneImpl("trainsim-flows") {
    set_network_model(root.get_network_model());
    set_cpu_pm_model(root.get_cpu_pm_model());
    set_disk_model(root.get_disk_model());
    set_host_model(root.get_host_model());
    std::vector<s4u::Link*> links;
    for (const double capacity : constraints.capacities) {
      // With latency, SimGrid would share links in inverse proportion to it; callers wait it out instead.
      const std::string name = "trainsim-" + std::to_string(links.size());
      links.push_back((this->*add_link_to)(name, {capacity * units_per_second})->set_latency(0)->seal());
    }
    for (const auto& route : constraints.routes) {
      sources_.push_back(add_proxy(std::to_string(sources_.size())));
      auto& path = paths_.emplace_back();
      for (const int constraint : route) path.push_back(links[constraint]->get_impl());
    }
    sink_ = add_proxy("sink");
  }
  ~FlowZone() override = default;

  s4u::Host* source(int flow) const { return sources_[flow]; }
  s4u::Host* sink() const { return sink_; }

 private:
  s4u::Host* add_proxy(const std::string& name) { return add_host_in(*this, "trainsim-flow-" + name); }

  void get_local_route(const routing::NetPoint* source, const routing::NetPoint* /*destination*/,
                       routing::Route* route, double* /*latency*/) override {
    route->link_list_ = paths_[source->id()];
  }

  std::vector<s4u::Host*> sources_;
  std::vector<std::vector<simgrid::kernel::resource::StandardLinkImpl*>> paths_;
  s4u::Host* sink_ = nullptr;
};

// SimGrid's objects are never destroyed: the worker's process ends instead.
struct Simulation::Internals {
  s4u::Engine* engine = nullptr;
  s4u::Host* home = nullptr;
  FlowZone* flows = nullptr;
  std::vector<s4u::Host*> stock_hosts;
  std::vector<s4u::Link*> stock_links;
  std::exception_ptr failure;
  bool deadlocked = false;
};

Simulation::Simulation(const std::string& stock_xml) : state_(std::make_unique<Internals>()) {
  state_->engine = new s4u::Engine("trainsim");
  for (const int signal : {SIGINT, SIGSEGV}) static_cast<void>(std::signal(signal, SIG_DFL));
  xbt_log_control_set("root.thres:error root.fmt:%m%n");
  // Plain max-min sharing: the defaults imitate TCP over a wide-area network.
  for (const char* setting : {"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:1e30",
                              "maxmin/precision:1e-9", "contexts/stack-size:256"}) {
    s4u::Engine::set_config(setting);
  }
#ifdef __SANITIZE_ADDRESS__
  // ASan cannot follow the stacks that SimGrid switches between by itself.
  s4u::Engine::set_config("contexts/factory:thread");
#endif
  s4u::Engine::on_deadlock_cb([state = state_.get()] { state->deadlocked = true; });
  if (!stock_xml.empty()) {
    state_->engine->load_platform(as_file(stock_xml));
    state_->stock_hosts = state_->engine->get_all_hosts();
    std::ranges::sort(state_->stock_hosts, in_natural_order);
    state_->home = state_->stock_hosts.at(0);
  } else {
    state_->home = add_host_in(*home_zone()->get_impl(), "home");
  }
  state_->engine->seal_platform();
  if (!stock_xml.empty()) state_->stock_links = state_->engine->get_all_links();
}

Simulation::~Simulation() = default;

Fabric Simulation::stock_fabric() const {
  Fabric fabric;
  for (const s4u::Host* host : state_->stock_hosts) {
    fabric.gpus.push_back({.node = fabric.gpu_count(), .domain = fabric.gpu_count()});
    fabric.node_names.push_back(host->get_name());
  }
  for (const s4u::Link* link : state_->stock_links) {
    // A loopback never carries traffic between GPUs, and is no cable.
    const bool is_loopback = boost::contains(link->get_name(), "loopback");
    fabric.add_link({Bandwidth(link->get_bandwidth()), Seconds(link->get_latency()), is_loopback ? 0 : 1,
                     is_loopback ? Tier::pcie : Tier::nic,
                     link->get_sharing_policy() == s4u::Link::SharingPolicy::FATPIPE ? Sharing::fat_pipe
                                                                                     : Sharing::shared});
  }
  return fabric;
}

RouteLookup Simulation::stock_routes() const {
  if (state_->stock_hosts.empty()) return {};
  std::unordered_map<const s4u::Link*, int> index_of;
  for (const s4u::Link* link : state_->stock_links) index_of.emplace(link, static_cast<int>(index_of.size()));
  return [&hosts = state_->stock_hosts, index_of = std::move(index_of)](int source, int destination) {
    std::vector<s4u::Link*> links;
    double latency = 0;
    hosts[source]->route_to(hosts[destination], links, &latency);
    if (links.empty())
      throw InputError("the platform has no link from host " + hosts[source]->get_name() + " to " +
                       hosts[destination]->get_name() + ". Add a <route> with links between them.");
    std::vector<int> route;
    route.reserve(links.size());
    for (const s4u::Link* link : links) route.push_back(index_of.at(link));
    return route;
  };
}

void Simulation::set_network(const Constraints& constraints) {
  state_->flows = new FlowZone(*state_->engine->get_netzone_root()->get_impl(), constraints);
}

void Simulation::transfer(int flow, Seconds work) const {
  // SimGrid never completes an empty flow, and its counter ends at about 200 days of work.
  constexpr double longest_piece = 1e18;
  double left = std::round(work.value() * units_per_second);
  while (left >= 1) {
    const double piece = std::min(left, longest_piece);
    s4u::Comm::sendto(state_->flows->source(flow), state_->flows->sink(), static_cast<std::uint64_t>(piece));
    left -= piece;
  }
}

void Simulation::spawn(const std::string& name, std::function<void()> life) {
  start_actor(name, state_->home, [state = state_.get(), life = std::move(life)] {
    try {
      life();
    } catch (const std::exception&) {
      if (!state->failure) state->failure = std::current_exception();
      s4u::Actor::kill_all();
    }
  });
}

void Simulation::run() {
  state_->engine->run();
  if (state_->failure) std::rethrow_exception(state_->failure);
  if (state_->deadlocked)
    throw std::runtime_error(
        "the simulation deadlocked: its actors wait for each other. This is a bug in trainsim; please report "
        "it with the scenario.");
}

Fabric load_stock_platform(const std::string& xml, const std::string& file) {
  constexpr unsigned patience_seconds = 30;
  constexpr int probed_hosts = 32;
  try {
    Fabric fabric;
    std::tie(fabric.gpus, fabric.links, fabric.node_names) = in_worker([&] {
      alarm(patience_seconds);
      const Simulation simulation(xml);
      const Fabric found = simulation.stock_fabric();
      const RouteLookup route = simulation.stock_routes();
      for (int host = found.gpu_count() - 1; host > 0; host -= ceil_div(found.gpu_count(), probed_hosts)) {
        route(0, host);
        route(host, host - 1);
      }
      return std::tuple(found.gpus, found.links, found.node_names);
    });
    return fabric;
  } catch (const InputError& error) {
    throw InputError("{}: {}", file, error.what());
  } catch (const std::exception& error) {
    throw InputError(
        "{}: SimGrid cannot load this platform: {}. Check its <zone> and <cluster> elements against "
        "SimGrid's manual.",
        file, error.what());
  }
}

void load_only(const std::string& file) { (new s4u::Engine("baseline"))->load_platform(file); }

Seconds now() { return Seconds(s4u::Engine::get_clock()); }

void sleep_for(Seconds duration) {
  // SimGrid rounds anything shorter up to its precision.
  constexpr Seconds shortest{1e-9};
  if (duration >= shortest) s4u::this_actor::sleep_for(duration.value());
}

struct Signal::Semaphore {
  s4u::SemaphorePtr handle = s4u::Semaphore::create(0);
};

void Signal::wait() {
  if (!semaphore_) semaphore_ = std::make_shared<Semaphore>();
  ++waiting_;
  semaphore_->handle->acquire();
}

void Signal::wait_at_most(Seconds duration) {
  if (duration == forever) return wait();
  if (!semaphore_) semaphore_ = std::make_shared<Semaphore>();
  ++waiting_;
  if (semaphore_->handle->acquire_timeout(std::max(duration.value(), 1e-9))) waiting_ = 0;
}

void Signal::notify_all() {
  for (int woken = std::exchange(waiting_, 0); woken > 0; --woken) semaphore_->handle->release();
}

}  // namespace trainsim::engine
