#include "sim/formats/launch/table.hpp"

#include <re2/re2.h>

#include "models/limits.hpp"
#include "sim/text/text.hpp"

namespace trainsim {

const Setting* Written::setting(std::string_view key) const {
  const auto entry = std::ranges::find(reading_.settings, key, &Setting::key);
  return entry == reading_.settings.end() ? nullptr : &*entry;
}

std::optional<std::int64_t> Written::steps() const {
  const RunLength& length = phase.length;
  if (length.duration) return std::nullopt;
  return static_cast<std::int64_t>(length.steps ? *length.steps
                                                : std::ceil(*length.tokens / job.tokens_per_step()));
}

const Dialect& dialect_of(Framework framework) {
  return std::array{megatron_dialect, titan_dialect, deepspeed_dialect}[static_cast<int>(framework)]();
}

std::optional<std::int64_t> launched_gpus(Said& said) {
  if (!said.lists("nnodes") || !said.lists("nproc_per_node")) return std::nullopt;
  const auto count = [&](const char* name) {
    return std::clamp<std::int64_t>(said.count(name).value_or(1), 1, limits::gpus);
  };
  return count("nnodes") * count("nproc_per_node");
}

Mapping count_row(std::string_view key, std::string_view name, std::optional<std::int64_t> usual) {
  return {key, [=](Said& said) { return found(said.count(name, usual)); },
          [=](Written& out) {
            const Setting* ours = out.setting(key);
            if (ours != nullptr && (ours->number > 0 || usual > 0))
              out.set(name, static_cast<std::int64_t>(*ours->number));
          }};
}

Mapping switch_row(std::string_view key, std::string_view name, bool usual, bool is_opposite) {
  return {key,
          [=](Said& said) {
            const std::optional<bool> is_on = said.is_on(name, usual);
            return found(is_on ? std::optional(*is_on != is_opposite) : std::nullopt);
          },
          [=](Written& out) {
            const bool is_on = (out.setting(key)->number == 1) != is_opposite;
            if (is_on != usual) out.set(name, is_on);
          }};
}

Mapping choice_row(std::string_view key, std::string_view name,
                   const std::vector<std::pair<std::string, std::string>>& words, const char* usual) {
  const auto read = [=](Said& said) -> Found {
    const std::vector<std::string> given = said.words(name);
    const Found theirs = given.empty() ? said.word(name, usual) : given.front();
    std::vector<std::string> known;
    for (const auto& [their_word, our_word] : words) {
      if (lowercase(their_word) == theirs) return our_word;
      known.push_back(their_word);
    }
    if (theirs) said.fail(name, "is not known. " + suggest(*theirs, known));
    return std::nullopt;
  };
  return {key, read, [=](Written& out) {
            const auto pair = std::ranges::find(words, canonical(out.setting(key)->text),
                                                [](const auto& each) { return canonical(each.second); });
            if (pair != words.end()) out.set(name, pair->first);
          }};
}

Mapping only_if(bool (*is_read)(Said&), bool (*is_written)(const Written&), const Mapping& row) {
  return {row.key,
          [=, read = row.read](Said& said) {
            const bool applies = is_read(said);
            said.take_evidence();
            const Found value = read(said);
            return applies ? value : std::nullopt;
          },
          [=, write = row.write](Written& out) {
            if (write && is_written(out)) write(out);
          }};
}

std::string with_repeats(Said& said, std::string_view name) {
  constexpr std::size_t longest = 4 * static_cast<std::size_t>(limits::layers);
  static const RE2 filler(R"([\s,+\\'"])");
  static const RE2 token(R"(([()\[\]]|[^()\[\]*])(?:\*(\d{1,5}))?)");
  const std::string text = replaced(replaced(said.text(name), RE2(R"(\s*\*\s*)"), "*"), filler, " ");
  std::vector<std::string> open{""};
  re2::StringPiece rest(text);
  std::string mark;
  std::string times;
  while (RE2::Consume(&rest, token, &mark, &times) && std::ssize(open) <= limits::nesting &&
         open.back().size() <= longest) {
    if (mark == "(" || mark == "[") {
      open.emplace_back();
      continue;
    }
    std::string part = mark == " " ? "" : mark;
    if ((mark == ")" || mark == "]") && open.size() > 1) {
      part = std::move(open.back());
      open.pop_back();
    }
    for (int left = times.empty() ? 1 : std::stoi(times); left > 0 && open.back().size() <= longest; --left)
      open.back() += part;
  }
  if (!rest.empty() || open.size() > 1 || open.back().size() > longest)
    said.fail(name, "cannot be written out. Check its brackets and repeats.");
  return open.back();
}

}  // namespace trainsim
