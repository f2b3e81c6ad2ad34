#include "sim/formats/yaml/reuse.hpp"

#include "models/limits.hpp"
#include "sim/formats/embedded.hpp"
#include "sim/formats/files/examples.hpp"
#include "sim/formats/files/files.hpp"
#include "sim/keys/catalog.hpp"

namespace trainsim {
namespace {

const EmbeddedFile* find_preset(Presets kind, std::string_view name) {
  const std::string wanted = canonical(fmt::format("{}/{}.yaml", name_of(kind), trim(name)));
  const auto files = preset_files();
  const auto found =
      std::ranges::find(files, wanted, [](const EmbeddedFile& file) { return canonical(file.name); });
  return found == files.end() ? nullptr : &*found;
}

std::string stem_of(const std::filesystem::path& path) { return path.stem().string(); }

/// For keys that have no default but their base's.
void restore_nulls(Tree& tree, const Tree& defaults) {
  for (Tree& child : tree.children) {
    const Tree* usual = defaults.find(child.key);
    if (usual == nullptr) continue;
    if (child.kind == Tree::Kind::null) child = *usual;
    restore_nulls(child, *usual);
  }
}

Tree required_keys_of(Tree model) {
  std::erase_if(model.children, [](const Tree& child) {
    return std::ranges::count(std::array{"layers", "hidden", "heads", "ffn", "vocab"},
                              canonical(child.key)) == 0;
  });
  return model;
}

/// Format 1 also had merged_dispatch for the dispatcher. Of the two, the one that was given last counts.
void migrate_merged_dispatch(Tree& software) {
  const Tree* merged = software.find("merged_dispatch");
  const Tree* named = software.find("dispatcher");
  if (merged != nullptr &&
      (named == nullptr || (named < merged && named->place.source != merged->place.source))) {
    bool merges = false;
    Reading unshown;
    Section(software, "training.software", unshown)
        .read({{"merged_dispatch", merges, parse_flag, unset(), ""}});
    software.set("dispatcher", Tree::scalar(merges ? "deepep" : "all-to-all", merged->place));
  }
  software.erase("merged_dispatch");
}

class Resolver {
 public:
  Resolver(Presets kind, const std::string& path, const FileLoader& load)
      : kind_(kind), path_(path), load_(load) {}

  Resolved resolve(Tree tree) {
    if (tree.is_scalar()) return follow(tree);
    if (kind_ == Presets::software) migrate_merged_dispatch(tree);
    const Tree* named = tree.find("base");
    const Tree base = named != nullptr ? *named : Tree();
    tree.erase("base");
    if (base.kind == Tree::Kind::null) return {std::move(tree), "custom"};
    if (base.kind == Tree::Kind::list)
      fail(base, "base takes one name or path, not a list. Chain the files instead.");
    Resolved resolved = resolve(base);
    if (kind_ == Presets::models) restore_nulls(tree, required_keys_of(resolved.tree));
    if (kind_ == Presets::gpus || kind_ == Presets::software) restore_nulls(tree, preset_);
    resolved.tree = merge(std::move(resolved.tree), std::move(tree));
    return resolved;
  }

 private:
  [[noreturn]] void fail(const Tree& at, const std::string& message, const Cures& cures = {}) const {
    throw InputError(at.place.at(path_.empty() ? "base" : path_), message, cures);
  }

  Resolved follow(const Tree& name) {
    if (const EmbeddedFile* preset = find_preset(kind_, name.text)) {
      const Origin origin = kind_ == Presets::models ? Origin::measured : Origin::assumed;
      const auto source =
          Place::in({"built-in " + stem_of(preset->name), {}, origin, stem_of(preset->name)}).source;
      preset_ = resolve(parse_yaml(preset->text, source)).tree;
      return {preset_, stem_of(preset->name), true};
    }
    const std::filesystem::path file = path_named_by(name);
    check_is_readable(file);
    std::error_code ignored;
    if (file != "-" && !std::filesystem::exists(file, ignored) && !example_text(file)) {
      const bool looks_like_path = kind_ == Presets::none || contains(name.text, "/") ||
                                   contains(name.text, ".yaml") || contains(name.text, ".json");
      if (looks_like_path)
        fail(name,
             fmt::format("there is no file {}. A path starts from the folder of the file that names it.",
                         printable(file.string())));
      const std::string key = canonical(name.key) == "base" ? path_ + ".base" : path_;
      fail(name,
           fmt::format("{} is neither built in nor a file. {}", in_quotes(name.text),
                       suggest(name.text, preset_names(kind_))),
           cures_for_misspelling(key, closest(name.text, preset_names(kind_))));
    }
    const std::filesystem::path identity = std::filesystem::weakly_canonical(file, ignored);
    if (std::ranges::count(chain_, identity) > 0)
      fail(name, fmt::format("{} is its own base, in a cycle. Remove one of the base keys.", file.string()));
    if (chain_.size() > limits::base_depth)
      fail(name,
           fmt::format("base is past the limit of {} files deep. Merge some of them.", limits::base_depth));
    chain_.push_back(identity);
    Tree loaded = load_(file);
    if (!loaded.is_map())
      throw InputError(loaded.place.at(), "{}. Write \"key: value\" lines; docs/reference has examples.",
                       loaded.kind == Tree::Kind::null ? "the file is empty" : "the file has no keys");
    Resolved resolved = resolve(std::move(loaded));
    if (resolved.name == "custom") resolved.name = stem_of(file);
    return resolved;
  }

  Presets kind_;
  const std::string& path_;
  const FileLoader& load_;
  std::vector<std::filesystem::path> chain_;
  Tree preset_;  ///< At the bottom of the chain.
};

}  // namespace

std::vector<std::string> preset_names(Presets kind) {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : preset_files()) {
    if (file.name.starts_with(fmt::format("{}/", name_of(kind)))) names.push_back(stem_of(file.name));
  }
  return names;
}

bool names_a_file(std::string_view key, std::string_view value) {
  const auto row = key_facts().find(key);
  return row != key_facts().end() && row->second.names &&
         find_preset(row->second.names->presets, value) == nullptr;
}

std::string digest_of_presets() {
  std::uint64_t sum = 0;
  for (const EmbeddedFile& file : preset_files()) sum += mix(mix(0, file.name), file.text);
  return fmt::format("{:016x}", sum);
}

std::string preset_summary(Presets kind, std::string_view name) {
  return std::string(trim(split(find_preset(kind, name)->text, '\n').front().substr(1)));
}

Tree load_yaml_file(const std::filesystem::path& path) {
  // What the shell's <(...) names has no folder of its own.
  const std::filesystem::path folder = path.parent_path() == "/dev/fd" ? "" : path.parent_path();
  return parse_yaml(read_text(path, limits::yaml_bytes),
                    Place::in({printable(path.lexically_normal().string()), folder}).source);
}

std::filesystem::path path_named_by(const Tree& scalar) {
  std::filesystem::path path = scalar.place.source->folder / trim(scalar.text);
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored)) return path;
  // As written on Windows.
  std::string slashed = path.string();
  std::ranges::replace(slashed, '\\', '/');
  return slashed;
}

Resolved resolve(Tree tree, Presets kind, const std::string& path, const FileLoader& load) {
  return Resolver(kind, path, load).resolve(std::move(tree));
}

NamedSection open_reusable(Section& parent, std::string_view key, Presets kind, const std::string& usual,
                           const FileLoader& load, const std::function<bool(const Tree&)>& is_partial) {
  const Tree* given = parent.raw(key);
  const Tree fallback = Tree::scalar(usual, Place::in({"default", {}, Origin::assumed}));
  const Tree& written = given != nullptr ? *given : fallback;
  Resolved resolved = resolve(written, kind, parent.path_of(key), load);
  if (!resolved.is_preset && is_partial && resolved.tree.is_map() && is_partial(resolved.tree)) {
    resolved = resolve(merge(fallback, std::move(resolved.tree)), kind, parent.path_of(key), load);
  }
  const Tree* named = written.is_map() ? written.find("base") : &written;
  parent.record(key, resolved.name, (named != nullptr ? named : &written)->place);
  return {Section(std::move(resolved.tree), parent.path_of(key), parent.reading()), printable(resolved.name),
          resolved.is_preset};
}

}  // namespace trainsim
