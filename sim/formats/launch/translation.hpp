#pragma once

#include "models/scenario.hpp"
#include "sim/formats/launch/table.hpp"

namespace trainsim {

/// One of our keys, as a file has it.
struct Translated {
  std::string key;
  std::string value;
  std::string evidence;              ///< The settings behind it, if the file has any.
  std::size_t row = 0;               ///< Of the framework's table.
  std::vector<std::string> names{};  ///< Of those settings.
};

struct Translation {
  std::vector<Translated> keys;
  std::optional<std::int64_t> gpus;
  std::string software;
  std::vector<std::string> not_modelled;  ///< Each with its place.

  void apply_to(Tree& scenario, const std::string& file) const;
};

/// `known` is a scenario with what else is known, such as a model. `gpus` replaces the file's own count.
Translation translate(const Arguments& given, const Tree& known, std::optional<std::int64_t> gpus = {});

/// As many as this many GPUs make.
void set_replicas(Tree& scenario, std::int64_t gpus, const std::string& file);

/// A job's file, of any kind that `import` takes. Empty if it is of none.
std::optional<Arguments> load_arguments(const std::string& path);

struct JobSources {
  std::vector<Arguments> files;
  Tree base{};  ///< A scenario that they adjust, or null.
  std::optional<std::int64_t> gpus{};
  Tree given{};  ///< What flags say of the GPU and the model. The files go on top.
  std::vector<std::string> assignments{};
};

struct ImportedJob : Remarks {
  Tree scenario{};
  std::vector<std::string> not_modelled{};
  Arguments::Logged logged{};
  std::string files{};
};

/// A whole scenario, or an error that names all that is missing.
ImportedJob import_job(const JobSources& request);

/// Refuses a job that cannot be the one that its log tells of.
void check_against_log(ImportedJob& job, const Scenario& loaded);

struct LaunchFile : Remarks {
  std::string text{};
  std::vector<std::string> environment{};  ///< NAME=VALUE
};

struct LaunchTarget {
  Framework framework = Framework::megatron;
  Release release = Release::current;
  /// The user's own file, whose other settings are kept.
  struct Base {
    std::string text, file;
  };
  std::optional<Base> base{};
};

/// The scenario's layout as a framework's settings. Its layout must be chosen. Refuses what the framework
/// cannot do; what it merely has no setting for is carried along for `import`, and named in a warning.
LaunchFile as_launch_file(const LoadedScenario& loaded, const LaunchTarget& target);

}  // namespace trainsim
