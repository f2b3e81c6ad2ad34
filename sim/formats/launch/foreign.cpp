#include <re2/re2.h>

#include "sim/formats/launch/readers.hpp"
#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

struct ForeignFormat {
  const char* framework;
  const char* pattern;
};

constexpr std::array foreign_formats{
    ForeignFormat{"FlagScale", R"((?ms)^\s*system:\s*$.*_model_parallel_size:)"},
    ForeignFormat{"nanotron", R"((?m)^\s+batch_accumulation_per_replica:)"},
    ForeignFormat{"NeMo AutoModel", R"((?m)^step_scheduler:)"},
    ForeignFormat{"NeMo RL", R"((?m)^\s+(megatron|dtensor)_cfg:)"},
    ForeignFormat{"Primus", R"((?m)^\s+(pre|post|sft)_trainer:)"},
    ForeignFormat{"verl", R"((?m)^actor_rollout_ref:)"},
    ForeignFormat{"verl", R"(\sactor_rollout_ref\.\w+[\w.]*=)"},
    ForeignFormat{"GPT-NeoX", R"re((?m)(^|[{,])\s*["']?pipe[_-]parallel[_-]size["']?\s*:)re"},
};

constexpr const char* cure_for_foreign_files =
    "import reads the files of Megatron-LM, Megatron-Bridge, NeMo, torchtitan and DeepSpeed. Import the "
    "job's "
    "Megatron log if it has one, or write the layout in a scenario.";

}  // namespace

void refuse_other_frameworks(const std::string& text, const std::string& file) {
  for (const auto& [framework, pattern] : foreign_formats) {
    if (RE2::PartialMatch(text, pattern))
      throw InputError("{}: is a file of {}, which trainsim cannot read. {}", file, framework,
                       cure_for_foreign_files);
  }
}

void refuse_unread_layout(const Tree& config, const Arguments& read) {
  static const RE2 layout_key(
      R"((tensor|pipeline|context|expert)\w*_parallel_(size|degree)|(tp|pp|cp|ep)(_size|_degree)?|(micro|global)_batch_size)");
  for (const Tree& child : config.children) {
    const std::string name = canonical(child.key);
    if (RE2::FullMatch(name, layout_key) && plain_number(child.text) > 1 && !read.values.contains(name))
      throw InputError(
          child.place.at(),
          "{} is in a section that trainsim does not know, so this is another framework's file. {}",
          printable(child.key), cure_for_foreign_files);
    refuse_unread_layout(child, read);
  }
}

}  // namespace trainsim
