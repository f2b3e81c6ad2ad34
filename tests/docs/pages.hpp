#pragma once

#include <re2/re2.h>

#include "tests/studies.hpp"
// The manual is held to the program. With TRAINSIM_UPDATE_DOCS set, as by tools/docs.sh, it is rewritten.

namespace trainsim {

/// The page must have `pattern` once, with these figures at its {}. Line breaks may differ.
inline void expect_says(const std::string& page, const std::string& pattern,
                        const std::vector<std::string>& figures,
                        const std::string& hole = R"(([^|]{1,24}?))") {
  std::string expression;
  for (const std::string_view word : words_of(pattern))
    expression += (expression.empty() ? "" : "\\s+") + RE2::QuoteMeta(std::string(word));
  const RE2 wanted(replaced(expression, RE2(R"(\\\{\\\})"), hole.c_str()));
  const std::string text = project_text(page);
  std::vector<re2::StringPiece> found(figures.size() + 1);
  ASSERT_EQ(wanted.NumberOfCapturingGroups(), figures.size()) << pattern;
  ASSERT_TRUE(wanted.Match(text, 0, text.size(), RE2::UNANCHORED, found.data(), std::ssize(found)))
      << page << " no longer says: " << pattern;
  std::string updated = text;
  for (std::size_t index = figures.size(); index > 0; --index) {
    const std::string said(found[index]);
    if (words_of(said) == words_of(figures[index - 1])) continue;
    updated.replace(found[index].data() - text.data(), said.size(), figures[index - 1]);
    if (std::getenv("TRAINSIM_UPDATE_DOCS") == nullptr)
      ADD_FAILURE() << page << ": " << pattern << ": says " << said << ", not " << figures[index - 1]
                    << ". Run tools/docs.sh, and read the words around it.";
  }
  if (updated != text && std::getenv("TRAINSIM_UPDATE_DOCS") != nullptr)
    write_atomically(in_project(page), updated);
}

}  // namespace trainsim
