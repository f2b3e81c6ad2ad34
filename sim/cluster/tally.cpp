#include "sim/cluster/tally.hpp"

namespace trainsim {

std::size_t size_class(double gpus) {
  return gpus < 1 ? 0 : 1 + static_cast<std::size_t>(std::ceil(std::log2(gpus) / 3));
}

void JobTally::add(const JobTally& other, double weight) {
  for (const auto count :
       {&JobTally::jobs, &JobTally::started, &JobTally::completed, &JobTally::timed_out, &JobTally::given_up,
        &JobTally::still_waiting, &JobTally::preemptions, &JobTally::interruptions})
    this->*count += other.*count * weight;
  for (const auto time :
       {&JobTally::first_wait, &JobTally::completion, &JobTally::held, &JobTally::lived,
        &JobTally::productive, &JobTally::placed, &JobTally::placed_alone, &JobTally::placed_beside})
    this->*time += other.*time * weight;
  for (const WaitCause cause : all_of<WaitCause>()) waits[cause] += other.waits[cause] * weight;
}

}  // namespace trainsim
