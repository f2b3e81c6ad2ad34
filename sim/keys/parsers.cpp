#include "sim/keys/parsers.hpp"

#include <algorithm>

namespace trainsim {

Parser<int> whole(int least, int most) {
  return [=](std::string_view text) {
    const double count = parse_count(text);
    if (count >= least && count <= most) return static_cast<int>(count);
    throw BadValue("{} is {}. Write a whole number from {} to {}.", in_quotes(text),
                   count > most ? "past the limit" : "too small", least, show_whole(most));
  };
}

std::string any_text(std::string_view text) { return printable(trim(text)); }

std::size_t index_of_name(std::string_view text, const std::vector<std::string>& names) {
  const auto letters = [](std::string_view name) {
    std::string key = canonical(name);
    std::erase(key, '_');
    return key;
  };
  const auto found = std::ranges::find(names, letters(text), letters);
  if (found != names.end()) return found - names.begin();
  BadValue unknown("{} is not known. {}", in_quotes(text), suggest(text, names));
  unknown.meant = closest(text, names);
  throw BadValue(unknown);
}

std::vector<std::string_view> items_of(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  return trim(text).empty() ? std::vector<std::string_view>() : split(text, ',');
}

}  // namespace trainsim
