#pragma once

#include <functional>
#include <variant>

#include "models/scenario.hpp"
#include "sim/formats/launch/arguments.hpp"

namespace trainsim {

// The one table between a scenario's keys and a framework's settings. `import`, `export` and `calibrate` all
// go through it.

/// Settings as they are exported.
class Written {
 public:
  using Value = std::variant<bool, std::int64_t, std::string, std::vector<std::string>>;

  using Entry = std::pair<std::string, Value>;

  explicit Written(const LoadedScenario& loaded)
      : phase(loaded.scenario.main()),
        job(phase.job),
        layout(job.layout),
        software(job.training.software),
        reading_(loaded.reading) {}

  /// Null if the scenario has no such key.
  const Setting* setting(std::string_view key) const;
  template <class Given>
  void set(std::string_view name, Given value) {
    values.emplace_back(name, std::move(value));
  }
  void set(std::string_view name, const char* text) { values.emplace_back(name, std::string(text)); }
  void set(std::string_view name, int number) { values.emplace_back(name, std::int64_t{number}); }
  /// The scenario's length, if it is an amount of work.
  std::optional<std::int64_t> steps() const;

  const Phase& phase;
  const Job& job;
  const Layout& layout;
  const Software& software;
  std::vector<Entry> values;

 private:
  const Reading& reading_;
};

/// A value as a scenario has it; empty where the file does not say.
using Found = std::optional<std::string>;

struct Mapping {
  std::string_view key;
  std::function<Found(Said&)> read;
  std::function<void(Written&)> write{};  ///< Empty if another row writes it.
};

/// Each a setting in use that affects speed or memory, and what it does.
struct Unmodelled : std::vector<std::pair<std::string, std::string>> {
  void add(bool applies, const char* name, const char* what) {
    if (applies) emplace_back(name, what);
  }
};

struct Dialect {
  std::vector<Mapping> rows;
  std::optional<std::int64_t> (*gpus)(Said&);
  const char* (*software)(Said&);  ///< The profile that is nearest.
  Unmodelled (*not_modelled)(Said&);
  const char* harmless;  ///< A pattern for the names that affect neither.
  /// Gives the settings of another release the names that the rows have, once all files are joined.
  Arguments (*renamed)(Arguments) = nullptr;
};

const Dialect& dialect_of(Framework framework);

// For the three tables.

const Dialect& megatron_dialect();
const Dialect& titan_dialect();
const Dialect& deepspeed_dialect();

Arguments under_the_names_of_toml(Arguments titans);
/// torchtitan's settings under today's names. Those that only its Python can set are left out.
std::vector<Written::Entry> under_current_names(const Written& titans);

/// From torchrun's flags.
std::optional<std::int64_t> launched_gpus(Said& said);

inline Found found(std::optional<std::int64_t> number) {
  return number ? Found(std::to_string(*number)) : std::nullopt;
}
inline Found found(std::optional<bool> is_on) {
  return is_on ? Found(*is_on ? "true" : "false") : std::nullopt;
}

Mapping count_row(std::string_view key, std::string_view name, std::optional<std::int64_t> usual = {});
Mapping switch_row(std::string_view key, std::string_view name, bool usual = false, bool is_opposite = false);
/// Pairs of their word and ours. The first of ours that matches is written.
Mapping choice_row(std::string_view key, std::string_view name,
                   const std::vector<std::pair<std::string, std::string>>& words, const char* usual);
/// A row that is neither read nor written where it changes nothing.
Mapping only_if(bool (*is_read)(Said&), bool (*is_written)(const Written&), const Mapping& row);

/// Writes out repeats such as (tt|)*3 and [0]*3+[1]*11.
std::string with_repeats(Said& said, std::string_view name);

}  // namespace trainsim
