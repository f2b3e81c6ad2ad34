#include "sim/formats/table/cells.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "sim/text/hostlist.hpp"
#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

bool is_host(std::string_view word) { return without_digits(word) != word && !plain_number(word); }

/// Blanks separate hosts in "a1 a2", but not in "node 7", "rack 3 top" or "a1 GPU5".
void add_words(std::string_view item, std::vector<std::string>& items) {
  static const RE2 part("(?i)(gpu|nic|hca|mlx|ib|port|dev|xid).*");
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
    if (without_digits(word) == without_digits(words.front()) ||
        (is_host(word) && !RE2::FullMatch(std::string(word), part)))
      items.emplace_back(word);
  }
}

/// gpu01-gpu04 becomes gpu[01-04]. A stem may have hyphens and digits of its own.
std::string with_ranges_bracketed(const std::string& cell) {
  static const RE2 word(R"(([^\w-]*)([\w-]+))");
  static const RE2 ending(R"(([A-Za-z](?:.*\D)?)(\d+))");
  std::string bracketed;
  re2::StringPiece left(cell);
  for (std::string gap, name, stem, first; RE2::Consume(&left, word, &gap, &name); bracketed += gap + name) {
    const std::size_t middle =
        name.find(std::string{'-', name.front()}, std::max<std::size_t>(name.size() / 2, 3) - 3);
    if (middle == std::string::npos || !RE2::FullMatch(name.substr(0, middle), ending, &stem, &first))
      continue;
    const std::string second = name.substr(middle + 1);
    if (second.starts_with(stem) && second != stem && without_digits(second.substr(stem.size())).empty())
      name = fmt::format("{}[{}-{}]", stem, first, second.substr(stem.size()));
  }
  return bracketed.append(left.data(), left.size());
}

/// Names and ranges, without the remarks in parentheses.
std::vector<std::string> items_in(std::string cell) {
  static const RE2 remark(R"(\([^)]*\))");
  static const RE2 range_mark(R"((\d) ?(?:–|\.\.+|- | -|to |thru |through ) ?)");
  cell = with_ranges_bracketed(replaced(replaced(cell, remark, ""), range_mark, R"(\1-)"));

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
  static const RE2 numbered(R"((.*?\D)(\d+)(?:-(\d+))?)");
  NumberedName name;
  return RE2::FullMatch(lowercase(item), numbered, &name.stem, &name.first, &name.last) ? std::optional(name)
                                                                                        : std::nullopt;
}

}  // namespace

std::optional<double> number_in_cell(std::string cell, char separator) {
  static const RE2 grouped(R"([1-9]\d{0,2}(,\d{3})+(\.\d+)?)");
  if (!contains(cell, ",")) return plain_number(cell);
  const bool may_be_grouped = RE2::FullMatch(cell, grouped);
  const bool may_be_decimal = cell.rfind('.') + 1 <= cell.find(',') && std::ranges::count(cell, ',') == 1;
  if (may_be_grouped && may_be_decimal && separator != ',' && separator != ';')
    throw BadValue("{} is ambiguous. Write decimals with a point, and no mark for thousands.",
                   in_quotes(cell));
  std::erase(cell, may_be_grouped && (separator == ',' || !may_be_decimal) ? ',' : '.');
  std::ranges::replace(cell, ',', '.');
  return plain_number(cell);
}

std::optional<Seconds> length_in_cell(const std::string& cell) {
  static const RE2 clock(R"((?:(\d+)(?:-| days?,? ))?(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))?)");
  // No repair is timed in months.
  static const RE2 minutes(R"(([\d ])m(\b|\d))");
  std::string text = lowercase(cell);
  if (text.find_first_of("0123456789") > 2) return std::nullopt;
  if (std::array<std::string, 5> parts;
      RE2::FullMatch(text, clock, &parts[1], &parts[2], &parts[3], &parts[4])) {
    const auto part = [&](int index) { return plain_number(parts.at(index)).value_or(0); };
    return day * part(1) + hour * part(2) + minute * part(3) + Seconds(part(4));
  }
  if (text.starts_with('p')) std::erase_if(text, [](char letter) { return letter == 'p' || letter == 't'; });
  try {
    return parse_duration(replaced(text, minutes, R"(\1min\2)"));
  } catch (const BadValue&) {
    return std::nullopt;
  }
}

std::optional<Seconds> unit_in_heading(const std::string& heading) {
  static const RE2 word("([A-Z]?[a-z]+|[A-Z]+)");
  re2::StringPiece rest(heading);
  for (std::string each; RE2::FindAndConsume(&rest, word, &each);) {
    if (const auto unit = length_in_cell("1" + each)) return unit;
  }
  return std::nullopt;
}

std::optional<int> count_in_cell(const std::string& cell) {
  static const RE2 count(R"((?i)(\d{1,7})(?:[.,]0{1,2})?(?: *(?:node|host|server|machine)s?)?)");
  int number = 0;
  return RE2::FullMatch(cell, count, &number) ? std::optional(number) : std::nullopt;
}

bool is_time_of_day(const std::string& cell) {
  static const RE2 time(R"((?i)[0-2]?\d:\d\d(:\d\d(\.\d+)?)?[ a-z.]*([+-][\d:]+)?)");
  return RE2::FullMatch(cell, time);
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
      throw BadValue("{} is past the limit of {} hosts. Check its ranges.", in_quotes(cell),
                     show_whole(most_hosts));
  }
  if (hosts.names.empty()) hosts.names.emplace_back();
  return hosts;
}

}  // namespace trainsim
