#pragma once

#include <map>
#include <set>

#include "models/training/framework.hpp"
#include "sim/formats/yaml/tree.hpp"

namespace trainsim {

/// A job's settings under its framework's own names: those of Megatron's log, or TOML's and JSON's keys
/// joined by dots. A list is its items with blanks between.
struct Arguments {
  struct Value {
    std::string text;
    Location place;
    bool is_asked_for = false;  ///< It was joined to a dump from a file that is none.
  };
  /// What it means that a name is absent.
  enum class Absence { usual, unknown };

  Framework framework = Framework::megatron;
  std::string file;
  Absence absence = Absence::usual;
  bool is_dump = false;  ///< It lists defaults too, so a name says nothing of what the user asked for.
  std::map<std::string, Value, std::less<>> values{};
  /// KEY=VALUE of ours, which `export` left for what the framework has no setting for.
  std::vector<std::string> carried{};
  bool is_yaml = false;
  /// What a log says of the job that ran, to check an import against.
  struct Logged {
    std::optional<double> parameters;
    std::optional<Bytes> peak_memory;  ///< On the fullest GPU that reported.
    bool tells_gpus = false;
  } logged{};

  void set(std::string_view name, std::string_view text, const Location& place);
  /// Takes a comment that `export` wrote.
  void carry(std::string_view line);
  /// Adds a later file of the same framework, as if it were the rest of this one.
  void join(const Arguments& later);
};

inline constexpr std::string_view carried_mark = "trainsim:";

/// Reads arguments, and keeps track of which. None, null and auto count as absent. A `usual` value stands in
/// only where the file's kind has defaults.
class Said {
 public:
  explicit Said(const Arguments& arguments) : arguments_(arguments) {}

  bool lists(std::string_view name) const { return arguments_.values.contains(name); }
  bool knows(std::string_view name) const { return lists(name) || has_defaults(); }
  bool has_defaults() const { return arguments_.absence == Arguments::Absence::usual && takes_defaults; }
  bool is_dump() const { return arguments_.is_dump; }

  /// In lower case.
  std::optional<std::string> word(std::string_view name, const char* usual = nullptr);
  std::vector<std::string> words(std::string_view name);
  std::optional<std::int64_t> count(std::string_view name, std::optional<std::int64_t> usual = {});
  std::optional<bool> is_on(std::string_view name, std::optional<bool> usual = false);
  bool on(std::string_view name) { return is_on(name) == true; }
  /// As it was written.
  std::string text(std::string_view name);

  [[noreturn]] void fail(std::string_view name, const std::string& message) const;

  /// "name = value" of what was read since the last call.
  std::string take_evidence();
  const std::vector<std::string>& lately() const { return lately_; }
  const std::set<std::string, std::less<>>& used() const { return used_; }

  /// What the file does not tell by itself.
  std::optional<std::int64_t> gpus, layers, replicas;
  bool has_experts = false;
  /// False while reading what is known from elsewhere, which the framework's defaults must not replace.
  bool takes_defaults = true;

 private:
  const Arguments& arguments_;
  std::set<std::string, std::less<>> used_;
  std::vector<std::string> lately_;
};

}  // namespace trainsim
