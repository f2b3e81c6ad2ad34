#include <re2/re2.h>

#include "models/limits.hpp"
#include "sim/formats/launch/readers.hpp"
#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

// OmegaConf's references, such as ${.hidden_size}, with the arithmetic that NeMo adds to them.

namespace trainsim {
namespace {

using Path = std::vector<std::string>;

class References {
 public:
  explicit References(const Tree& root) : root_(root) {}

  /// `map` is the path of the map that holds the value. Empty if something that it refers to is elsewhere.
  std::optional<std::string> resolved(std::string text, const Path& map, int depth = 0) {
    static const RE2 innermost(R"(\$\{([^${}]*)\})");
    constexpr int most_lookups = 100'000;
    constexpr std::size_t longest = 1000;
    re2::StringPiece inner;
    while (RE2::PartialMatch(text, innermost, &inner)) {
      if (depth > limits::nesting || ++lookups_ > most_lookups || text.size() > longest) return std::nullopt;
      const std::string_view expression = trim({inner.data(), inner.size()});
      const std::optional<std::string> value =
          contains(expression, ":") ? computed(expression) : looked_up(expression, map, depth);
      if (!value) return std::nullopt;
      text.replace(inner.data() - text.data() - 2, inner.size() + 3, *value);
    }
    return text;
  }

 private:
  static std::optional<std::string> computed(std::string_view call) {
    const std::string_view name = trim(call.substr(0, call.find(':')));
    const std::vector<std::string_view> given = split(call.substr(call.find(':') + 1), ',');
    const std::optional<double> first = plain_number(trim(given.front()));
    const std::optional<double> second = plain_number(trim(given.back()));
    if (given.size() != 2 || !first || !second) return std::nullopt;
    if (name == "multiply") return fmt::format("{:.15g}", *first * *second);
    if (name == "sum" || name == "add") return fmt::format("{:.15g}", *first + *second);
    if (name == "int_div" && *second != 0) return fmt::format("{:.15g}", std::floor(*first / *second));
    return std::nullopt;
  }

  /// One dot starts at the map itself, and each further one at the map above.
  std::optional<std::string> looked_up(std::string_view reference, Path path, int depth) {
    const std::size_t dots = std::min(reference.find_first_not_of('.'), reference.size());
    if (dots > path.size() + 1) return std::nullopt;
    path.resize(dots == 0 ? 0 : path.size() + 1 - dots);
    for (const std::string_view name : split(reference.substr(dots), '.')) path.emplace_back(name);
    const Tree* target = root_.at_path(fmt::format("{}", fmt::join(path, ".")));
    if (target == nullptr || !target->is_scalar()) return std::nullopt;
    path.pop_back();
    return resolved(target->text, path, depth + 1);
  }

  const Tree& root_;
  int lookups_ = 0;
};

void resolve_under(Tree& map, Path& path, References& references) {
  for (Tree& child : map.children) {
    if (child.is_scalar()) child.text = references.resolved(child.text, path).value_or(child.text);
    if (!child.is_map()) continue;
    path.push_back(child.key);
    resolve_under(child, path, references);
    path.pop_back();
  }
}

}  // namespace

Tree with_references_resolved(const Tree& config) {
  References references(config);
  Tree whole = config;
  Path path;
  resolve_under(whole, path, references);
  return whole;
}

}  // namespace trainsim
