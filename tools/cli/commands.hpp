#pragma once

#include "tools/cli/arguments.hpp"
#include "tools/report/report.hpp"

namespace trainsim {

struct Command {
  std::string_view name;
  Json (*run)(const Arguments&, const StudyOptions&);
  Report (*report)(const Json&);
  std::vector<Chart> (*charts)(const Json&) = nullptr;
};

const Command& command_named(std::string_view name);

StudyOptions study_options(const Arguments& arguments);

}  // namespace trainsim
