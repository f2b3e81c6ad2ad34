#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "models/input_error.hpp"

namespace re2 {
class RE2;
}

namespace trainsim {

struct DecodedText {
  std::string text;       ///< UTF-8, with LF line ends.
  std::string code_page;  ///< If it was in a legacy one, which ICU can only guess at.
};
DecodedText decode_text(std::string_view bytes, const std::string& file);

/// With its line end.
std::string_view take_line(std::string_view& text);
std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::vector<std::string_view> words_of(std::string_view text);
std::string replaced(std::string text, const re2::RE2& pattern, const char* rewrite);
std::string without_colour_codes(std::string_view text);
std::string without_digits(std::string_view text);
bool contains(std::string_view text, std::string_view part);
/// Whether `word` is one of the words in `list`, which blanks separate.
bool is_listed(std::string_view word, std::string_view list);

/// Lower case, with spaces and hyphens as underscores: how keys and names are compared.
std::string canonical(std::string_view name);
/// The candidate that `word` is probably a misspelling of.
std::optional<std::string> closest(std::string_view word, std::span<const std::string> candidates);
/// "Did you mean x?" if one is close, and the list otherwise.
std::string suggest(std::string_view word, std::span<const std::string> candidates);

/// In quotes, cut short, and without control characters: safe to echo in a message.
std::string in_quotes(std::string_view text);
std::string printable(std::string_view text);
/// For XML and HTML, in text or in an attribute.
std::string escape_markup(std::string_view text);
std::string shell_quoted(std::string_view word);

}  // namespace trainsim
