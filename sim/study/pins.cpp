#include "sim/study/pins.hpp"

#include "sim/keys/catalog.hpp"
#include "sim/text/text.hpp"

namespace trainsim {

Pins Pins::of(const Scenario& scenario) {
  const StorePolicy& shared = scenario.main().checkpoint.stores[Store::shared];
  const bool pins_save =
      shared.durable_after || (shared.stall && scenario.main().checkpoint.mode == SaveMode::sync);
  return {scenario.main().step_time.has_value(), scenario.failures.job_mtbf.has_value(),
          pins_save || scenario.recovery.load};
}

void warn_of_pins(Remarks& remarks, const std::vector<std::string>& varied_keys, const Pins& pins) {
  const auto hidden = [&](Pin pin, bool is_given) {
    const auto found = std::ranges::find_if(
        varied_keys, [&](const std::string& key) { return is_hidden_by(pin, canonical(key)); });
    return is_given && found != varied_keys.end() ? printable(*found) : "";
  };
  if (const std::string key = hidden(Pin::step, pins.step); !key.empty())
    remarks.warn({Concern::unfair,
                  "training.step_time",
                  fmt::format("training.step_time is pinned, which hides what {} does to the step.", key),
                  {{"Remove it", {{"training.step_time", "null"}}}}});
  if (const std::string key = hidden(Pin::mtbf, pins.mtbf); !key.empty())
    remarks.warn(Concern::unfair, "failures.job_mtbf",
                 "failures.job_mtbf is pinned, which hides what {} does to the fault rate. Give a rate for "
                 "each node instead.",
                 key);
  if (const std::string key = hidden(Pin::saves, pins.saves); !key.empty())
    remarks.warn(
        Concern::unfair, "checkpoint",
        "a measured save or load time is pinned, which hides what {} does until the store is too slow for "
        "that time. Remove checkpoint.stall, checkpoint.durable_after and recovery.load to compare stores.",
        key);
}

}  // namespace trainsim
