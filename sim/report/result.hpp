#pragma once

#include "sim/formats/sweep/records.hpp"
#include "sim/study/calibrate/calibrate.hpp"
#include "sim/study/cluster/cluster.hpp"
#include "sim/study/collective/collective.hpp"
#include "sim/study/decision/compare/compare.hpp"
#include "sim/study/decision/plan/plan.hpp"
#include "sim/study/decision/size/size.hpp"
#include "sim/study/platform/platform.hpp"
#include "sim/study/search/search.hpp"
#include "sim/study/tune/tune.hpp"

namespace trainsim {

struct SizeAnswer : SizeResult {
  std::string starter_yaml;
};

struct SweepResult : Remarks {
  std::string table;
  Grid grid;
  int ran = 0, resumed = 0, failed = 0;
  std::vector<SweepPoint> points{};  ///< All that are finished.
};

struct SlurmSubmission : Remarks {
  std::string job;
  int shards;
  std::string table;
};

struct JobImport : Remarks {
  int gpus = 0;
  std::string layout;
  std::vector<std::string> not_modelled;
  std::string scenario;
  std::optional<std::string> output;
};

struct JobExport : Remarks {
  std::string target;
  int gpus = 0;
  std::string layout;
  std::optional<std::string> text{};
  std::vector<std::string> files{};
  std::vector<std::string> environment{};
};

/// The built-in names of each kind, with their descriptions if they have any.
struct Catalogue : Remarks {
  struct Kind {
    std::string_view name;
    std::vector<std::string> names, descriptions{};
  };
  std::vector<Kind> kinds;
};

/// What a command can answer. Each needs its JSON and its report; charts are optional.
using Result = std::variant<RunOutcome, CompareResult, TuneResult, SearchResult, SweepResult, SlurmSubmission,
                            SizeAnswer, PlatformResult, CollectiveResult, CheckResult, CalibrateResult,
                            Reading, Catalogue, ClusterResult, PlanResult, JobImport, JobExport>;

inline const Remarks& remarks_of(const Result& result) {
  return std::visit([](const Remarks& remarks) -> const Remarks& { return remarks; }, result);
}

}  // namespace trainsim
