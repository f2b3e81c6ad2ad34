#include "sim/formats/files/examples.hpp"

#include "models/input_error.hpp"
#include "sim/formats/embedded.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

constexpr std::string_view examples_root = "/built-in";

std::optional<std::filesystem::path> find_example(const std::filesystem::path& name) {
  for (const char* folder : {"scenarios/", "platforms/"}) {
    for (const EmbeddedFile& file : example_files()) {
      if (file.name.starts_with(folder) &&
          canonical(file.name).ends_with(canonical("/" + name.string() + ".yaml")))
        return example_path(file.name);
    }
  }
  return std::nullopt;
}

}  // namespace

std::filesystem::path example_path(std::string_view name) {
  return std::filesystem::path(examples_root) / name;
}

std::optional<std::string_view> example_text(const std::filesystem::path& path) {
  const std::string inside = path.lexically_normal().lexically_relative(examples_root);
  const auto files = example_files();
  const auto found = std::ranges::find(files, inside, &EmbeddedFile::name);
  return found == files.end() ? std::nullopt : std::optional(found->text);
}

std::vector<std::string> example_names(std::string_view folder) {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : example_files()) {
    if (file.name.starts_with(folder) && file.name.ends_with(".yaml"))
      names.push_back(std::filesystem::path(file.name.substr(folder.size() + 1)).replace_extension());
  }
  return names;
}

std::filesystem::path file_or_example(const std::filesystem::path& named) {
  std::error_code ignored;
  const bool is_there = std::filesystem::exists(named, ignored);
  if (named == "-" || (is_there && !std::filesystem::is_directory(named, ignored))) return named;
  const std::string shown = printable(named.string());
  if (named.has_extension()) {
    // A path never stands for an example: it may be the user's own copy, named from the wrong folder.
    if (is_there || example_text(named) || !find_example(named.stem())) return named;
    throw InputError("{}: there is no such file. Check the path, or write {} for the built-in example.",
                     shown, named.stem().string());
  }
  for (const char* extension : {".yaml", ".yml", ".json"}) {
    if (std::filesystem::exists(named.string() + extension, ignored))
      throw InputError("{0}: there is no such file, but there is {0}{1}. Write its whole name.", shown,
                       extension);
  }
  if (const auto example = find_example(named)) return *example;
  if (is_there || named.is_absolute()) return named;
  throw InputError("{}: is neither a file nor a built-in example. {}", shown,
                   suggest(named.string(), example_names("scenarios")));
}

}  // namespace trainsim
