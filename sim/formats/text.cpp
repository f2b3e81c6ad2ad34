#include "sim/formats/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <numeric>

namespace trainsim {
namespace {

bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    units.push_back(static_cast<char16_t>(big_endian ? first << 8U | second : second << 8U | first));
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

/// Bytes that are not UTF-8 are read as Latin-1, one by one.
std::string repair_utf8(const std::string& bytes) {
  using Utf8 = boost::locale::utf::utf_traits<char>;
  std::string text;
  for (auto at = bytes.begin(); at != bytes.end();) {
    const auto start = at;
    auto code = Utf8::decode(at, bytes.end());
    if (!boost::locale::utf::is_valid_codepoint(code)) {
      code = static_cast<unsigned char>(*start);
      at = start + 1;
    }
    Utf8::encode(code, std::back_inserter(text));
  }
  return text;
}

/// With a swap of neighbours as one edit.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::vector<std::size_t>> cost(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      cost[i][j] = std::min(
          {cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost.back().back();
}

}  // namespace

std::string decode_text(std::string bytes) {
  if (bytes.size() >= 2) {
    const bool big_endian = bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0);
    if (big_endian || bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0))
      bytes = from_utf16(bytes, big_endian);
  }
  if (std::ranges::any_of(bytes, [](char byte) { return static_cast<unsigned char>(byte) > 127; }))
    bytes = repair_utf8(bytes);
  while (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  // Old DOS tools end a file with Ctrl-Z.
  if (bytes.ends_with('\x1A')) bytes.pop_back();
  if (!contains(bytes, "\r") && !contains(bytes, "\xC2\xA0") && !contains(bytes, "\xE2\x80\xAF"))
    return bytes;
  std::string text;
  for (std::string_view left = bytes; !left.empty();) {
    // No-break spaces come with text pasted from a page or a spreadsheet.
    const std::size_t space = left.starts_with("\xC2\xA0") ? 2 : left.starts_with("\xE2\x80\xAF") ? 3 : 0;
    if (!left.starts_with("\r\n") && !left.starts_with("\r\r\n"))
      text.push_back(space > 0 ? ' ' : left[0] == '\r' ? '\n' : left[0]);
    left.remove_prefix(std::max<std::size_t>(space, 1));
  }
  return text;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
    words.push_back(text.substr(0, std::ranges::find_if(text, is_space) - text.begin()));
  }
  return words;
}

std::string without_colour_codes(std::string_view text) {
  std::string plain;
  for (std::size_t code = text.find("\x1B["); code != std::string_view::npos; code = text.find("\x1B[")) {
    plain += text.substr(0, code);
    text.remove_prefix(std::min(text.find_first_not_of("0123456789;?", code + 2), text.size() - 1) + 1);
  }
  return plain += text;
}

std::string without_digits(std::string_view text) {
  std::string letters(text);
  std::erase_if(letters, [](char letter) { return letter >= '0' && letter <= '9'; });
  return letters;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_listed(std::string_view word, std::string_view list) {
  return std::ranges::count(split(list, ' '), word) > 0;
}

std::string canonical(std::string_view name) {
  std::string key = lowercase(trim(name));
  std::ranges::replace_if(
      key, [](char letter) { return letter == '-' || letter == ' '; }, '_');
  return key;
}

std::optional<std::string> closest(std::string_view word, std::span<const std::string> candidates) {
  const std::string typed = canonical(word.substr(0, 64));
  std::optional<std::string> best;
  std::size_t best_distance = std::max<std::size_t>(1, typed.size() / 4) + 1;
  for (const std::string& candidate : candidates) {
    const std::string name = canonical(candidate);
    const std::size_t distance = edit_distance(typed, name);
    const bool shares_stem = !best && std::min(typed.size(), name.size()) >= 3 &&
                             (name.starts_with(typed) || typed.starts_with(name));
    if (distance < best_distance || shares_stem) best = candidate;
    best_distance = std::min(best_distance, distance);
  }
  return best;
}

std::string suggest(std::string_view word, std::span<const std::string> candidates) {
  if (const auto best = closest(word, candidates)) return fmt::format("Did you mean {}?", *best);
  return fmt::format("Use one of: {}.", fmt::join(candidates, ", "));
}

std::string printable(std::string_view text) {
  std::string shown = repair_utf8(std::string(text));
  std::ranges::replace_if(
      shown, [](char letter) { return static_cast<unsigned char>(letter) < ' ' || letter == '\x7F'; }, ' ');
  return shown;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 80;
  return fmt::format("\"{}{}\"", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      case '\'': escaped += "&apos;"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string shell_quoted(std::string_view word) {
  const bool is_plain = !word.empty() && std::ranges::all_of(word, [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || contains("-_./=,:%+", {&letter, 1});
  });
  return is_plain ? std::string(word) : "'" + boost::replace_all_copy(std::string(word), "'", "'\\''") + "'";
}

}  // namespace trainsim
