#pragma once

#include <any>
#include <deque>

#include "sim/formats/files/examples.hpp"
#include "sim/formats/files/files.hpp"
#include "sim/keys/parsers.hpp"
#include "sim/library/load.hpp"
#include "sim/report/result.hpp"
namespace CLI {
class App;
}

namespace trainsim {

/// Declares one command's flags. The references that it returns hold their values once the line is parsed.
class Flags {
 public:
  using Text = std::optional<std::string>;
  using Texts = std::vector<std::string>;

  explicit Flags(CLI::App& command);

  const Texts& files(const char* name, const char* help, int most = 1, bool is_required = true);
  const Texts& list(const char* flag, const char* type, const char* help, bool is_required = false);
  const bool& toggle(const char* flag, const char* help);

  template <class Parse>
  const auto& value(const char* flag, const char* type, const char* help, Parse parse,
                    bool is_required = false) {
    auto& parsed = hold<std::optional<decltype(parse(""))>>();
    add(flag, type, help, is_required, [&parsed, parse](const std::string& given) { parsed = parse(given); });
    return parsed;
  }
  /// A,B,C
  template <class Parse>
  const auto& values(const char* flag, const char* help, Parse parse) {
    auto& parsed = hold<std::vector<decltype(parse(""))>>();
    add(flag, "A,B", help, false, [&parsed, parse](const std::string& given) {
      std::ranges::transform(split_list(given), std::back_inserter(parsed), parse);
    });
    return parsed;
  }
  const Text& text(const char* flag, const char* type, const char* help, bool is_required = false);
  /// A file to write. It is checked before the work starts.
  const Text& output(const char* flag, const char* type, const char* help, bool is_required = false);

  /// A file, and --set.
  struct Input {
    const Texts& files;
    const Texts& set;
    Tree scenario(std::size_t index = 0) const { return load_scenario_tree(files[index], set); }
    Platform platform(Reading& reading) const {
      return load_platform(platform_named(files[0], set), reading);
    }
  };
  Input input(const char* name = "SCENARIO",
              const char* help = "A scenario's YAML file, or the name of an example", int most = 1);
  Input platform() { return input("PLATFORM", "A blueprint, a SimGrid XML file, or a scenario"); }
  const Texts& vary(bool is_required = false);
  /// --html and --jobs.
  void study();
  /// --details.
  void offer_details();

  const CLI::App& program() const;

  bool json = false;
  bool progress = false;
  bool details = false;
  Text html;
  std::optional<int> jobs;
  std::vector<const Text*> outputs;

 private:
  void add(const char* flag, const char* type, const char* help, bool is_required,
           const std::function<void(const std::string&)>& take);
  template <class Value>
  Value& hold() {
    return held_.emplace_back().emplace<Value>();
  }

  CLI::App& command_;
  std::deque<std::any> held_;
};

/// Text for another program, which is printed as it is.
struct Verbatim {
  std::string text;
};
using Answer = std::variant<Result, Verbatim>;
using Action = std::function<Answer(const StudyOptions&)>;

/// Defining one adds it to the program.
struct Command {
  const char* name;
  const char* summary;
  const char* example;
  Action (*declare)(Flags&);

  Command(const char* word, const char* what, const char* use, Action (*flags)(Flags&))
      : name(word), summary(what), example(use), declare(flags) {
    all()[name] = this;
  }
  static std::map<std::string, const Command*>& all();
};

inline void require_one_of(bool first, bool second, const std::string& flags) {
  if (first == second) throw InputError("give exactly one of " + flags + ".");
}

/// A name, a path or a map.
inline Tree given_by(const char* flag, const std::string& value) {
  const Place place = Place::of_flag(flag);
  return value.starts_with('{') ? parse_yaml(value, place.source) : Tree::scalar(value, place);
}

inline LoadedScenario load_point(const Tree& scenario, const Grid& grid, int point) {
  return load_scenario(with_assignments(scenario, grid.assignments(point), "--vary"));
}

/// The same for every spelling of one file, whether or not it exists yet.
std::filesystem::path in_full(const std::filesystem::path& path);

}  // namespace trainsim
