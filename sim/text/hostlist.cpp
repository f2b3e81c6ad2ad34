#include "sim/text/hostlist.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

constexpr std::size_t longest_name = 255;

void check_size(double hosts, std::string_view list) {
  if (hosts > most_hosts)
    throw BadValue("{} is past the limit of {} hosts. Check its ranges.", in_quotes(list),
                   show_whole(most_hosts));
}

std::vector<std::string> expand_ranges(std::string_view ranges, std::string_view list) {
  std::vector<std::string> numbers;
  for (const std::string_view range : split(ranges, ',')) {
    const auto ends = split(range, '-');
    const std::string_view first = trim(ends.front());
    const std::string_view last = trim(ends.back());
    const auto is_number = [](std::string_view text) {
      return !text.empty() && text.size() <= 15 &&
             text.find_first_not_of("0123456789") == std::string_view::npos;
    };
    if (ends.size() > 2 || !is_number(first) || !is_number(last) ||
        *plain_number(last) < *plain_number(first))
      throw BadValue("{} has a bad range, {}. Write rising ones, such as node[01-16,20].", in_quotes(list),
                     in_quotes(range));
    const auto from = static_cast<std::int64_t>(*plain_number(first));
    const auto to = static_cast<std::int64_t>(*plain_number(last));
    check_size(static_cast<double>(std::ssize(numbers) + to - from + 1), list);
    for (std::int64_t number = from; number <= to; ++number)
      numbers.push_back(fmt::format("{:0{}}", number, first.size()));
  }
  return numbers;
}

}  // namespace

std::vector<std::string> expand_hostlist(std::string_view list) {
  std::vector<std::string> hosts;
  std::vector<std::string> stems{""};
  for (std::string_view rest = list; true;) {
    const std::size_t stop = std::min(rest.find_first_of("[], \t\n"), rest.size());
    if (stems.back().size() + stop > longest_name)
      throw BadValue("{} has a name past the limit of {} letters. Separate names with commas.",
                     in_quotes(list), longest_name);
    for (std::string& stem : stems) stem += rest.substr(0, stop);
    const char mark = stop < rest.size() ? rest[stop] : ',';
    const std::size_t close = mark == '[' ? rest.find(']', stop) : stop;
    if (mark == ']' || close == std::string_view::npos)
      throw BadValue("{} has an unmatched bracket. Write ranges as node[01-16].", in_quotes(list));
    if (mark == '[') {
      const std::vector<std::string> numbers = expand_ranges(rest.substr(stop + 1, close - stop - 1), list);
      check_size(static_cast<double>(hosts.size() + stems.size() * numbers.size()), list);
      std::vector<std::string> longer;
      for (const std::string& stem : stems) {
        for (const std::string& number : numbers) longer.push_back(stem + number);
      }
      stems = std::move(longer);
    } else {
      if (!stems.front().empty()) hosts.insert(hosts.end(), stems.begin(), stems.end());
      check_size(static_cast<double>(hosts.size()), list);
      stems = {""};
    }
    if (close == rest.size()) return hosts;
    rest.remove_prefix(close + 1);
  }
}

bool naturally_before(const std::string& left, const std::string& right) {
  return strverscmp(left.c_str(), right.c_str()) < 0;
}

}  // namespace trainsim
