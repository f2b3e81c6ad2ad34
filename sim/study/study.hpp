#pragma once

#include <functional>

#include "models/input_error.hpp"
#include "models/scenario.hpp"
#include "models/show.hpp"
#include "sim/engine/worker.hpp"
// What every study shares. A study takes a request and returns a result, and both are types.

namespace trainsim {

/// What is known of a run before its faults are replayed.
struct FirstFigures {
  Seconds step;
  std::optional<double> mfu;
};

struct StudyOptions {
  int jobs = 1;
  bool keep_timeline = false;
  /// Hears what is being done, and the share of it that is finished.
  std::function<void(std::string_view, double)> on_progress{};

  /// Hears what the user should know before the work is done. The result has these too.
  std::function<void(const Warning&)> on_warning{};
  std::function<void(const FirstFigures&)> on_step{};

  void report(std::string_view task, double share) const {
    if (on_progress) on_progress(task, share);
  }
};

/// Items I, I + N, I + 2N and so on, from 1.
struct Shard {
  int index = 1;
  int count = 1;
};

/// Loads a design when its turn comes: a large one takes too much memory to hold beside many others.
using DesignLoader = std::function<LoadedScenario(int design)>;

/// Runs several studies that share the cores. Each gets options of its own.
inline void study_each(int count, const StudyOptions& options, std::string_view name,
                       const std::function<void(int, const StudyOptions&)>& study) {
  int done = 0;
  options.report(name, 0);
  engine::side_by_side(count, options.jobs, [&](int index) {
    study(index, {count < 2 * options.jobs ? options.jobs : 1, options.keep_timeline});
    options.report(name, 1.0 * ++done / count);
  });
}

}  // namespace trainsim
