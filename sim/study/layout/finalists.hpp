#pragma once

#include <optional>

#include "models/training/layout_bounds.hpp"
#include "sim/step/step_result.hpp"
#include "sim/study/layout/fitting.hpp"
#include "sim/study/layout/layout_space.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

/// Where the batch has moved, its times are for as many samples as the scenario's own batch has.
struct ScreenedLayout : LayoutChoice {
  StepBound bound{};
  Seconds simulated = forever;
  double handicap = 1;

  /// What layouts are ranked by.
  Seconds score() const { return simulated * handicap; }
  Seconds least_score() const { return bound.time * handicap; }
};

struct Screening {
  std::vector<ScreenedLayout> fitting;  ///< The most promising, by their bound.
  std::optional<ScreenedLayout> leanest;
  double screened = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(fitting, leanest, screened);
  }
};

LayoutBounds bounds_on(const Platform& platform);

/// Bounds every layout that the request leaves open, without simulating any, and keeps those under
/// `ceiling`.
Screening screen_layouts(const SearchRequest& request, std::size_t keep, Seconds ceiling = forever);

struct SearchOutcome {
  Screening screening;
  std::vector<ScreenedLayout> fastest;
  std::vector<StepResult> steps;  ///< Of those, folded.
  int simulated = 0;
  /// Whether the bounds show that nothing left out could come first...
  bool is_proven = false;
  bool is_ranked = false;  ///< ...or take any of the places.

  /// If none fits, the leanest.
  const ScreenedLayout& best() const { return fastest.empty() ? *screening.leanest : fastest.front(); }
};

SearchOutcome search_layouts(const SearchRequest& request, int top, const StudyOptions& options);

/// A short search for the fastest optimizer step, which for most work is the whole step.
SearchOutcome search_updates(const SearchRequest& request, int top, const StudyOptions& options);
/// For reinforcement learning: the split, the engines and the trainer. It proves nothing, and keeps the
/// batch.
SearchOutcome search_cycles(SearchRequest request, int top, const StudyOptions& options);

/// What a search leaves for the next one, of the same job on much the same cluster.
struct Experience {
  /// How far above its bound a layout came out, apart from congestion.
  struct Lesson {
    Layout layout;
    double excess;
  };
  std::vector<Lesson> lessons{};
  std::vector<Layout> promising{};  ///< One for each set of degrees that screening listed...
  int screened_at = 0;              ///< ...on this many GPUs.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(lessons, promising, screened_at);
  }
};

/// Ends once no layout is likely to be over 1% faster. It uses the experience, and adds to it.
SearchOutcome search_nearly(SearchRequest request, Experience& experience, const StudyOptions& options);

/// Simulates only a few of the most promising, for studies that search many times.
ScreenedLayout quick_layout(const SearchRequest& request, const StudyOptions& options);

}  // namespace trainsim
