#pragma once

#include <optional>

#include "sim/study/study.hpp"

namespace trainsim {

/// One of `parameters` and `model`, and one of `gpus` and `deadline`.
struct SizeQuestion {
  std::optional<double> parameters;
  std::optional<std::string> model;
  double tokens = 0;
  std::optional<int> gpus;
  std::optional<Seconds> deadline;
  std::string gpu = "h100-sxm";
  double mfu = 0.40;
  double goodput = 0.95;
};

/// `trainsim size`: rules of thumb, with no simulation. The result's `scenario` is the text of a starter.
Json size_study(const SizeQuestion& question);

}  // namespace trainsim
