#include "models/facility/data_feed.hpp"

#include "models/training/memory.hpp"

namespace trainsim {
namespace {

/// The rest is for the system, the processes and the saves. An assumption.
constexpr double usable_host_memory = 0.8;

DataSet data_of(const Job& job) {
  const DataSet usual = job.work().data();
  const DataSet& given = job.training.data;
  return {given.sample ? given.sample : usual.sample, given.size ? given.size : usual.size, given.source};
}

/// Where samples need only their own data, every holder keeps a shard. Otherwise the fewest ranks that can
/// hold a whole copy do so.
DataFeed spread(DataFeed feed, const Deployment& deployment, Bytes size, int gpus_per_holder) {
  const int gpus = deployment.job.layout.gpus();
  const int domain = deployment.platform->fabric.largest_domain();
  for (const int group : {gpus_per_holder, std::max(domain, gpus_per_holder), gpus}) {
    const int ranks = deployment.job.work().reads_anywhere() ? std::min(group, gpus) : gpus;
    feed.held = size / ceil_div(ranks, gpus_per_holder);
    feed.sharing = deployment.job.work().reads_anywhere() && ranks > gpus_per_holder ? ranks : 1;
    if (feed.held <= feed.room) break;
  }
  return feed;
}

DataFeed feed_from(DataSource source, const Deployment& deployment, const Blocks& blocks) {
  const Job& job = deployment.job;
  const Platform& platform = *deployment.platform;
  const DataSet data = data_of(job);
  const int node = platform.fabric.gpus_per_node();
  DataFeed feed{source, *data.sample * job.training.global_batch};
  if (source == DataSource::gpu) {
    feed.room = platform.gpu.memory * (1 - memory_margin) - fullest_gpu(job, blocks).reserved();
    return spread(feed, deployment, data.size.value_or(Bytes()), 1);
  }
  const int readers = job.layout.stage_gpus();
  feed.reading = feed.per_step / readers / platform.gpu.host_bandwidth;
  if (source == DataSource::host) {
    feed.room = platform.host_memory * usable_host_memory - fullest_gpu(job, blocks).host * node;
    feed = spread(feed, deployment, data.size.value_or(Bytes()), node);
  } else {
    const Storage& store = platform.storage;
    feed.reading = std::max(
        feed.reading,
        feed.per_step / std::min(store.read_bandwidth, store.node_bandwidth * ceil_div(readers, node)));
  }
  if (job.work().reads_anywhere()) feed.reading = feed.reading / job.training.software.gather_efficiency;
  return feed;
}

}  // namespace

std::optional<DataFeed> data_feed(const Deployment& deployment, const Blocks& blocks) {
  const DataSet data = data_of(deployment.job);
  if (!data.sample) return std::nullopt;
  if (data.source) return feed_from(*data.source, deployment, blocks);
  for (const DataSource source : {DataSource::gpu, DataSource::host}) {
    if (const DataFeed feed = feed_from(source, deployment, blocks); data.size && feed.held <= feed.room)
      return feed;
  }
  return feed_from(DataSource::storage, deployment, blocks);
}

Warning advice_on(const DataFeed& feed, const Deployment& deployment, Seconds unhindered, Seconds waiting) {
  const Platform& platform = *deployment.platform;
  const DataSet data = data_of(deployment.job);
  Warning warning{Concern::slow, "training.data",
                  fmt::format("the GPUs wait for their data for {} of each step: {} a step comes from ",
                              show_percent(waiting / (unhindered + waiting), 0), show(feed.per_step))};
  const DataFeed nearest = [&] {
    Deployment free = deployment;
    free.job.training.data.source.reset();
    return *data_feed(free, deployment.blocks());
  }();
  // GPUs in other NVLink domains are no nearer than the host.
  if (nearest.source < feed.source && nearest.sharing <= platform.fabric.largest_domain())
    warning.cures = {{"Keep the data nearer", {{"training.data.from", "auto"}}}};
  if (feed.source == DataSource::storage) {
    const Bandwidth needed = feed.per_step / unhindered;
    const auto rate = [](Bandwidth of) {
      return fmt::format("{:.0f}GB/s", std::ceil(of / gigabyte_per_second));
    };
    const Bandwidth each =
        needed / ceil_div(deployment.job.layout.stage_gpus(), platform.fabric.gpus_per_node());
    warning.text += data.size ? "the store."
                              : "the store. If the nodes' memory can hold the data, give training.data.size.";
    Cure& faster = warning.cures.emplace_back(
        Cure{"Read it faster",
             {{"platform.storage.read_bandwidth", rate(std::max(needed, platform.storage.read_bandwidth))}}});
    if (each > platform.storage.node_bandwidth)
      faster.set.push_back({"platform.storage.node_bandwidth", rate(each)});
  } else if (feed.source == DataSource::host) {
    const Bytes room = feed_from(DataSource::gpu, deployment, deployment.blocks()).room;
    warning.text += "the hosts' memory.";
    if (data.size && room > Bytes())
      warning.text +=
          fmt::format(" An NVLink domain of {} would hold the data, as would GPUs with more memory.",
                      counted(std::ceil(*data.size / room), "such GPU"));
  } else {
    warning.text +=
        "GPUs in other nodes. Faster NICs would help, as would an NVLink domain whose GPUs hold all of the "
        "data.";
    if (const DataFeed hosts = feed_from(DataSource::host, deployment, deployment.blocks());
        hosts.sharing == 1 && hosts.held <= hosts.room && hosts.reading < unhindered + waiting)
      warning.cures.push_back({"Keep a copy in each host", {{"training.data.from", "host"}}});
  }
  return warning;
}

}  // namespace trainsim
