#include "sim/formats/incidents/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <utility>

#include "sim/formats/hostlist.hpp"
#include "sim/formats/quantities.hpp"
#include "sim/formats/text.hpp"

namespace trainsim {
namespace {

/// std::regex recurses on each letter, so longer text is never given to it.
constexpr std::size_t longest_matched = 200;

bool matches(const std::string& text, std::smatch& match, const std::regex& pattern) {
  return text.size() <= longest_matched && std::regex_match(text, match, pattern);
}

bool is_host(std::string_view word) { return without_digits(word) != word && !plain_number(word); }

/// Blanks separate hosts in "a1 a2", but not in "node 7", "rack 3 top" or "a1 GPU5".
void add_words(std::string_view item, std::vector<std::string>& items) {
  static const std::regex part("(gpu|nic|hca|mlx|ib|port|dev|xid).*", std::regex::icase);
  // So do slashes in "a1/a2", but not in "rack1/node2".
  const auto alike = split(item, '/');
  const auto shape_of = [](std::string_view name) { return without_digits(trim(name)); };
  const bool is_list = std::ranges::count(alike, shape_of(alike.front()), shape_of) == std::ssize(alike);
  std::string spaced(item);
  if (is_list) std::ranges::replace(spaced, '/', ' ');
  const auto words = words_of(spaced);
  if (words.empty()) return;
  if (!is_host(words.front()) || contains(item, "[")) {
    items.emplace_back(trim(item));
    return;
  }
  for (const std::string_view word : words) {
    std::smatch match;
    const std::string text(word);
    if (without_digits(word) == without_digits(words.front()) ||
        (is_host(word) && !matches(text, match, part)))
      items.push_back(text);
  }
}

/// Names and ranges, without the remarks in parentheses.
std::vector<std::string> items_in(std::string cell) {
  static const std::regex remark(R"(\([^)]*\))");
  static const std::regex range_mark(R"((\d) ?(?:–|\.\.+|- | -|to |thru |through ) ?)");
  static const std::regex spelled_out(R"(\b([A-Za-z][\w-]*?)(\d+)-\1(\d+)\b)");
  if (cell.size() <= longest_matched && cell.find_first_of(" (-.\xE2") != std::string::npos) {
    cell = std::regex_replace(std::regex_replace(cell, remark, ""), range_mark, "$1-");
    cell = std::regex_replace(cell, spelled_out, "$1[$2-$3]");
  }
  std::vector<std::string> items;
  std::string item;
  int depth = 0;
  for (const char letter : cell + ",") {
    depth += letter == '[' ? 1 : letter == ']' ? -1 : 0;
    if (depth > 0 || !contains(",;|&+", {&letter, 1})) {
      item += letter;
      if (!item.ends_with(" and ")) continue;
      item.resize(item.size() - 5);
    }
    add_words(std::exchange(item, ""), items);
  }
  add_words(item, items);
  const auto is_prose = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) == 0 && !contains("_-.,:/[] ", {&letter, 1});
  };
  const bool has_prose = std::ranges::any_of(
      items, [&](const std::string& each) { return std::ranges::any_of(each, is_prose); });
  return has_prose ? std::vector{cell} : items;
}

/// A name that ends in a number, or in two with a hyphen between them.
struct NumberedName {
  std::string stem;
  std::string first;
  std::string last;

  bool could_be_range() const { return first.size() == last.size() && first < last; }
};

std::optional<NumberedName> as_numbered(const std::string& item) {
  static const std::regex numbered(R"((.*?[^\d])(\d+)(?:-(\d+))?)");
  std::smatch match;
  if (!matches(item, match, numbered)) return std::nullopt;
  return NumberedName{lowercase(match.str(1)), match[2], match[3]};
}

}  // namespace

std::optional<double> number_in_cell(std::string cell, char separator) {
  static const std::regex grouped(R"([1-9]\d{0,2}(,\d{3})+(\.\d+)?)");
  if (!contains(cell, ",")) return plain_number(cell);
  std::smatch match;
  const bool may_be_grouped = matches(cell, match, grouped);
  const bool may_be_decimal = cell.rfind('.') + 1 <= cell.find(',') && std::ranges::count(cell, ',') == 1;
  if (may_be_grouped && may_be_decimal && separator != ',' && separator != ';')
    throw BadValue(fmt::format("{} is ambiguous. Write decimals with a point, and no mark for thousands.",
                               in_quotes(cell)));
  std::erase(cell, may_be_grouped && (separator == ',' || !may_be_decimal) ? ',' : '.');
  std::ranges::replace(cell, ',', '.');
  return plain_number(cell);
}

std::optional<Seconds> length_in_cell(const std::string& cell) {
  static const std::regex clock(R"((?:(\d+)(?:-| days?,? ))?(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?)");
  // No repair is timed in months.
  static const std::regex minutes(R"((\d ?)m(?![a-z]))");
  std::string text = lowercase(cell);
  if (text.find_first_of("0123456789") > 2 || text.size() > longest_matched) return std::nullopt;
  if (std::smatch match; matches(text, match, clock)) {
    const auto part = [&](int index) { return plain_number(match.str(index)).value_or(0); };
    return day * part(1) + hour * part(2) + minute * part(3) + Seconds(part(4));
  }
  if (text.starts_with('p')) std::erase_if(text, [](char letter) { return letter == 'p' || letter == 't'; });
  try {
    return parse_duration(std::regex_replace(text, minutes, "$1min"));
  } catch (const BadValue&) {
    return std::nullopt;
  }
}

bool is_time_of_day(const std::string& cell) {
  static const std::regex time(R"([0-2]?\d:\d\d(:\d\d(\.\d+)?)?[ a-z.]*([+-][\d:]+)?)", std::regex::icase);
  std::smatch match;
  return matches(cell, match, time);
}

std::optional<Seconds> date_from_number(double number) {
  constexpr double days_from_1900_to_1970 = 25569;
  if (number > 1e12 && number < 7e12) return Seconds(number / 1000);
  if (number > 1e9 && number < 7e9) return Seconds(number);
  if (number > 36500 && number < 73000)
    return Seconds(std::round((day * (number - days_from_1900_to_1970)).value()));
  return std::nullopt;
}

void HostCells::learn_from(const std::string& cell) {
  for (const std::string& item : items_in(cell)) {
    if (const std::size_t bracket = item.find('['); bracket != std::string::npos) {
      stems_of_plain_names_.insert(lowercase(item.substr(0, bracket)));
    } else if (const auto name = as_numbered(item); name && !name->could_be_range()) {
      (name->last.empty() ? stems_of_plain_names_ : stems_of_hyphenated_names_).insert(name->stem);
    }
  }
}

HostCells::Hosts HostCells::read(const std::string& cell) const {
  Hosts hosts;
  for (std::string item : items_in(cell)) {
    const auto name = contains(item, "-") ? as_numbered(item) : std::nullopt;
    if (name && name->could_be_range() && !stems_of_hyphenated_names_.contains(name->stem)) {
      if (stems_of_plain_names_.contains(name->stem)) {
        item = fmt::format("{}[{}-{}]", name->stem, name->first, name->last);
      } else {
        hosts.may_be_more = true;
      }
    }
    hosts.may_be_more = hosts.may_be_more || is_listed(lowercase(item), "all many multiple several various");
    std::ranges::move(
        item.find_first_of("[]") == std::string::npos ? std::vector{item} : expand_hostlist(item),
        std::back_inserter(hosts.names));
    if (hosts.names.size() > most_hosts)
      throw BadValue(fmt::format("{} is past the limit of {} hosts. Check its ranges.", in_quotes(cell),
                                 show_whole(most_hosts)));
  }
  if (hosts.names.empty()) hosts.names.emplace_back();
  return hosts;
}

}  // namespace trainsim
