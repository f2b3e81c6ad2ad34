#include "sim/formats/hugging_face/formula.hpp"

#include <re2/re2.h>

#include <cctype>
#include <charconv>
#include <utility>

#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

namespace trainsim::hugging_face {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Value truth(bool holds) { return {holds ? 1.0 : 0.0}; }

Value value_of_text(std::string_view text, const Tree* written) {
  const std::string word = lowercase(trim(text));
  if (is_listed(word, "true yes on")) return {1, {}, written};
  if (word.empty() || is_listed(word, "false no off auto none")) return {0, {}, written};
  try {
    if (word.find_first_of("0123456789") <= 1) return {parse_number(text), {}, written};
  } catch (const BadValue&) {
    // It is refused only if it is used as a number.
  }
  return {not_a_number, text, written};
}

bool are_equal(const Value& left, const Value& right) {
  return left.amount == right.amount || (!left.word.empty() && left.word == right.word);
}

/// Whether `text` is that word or that whole number. Long lists are searched with it for each layer.
bool spells(std::string_view text, const Value& value) {
  if (!value.word.empty()) return text == value.word;
  text = trim(text);
  int number = 0;
  return std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc() &&
         number == value.amount && value.missing.empty();
}

/// Of a list, or of a word that is a list with commas or blanks.
bool is_member(const Value& item, const Value& list) {
  const auto matches = [&](std::string_view text) { return spells(text, item); };
  if (list.word.empty())
    return list.written != nullptr && std::ranges::any_of(list.written->children, matches, &Tree::text);
  return std::ranges::any_of(contains(list.word, ",") ? split(list.word, ',') : words_of(list.word), matches);
}

std::size_t length_of(const Value& value) {
  return value.word.size() + (value.written != nullptr ? value.written->children.size() : 0);
}

/// A number stands for a list that holds it throughout.
Value element(const Value& whole, const Value& index) {
  if (!std::isnan(whole.amount)) return whole;
  if (whole.written != nullptr && whole.written->is_map()) {
    const auto& entries = whole.written->children;
    const auto found =
        std::ranges::find_if(entries, [&](const Tree& entry) { return spells(entry.key, index); });
    return Value::of(found != entries.end() ? &*found : nullptr);
  }
  if (!(index.amount >= 0 && index.amount < static_cast<double>(length_of(whole)))) return {};
  const auto at = static_cast<std::size_t>(index.amount);
  if (whole.word.empty()) return Value::of(&whole.written->children[at]);
  return {not_a_number, whole.word.substr(at, 1), whole.written};
}

Value combine(const Value& left, std::string_view sign, const Value& right) {
  if (sign == "==" || sign == "!=") return truth(are_equal(left, right) == (sign == "=="));
  if (sign == "in") return truth(is_member(left, right));
  const double a = left.number();
  const double b = right.number();
  if (sign == "<" || sign == ">=") return truth((a < b) == (sign == "<"));
  if (sign == ">" || sign == "<=") return truth((a > b) == (sign == ">"));
  if (sign == "+") return {a + b};
  if (sign == "-") return {a - b};
  if (sign == "*") return {.amount = a * b, .missing = a == 0 ? left.missing : right.missing};
  if (b == 0) return {};
  return {sign == "/" ? a / b : sign == "//" ? std::floor(a / b) : a - b * std::floor(a / b)};
}

/// By recursive descent, with Python's precedence.
class FormulaParser {
 public:
  explicit FormulaParser(std::string_view text) : text_(text), rest_(text) { take(); }

  Formula whole() {
    Formula formula = choice();
    expect("");
    return formula;
  }

 private:
  std::string_view take() {
    static const RE2 token(R"(\s*([\w$.]+|'[^']*'|[=!<>]=|//|\S|$))");
    re2::StringPiece rest(rest_.data(), rest_.size());
    re2::StringPiece next;
    RE2::Consume(&rest, token, &next);
    rest_ = {rest.data(), rest.size()};
    return std::exchange(next_, {next.data(), next.size()});
  }
  bool skip(std::string_view token) {
    if (next_ != token) return false;
    take();
    return true;
  }
  void expect(std::string_view token) {
    if (!skip(token)) throw std::logic_error(fmt::format("expected \"{}\" in the formula {}", token, text_));
  }
  Formula up_to(std::string_view closing) {
    Formula formula = choice();
    expect(closing);
    return formula;
  }

  Formula choice() {
    Formula chosen = operation(0);
    if (!skip("if")) return chosen;
    return {"if", {operation(0), chosen, skip("else") ? choice() : Formula{"0"}}};
  }

  Formula operation(std::size_t level) {
    static constexpr std::array<std::string_view, 5> signs{"or", "and", "== != < <= > >= in", "+ -",
                                                           "* / // %"};
    constexpr std::size_t comparison = 2;
    if (level == signs.size()) return operand();
    if (level == comparison && skip("not")) return {"not", {operation(level)}};
    Formula formula = operation(level + 1);
    while (!next_.empty() && is_listed(next_, signs[level]))
      formula = {take(), {formula, operation(level + 1)}};
    return formula;
  }

  Formula operand() {
    if (skip("-")) return {"-", {Formula{"0"}, operand()}};
    Formula formula = atom();
    while (skip("[")) formula = {"[", {formula, up_to("]")}};
    return formula;
  }

  Formula atom() {
    if (skip("(")) return up_to(")");
    if (skip("len")) return {"len", {atom()}};
    if (next_.empty()) expect("a value");
    return {take()};
  }

  std::string_view text_;
  std::string_view rest_;
  std::string_view next_;
};

}  // namespace

Value Value::of(const Tree* written) {
  if (written == nullptr || written->kind == Tree::Kind::null) return {};
  return written->is_scalar() ? value_of_text(written->text, written) : Value{not_a_number, {}, written};
}

double Value::number() const {
  if (!std::isnan(amount) || written == nullptr) return amount;
  const Location where = written->place.at(printable(written->key));
  if (!written->is_scalar()) throw InputError(where, "this takes one number. Write one, such as 8.");
  try {
    return parse_number(written->text);
  } catch (const BadValue& error) {
    throw InputError(where, "{}", error.what());
  }
}

Value Formula::operator()(const Names& names) const {
  if (token.starts_with('\'')) return {not_a_number, token.substr(1, token.size() - 2)};
  if (operands.empty()) {
    double number = 0;
    if (std::isdigit(static_cast<unsigned char>(token.front())) == 0) return names(token);
    std::from_chars(token.data(), token.data() + token.size(), number);
    return {number};
  }
  const Value first = operands[0](names);
  if (token == "if") return operands[first ? 1 : 2](names);
  if (token == "not") return truth(!first);
  if (token == "len") return {static_cast<double>(length_of(first))};
  if (token == "and") return first ? operands[1](names) : first;
  if (token == "or" && first) return first;
  const Value second = operands[1](names);
  if (token == "or") return second || first.missing.empty() ? second : first;
  return token == "[" ? element(first, second) : combine(first, token, second);
}

Formula parse_formula(std::string_view text) { return FormulaParser(text).whole(); }

}  // namespace trainsim::hugging_face
