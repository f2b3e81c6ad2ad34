#include "sim/formats/sweep/fingerprint.hpp"

#include "models/limits.hpp"
#include "models/random.hpp"
#include "sim/formats/chakra/chakra.hpp"
#include "sim/formats/files/files.hpp"
#include "sim/formats/platform/xml.hpp"
#include "sim/formats/scenario/scenario.hpp"
#include "sim/formats/yaml/reuse.hpp"
#include "sim/keys/catalog.hpp"

namespace trainsim {

/// By a key's own name, since a plan holds parts of scenarios under other paths.
static std::optional<Named::File> file_named_by(std::string_view name) {
  for (const auto& [path, facts] : key_facts()) {
    if (facts.names && split(path, '.').back() == name) return facts.names->file;
  }
  return std::nullopt;
}

Fingerprint::Fingerprint(const Tree& scenario, const Grid& grid) {
  Tree unnamed = scenario;
  unnamed.erase("name");
  std::uint64_t sum = digest_of(unnamed, 0);
  for (int point = 0; point < grid.size(); ++point)
    sum = mix(sum, digest_of(with_assignments(Tree::map({}), grid.assignments(point), "--vary"), 0));
  text_ = fmt::format("{:016x}", sum);
}

void Fingerprint::check_files() const {
  for (const auto& [path, file] : files_) {
    std::error_code ignored;
    if (std::filesystem::last_write_time(path, ignored) == file.written) continue;
    throw InputError(
        "{}: changed while the work ran. Put it back and run the command again, or choose another folder "
        "with "
        "-o.",
        path.string());
  }
}

std::uint64_t Fingerprint::digest_of(const Tree& tree, int depth) {
  const std::string key = canonical(tree.key);
  if (!tree.is_scalar()) {
    std::uint64_t sum = 0;
    for (const Tree& child : tree.children) sum += digest_of(child, depth);
    return mix(mix(0, key), sum);
  }
  const std::optional<Named::File> kind = file_named_by(key);
  if (kind == Named::File::traces) {
    std::uint64_t sum = 0;
    for (const auto& [rank, path] : chakra_files(path_named_by(tree)))
      read_blocks(path, limits::trace_bytes, [&](std::string_view block) { sum = mix(sum, block); });
    return sum;
  }
  std::error_code ignored;
  std::filesystem::path file = kind ? path_named_by(tree) : "";
  if (std::filesystem::is_directory(file, ignored)) file /= "config.json";
  return std::filesystem::is_regular_file(file, ignored)
             ? mix(mix(0, key), digest_of_file(file, kind == Named::File::table, depth))
             : mix(mix(0, key), tree.text);
}

std::uint64_t Fingerprint::digest_of_file(const std::filesystem::path& path, bool is_data, int depth) {
  const auto [entry, is_new] = files_.try_emplace(path, File{std::filesystem::last_write_time(path)});
  std::uint64_t& digest = entry->second.digest;
  if (!is_new || depth > 2 * limits::base_depth) return digest;
  try {
    if (!is_data && !is_xml_file(path)) return digest = digest_of(load_yaml_file(path), depth + 1);
    const std::string text = read_text(path, limits::xml_bytes);
    Remarks unused;
    // A platform's properties can name files too.
    return digest = mix(
               is_data ? 0 : digest_of(read_platform_xml(text, path.string(), unused).properties, depth + 1),
               text);
  } catch (const InputError& error) {
    return digest = mix(0, error.what());
  }
}

}  // namespace trainsim
