#include "sim/formats/yaml/tree.hpp"

#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <boost/range/adaptor/reversed.hpp>
#include <charconv>
#include <map>
#include <sstream>
#include <utility>

#include "models/limits.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

/// Builds from the parser's events, because yaml-cpp's own nodes hide repeated keys and expand aliases
/// lazily.
class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  Tree take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // yaml-cpp can report empty documents without end when it is stuck on a stray token.
    if (++documents_ > limits::nesting)
      fail(place_of(mark), "this is not valid YAML. Check the commas, brackets and indentation here.");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add({.place = place_of(mark)}, anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    add(Tree::scalar(value, place_of(mark)), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) fail(place_of(mark), "this alias refers to itself. Write the value out.");
    charge(found->second, place_of(mark), static_cast<int>(open_.size()));
    add(found->second, 0);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Tree::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Tree::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Tree tree;
    YAML::anchor_t anchor;
    std::optional<Tree> key{};
    std::map<std::string, int> lines_of_keys{};
    std::vector<Tree> inherited{};
  };

  Place place_of(const YAML::Mark& mark) const { return {source_, mark.line + 1}; }
  [[noreturn]] static void fail(const Place& place, const std::string& message) {
    throw InputError(place.at(), message);
  }

  void charge(const Tree& tree, const Place& place, int depth) {
    constexpr std::size_t bytes_per_value = 100;
    values_ += 1 + (tree.text.size() + tree.key.size()) / bytes_per_value;
    if (values_ > limits::yaml_values)
      fail(place,
           fmt::format("the file, with its aliases written out, is past the limit of {} values. Use fewer.",
                       limits::yaml_values));
    if (depth > limits::nesting)
      fail(place,
           fmt::format("nesting is past the limit of {} levels. Check the brackets and the indentation.",
                       limits::nesting));
    for (const Tree& child : tree.children) charge(child, place, depth + 1);
  }

  void open(Tree::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.push_back({{.kind = kind, .place = place_of(mark)}, anchor});
    charge({}, place_of(mark), static_cast<int>(open_.size()));
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    for (Tree& entry : closed.inherited) {
      if (closed.lines_of_keys.emplace(canonical(entry.key), 0).second)
        closed.tree.children.push_back(std::move(entry));
    }
    add(std::move(closed.tree), closed.anchor);
  }

  void add(Tree tree, YAML::anchor_t anchor) {
    charge(anchor != 0 ? tree : Tree(), tree.place, 0);
    if (anchor != 0) anchors_[anchor] = tree;
    if (open_.empty()) {
      if (tree.kind == Tree::Kind::null) return;
      if (root_.kind != Tree::Kind::null)
        fail(tree.place, "a second YAML document starts here. Keep one in each file.");
      root_ = std::move(tree);
      return;
    }
    Open& parent = open_.back();
    if (!parent.tree.is_map()) return parent.tree.children.push_back(std::move(tree));
    if (!parent.key) {
      if (!tree.is_scalar())
        fail(tree.place, "a key must be a plain word. Check the colons, commas and brackets.");
      parent.key = std::move(tree);
      return;
    }
    const Tree key = *std::exchange(parent.key, std::nullopt);
    if (key.text == "<<" && tree.is_map()) {
      std::ranges::move(tree.children, std::back_inserter(parent.inherited));
      return;
    }
    const auto [first, is_new] = parent.lines_of_keys.emplace(canonical(key.text), key.place.line);
    if (!is_new)
      fail(key.place, fmt::format("the key {} is repeated; it is also on line {}. Keep one.",
                                  in_quotes(key.text), first->second));
    tree.key = key.text;
    tree.place = key.place;
    parent.tree.children.push_back(std::move(tree));
  }

  std::shared_ptr<const Source> source_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Tree> anchors_;
  std::size_t values_ = 0;
  int documents_ = 0;
  Tree root_;
};

auto child_named(std::vector<Tree>& children, std::string_view name) {
  return std::ranges::find(children, canonical(name), [](const Tree& child) { return canonical(child.key); });
}

/// A run has one length, so giving one of these takes back the others from the base.
void drop_rival_lengths(Tree& base, const Tree& overlay) {
  constexpr std::array lengths{"duration", "tokens", "steps"};
  if (canonical(overlay.key) != "training" ||
      std::ranges::none_of(lengths, [&](const char* key) { return overlay.find(key); }))
    return;
  for (const char* key : lengths) base.erase(key);
}

/// Whether each of its keys is the number of one of the list's items.
bool changes_items(const Tree& overlay, const Tree& list) {
  return !overlay.children.empty() && std::ranges::all_of(overlay.children, [&](const Tree& child) {
    std::size_t index = 0;
    const char* end = child.key.data() + child.key.size();
    const auto [stop, error] = std::from_chars(child.key.data(), end, index);
    return error == std::errc() && stop == end && index < list.children.size();
  });
}

/// yaml-cpp scans a whole run of opening brackets before it reports the first, at great cost in memory.
void check_brackets(std::string_view text, const std::shared_ptr<const Source>& source) {
  constexpr int deepest = 1000;
  Place place{source, 1};
  int depth = 0;
  for (const char letter : text) {
    place.line += letter == '\n' ? 1 : 0;
    depth += letter == '[' || letter == '{' ? 1 : (letter == ']' || letter == '}') && depth > 0 ? -1 : 0;
    if (depth > deepest)
      throw InputError(place.at(), "nesting is past the limit of {} levels. Check the brackets.",
                       limits::nesting);
    if (letter == '\0')
      throw InputError(place.at(), "this is not a text file. Save it as YAML or JSON, in UTF-8.");
  }
}

}  // namespace

Location Place::at(std::string key) const {
  return {source ? source->name : "input", source && !source->is_flag ? line : 0, std::move(key)};
}

const Tree* Tree::find(std::string_view name) const {
  const std::string wanted = canonical(name);
  const auto found =
      std::ranges::find_if(children, [&](const Tree& child) { return canonical(child.key) == wanted; });
  return found == children.end() || found->kind == Kind::null ? nullptr : &*found;
}

const Tree* Tree::at_path(std::string_view path) const {
  const Tree* value = this;
  for (const std::string_view name : split(path, '.')) value = value != nullptr ? value->find(name) : nullptr;
  return value;
}

void Tree::erase(std::string_view name) {
  if (const auto found = child_named(children, name); found != children.end()) children.erase(found);
}

void Tree::set(std::string_view path, Tree value) {
  const std::vector<std::string_view> keys = split(path, '.');
  if (keys.size() > limits::nesting)
    throw InputError(value.place.at(), "nesting is past the limit of {} levels. Shorten the key.",
                     limits::nesting);
  for (const std::string_view name : boost::adaptors::reverse(keys)) {
    Tree parent = map(value.place);
    value.key = trim(name);
    parent.children.push_back(std::move(value));
    value = std::move(parent);
  }
  value.key = key;
  *this = merge(std::move(*this), std::move(value));
}

Tree parse_yaml(std::string_view text, const std::shared_ptr<const Source>& source) {
  check_brackets(text, source);
  TreeBuilder builder(source);
  try {
    std::istringstream stream{std::string(text)};
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw InputError(Place{source, error.mark.line + 1}.at(), "this is not valid YAML ({}). {}",
                     printable(error.msg),
                     contains(text, "\n\t") ? "Indent with spaces, not tabs."
                                            : "Check the indentation, colons, quotes and brackets.");
  }
  Tree root = builder.take();
  if (!root.place.source) root.place = {source, 1};
  return root;
}

Tree merge(Tree base, Tree overlay) {
  if (!overlay.is_map()) return overlay;
  if (base.is_scalar() && overlay.find("base") == nullptr) {
    overlay.erase("base");
    base.key = "base";
    overlay.children.insert(overlay.children.begin(), std::move(base));
    return overlay;
  }
  if (base.kind == Tree::Kind::list && changes_items(overlay, base)) {
    for (Tree& child : overlay.children) {
      Tree& item = base.children[std::stoul(std::exchange(child.key, ""))];
      item = merge(std::move(item), std::move(child));
    }
    return base;
  }
  if (!base.is_map()) return overlay;
  drop_rival_lengths(base, overlay);
  for (Tree& child : overlay.children) {
    const auto existing = child_named(base.children, child.key);
    if (existing == base.children.end()) {
      base.children.push_back(std::move(child));
    } else {
      *existing = merge(std::move(*existing), std::move(child));
    }
  }
  // A missing key is best reported where the user can add it.
  if (!base.place.source || base.place.source->origin != Origin::user) base.place = overlay.place;
  base.key = overlay.key;
  return base;
}

void apply_assignment(Tree& tree, std::string_view assignment, std::string_view flag) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos || equals == 0)
    throw InputError("{} {}: write KEY=VALUE, such as recovery.restart=3min.", flag, in_quotes(assignment));
  apply_change(tree, {std::string(assignment.substr(0, equals)), std::string(assignment.substr(equals + 1))},
               flag);
}

void apply_change(Tree& tree, const Change& change, std::string_view flag) {
  const auto source =
      Place::of_flag(printable(fmt::format("{} {}={}", flag, change.key, change.value))).source;
  const std::string_view text = trim(change.value);
  const bool is_yaml = text.empty() || contains("{[\"'~", text.substr(0, 1)) || lowercase(text) == "null";
  tree.set(change.key, is_yaml ? parse_yaml(text, source) : Tree::scalar(printable(text), {source}));
}

}  // namespace trainsim
