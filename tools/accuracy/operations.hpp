#pragma once

#include "sim/study/spread.hpp"
#include "tools/accuracy/cases.hpp"
// The defaults for goodput and for saves, against what operators have published.

namespace trainsim {

struct RealGoodput {
  std::string run, publisher;
  int gpus = 0;
  bool is_recent = false;  ///< The length of a stop is fitted to these.
  double measured = 0;
  Spread<double> stated{};
  Spread<double> left_out{};  ///< With the length of a stop refitted without its publisher.
};

struct GoodputScore {
  double median_error = 0;  ///< Of the median that is stated.
  double inside = 0;        ///< The share of the runs that lie in the stated range.
};

std::vector<RealGoodput> real_goodputs();
GoodputScore score_of(const std::vector<RealGoodput>& runs, Spread<double> RealGoodput::*prediction);

struct RealSave {
  std::string run, publisher;
  std::string figure;  ///< stall_s, save_s or load_s.
  int gpus = 0;
  Seconds measured, stated;
  Seconds coordination;  ///< The part of `stated` that is fitted.
  Seconds left_out{};    ///< With that part refitted without its publisher.
};

std::vector<RealSave> real_saves();
/// The median of the factors by which the predictions of one figure are off.
double median_factor(const std::vector<RealSave>& saves, const std::string& figure,
                     Seconds RealSave::*prediction);

std::string goodput_tables(const std::vector<RealGoodput>& runs);
std::string save_tables(const std::vector<RealSave>& saves);

}  // namespace trainsim
