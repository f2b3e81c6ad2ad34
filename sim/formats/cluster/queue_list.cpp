#include "models/limits.hpp"
#include "sim/formats/cluster/cluster.hpp"

namespace trainsim {

QueueList::QueueList(Section declared, scheduling::Queues& queues)
    : queues_(queues), is_declared_(!declared.tree().children.empty()) {
  const std::vector<Tree>& written = declared.tree().children;
  if (std::ssize(written) > limits::queues)
    declared.fail("", "is past the limit of {} queues. Merge some.", show_whole(limits::queues));
  std::vector<std::string> parents(written.size());
  for (const Tree& each : written) {
    const int number = numbers_[canonical(each.key)] = static_cast<int>(queues.size());
    declared.section(each.key)
        .read(queue_keys(queues.emplace_back(scheduling::Queue{printable(each.key)}), parents[number]))
        .finish();
    if (const scheduling::Queue& queue = queues.back();
        queue.quota > queue.limit && queue.quota != scheduling::unlimited)
      declared.section(each.key).fail("quota", "is above the queue's limit. Lower it, or raise the limit.");
  }
  for (int number = 0; number < std::ssize(written); ++number) {
    if (parents[number].empty()) continue;
    const Section keys = declared.section(written[number].key);
    if (!has(parents[number]))
      keys.fail("parent", "there is no queue {}. {}", in_quotes(parents[number]),
                suggest(parents[number], names_in<scheduling::Queue>(queues)));
    const int parent = numbers_[canonical(parents[number])];
    std::string chain = queues[number].name;
    up_from(queues, parent, [&](int above) {
      chain += " > " + queues[above].name;
      if (above == number)
        keys.fail("parent", "the queues form a cycle: {}. Remove one of their parent keys.", chain);
    });
    parents_.insert(queues[number].parent = parent);
  }
}

int QueueList::number_for(std::string_view name) {
  const std::string_view wanted = name.empty() ? "default" : name;
  if (!has(wanted)) {
    if (is_declared_ && canonical(wanted) != "default")
      throw BadValue("there is no queue {}. {} Or add it to queues.", in_quotes(name),
                     suggest(name, names_in<scheduling::Queue>(queues_)));
    if (std::ssize(queues_) > limits::queues)
      throw BadValue("this is past the limit of {} queues. Give the job one queue.",
                     show_whole(limits::queues));
    numbers_[canonical(wanted)] = static_cast<int>(queues_.size());
    queues_.push_back({.name = printable(wanted), .quota = is_declared_ ? 0 : scheduling::unlimited});
  }
  const int number = numbers_[canonical(wanted)];
  if (parents_.contains(number))
    throw BadValue("the queue {} has children, and so holds no jobs. Name one of them.", in_quotes(wanted));
  return number;
}

}  // namespace trainsim
