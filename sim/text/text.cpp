#include "sim/text/text.hpp"

#include <re2/re2.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <numeric>

namespace trainsim {
namespace {

bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return static_cast<unsigned char>(byte) < 128; });
}

/// ICU weighs only the first 8 kB, and is sure of UTF-8 only from four letters beyond ASCII. So it is shown
/// the start and the lines that have such letters, four times over.
std::string sample_of(std::string_view bytes) {
  std::string sample;
  while (!bytes.empty() && sample.size() < 1U << 16U) {
    const std::string_view line = take_line(bytes);
    if (sample.size() < 256 || !is_ascii(line)) sample += line;
  }
  return sample + sample + sample + sample;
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

DecodedText decode_text(std::string_view bytes, const std::string& file) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  const std::string sample = sample_of(bytes);
  ucsdet_setText(detector.getAlias(), sample.data(), static_cast<int>(sample.size()), &status);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
  if (match == nullptr) throw InputError(file + ": is in no known text encoding. Save it as UTF-8.");
  const std::string_view encoding = ucsdet_getName(match, &status);

  DecodedText decoded;
  std::string& text = decoded.text;
  // ICU calls ASCII ISO-8859, and would take it through UTF-16 to the same bytes.
  if (encoding.starts_with("ISO-8859") && is_ascii(bytes)) {
    text = bytes;
  } else {
    icu::UnicodeString(bytes.data(), static_cast<int>(bytes.size()), encoding.data()).toUTF8String(text);
  }
  if (!encoding.starts_with("UTF-") && text != bytes) decoded.code_page = encoding;
  while (text.starts_with("\uFEFF")) text.erase(0, 3);
  // Old DOS tools end a file with Ctrl-Z.
  if (text.ends_with('\x1A')) text.pop_back();
  // No-break spaces come with text pasted from a page or a spreadsheet.
  for (const auto& [odd, plain] :
       {std::pair{"\r\r\n", "\n"}, {"\r\n", "\n"}, {"\r", "\n"}, {"\u00A0", " "}, {"\u202F", " "}}) {
    if (contains(text, odd)) text = boost::replace_all_copy(text, odd, plain);
  }
  return decoded;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
  text.remove_prefix(line.size());
  return line;
}

std::string_view trim(std::string_view text) { return boost::trim_copy_if(text, is_space); }

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter += letter >= 'A' && letter <= 'Z' ? 'a' - 'A' : 0;
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  return boost::split(parts, text, [=](char letter) { return letter == separator; });
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  if (!trim(text).empty()) boost::split(words, trim(text), is_space, boost::token_compress_on);
  return words;
}

std::string replaced(std::string text, const RE2& pattern, const char* rewrite) {
  RE2::GlobalReplace(&text, pattern, rewrite);
  return text;
}

std::string without_colour_codes(std::string_view text) {
  static const RE2 code(R"(\x1B\[[\d;?]*(?s:.)?)");
  return replaced(std::string(text), code, "");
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
  // Not by split(), which allocates: a large XML platform asks this a million times.
  for (std::size_t end = list.find(' '); end != std::string_view::npos; end = list.find(' ')) {
    if (list.substr(0, end) == word) return true;
    list.remove_prefix(end + 1);
  }
  return list == word;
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
  std::string shown;
  icu::UnicodeString::fromUTF8(text).toUTF8String(shown);
  std::ranges::replace_if(
      shown, [](char letter) { return static_cast<unsigned char>(letter) < ' ' || letter == '\x7F'; }, ' ');
  return shown;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 80;
  return fmt::format("\"{}{}\"", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

std::string escape_markup(std::string_view text) {
  std::string escaped = printable(text);
  for (const auto& [mark, entity] :
       {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&apos;"}}) {
    if (contains(escaped, mark)) boost::replace_all(escaped, mark, entity);
  }
  return escaped;
}

std::string shell_quoted(std::string_view word) {
  const std::string text(word);
  const bool is_plain = RE2::FullMatch(text, R"([-\w./=,:%+]+)");
  return is_plain ? text : "'" + boost::replace_all_copy(text, "'", "'\\''") + "'";
}

}  // namespace trainsim
