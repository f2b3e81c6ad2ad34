#include "sim/formats/launch/arguments.hpp"

#include <re2/re2.h>

#include "models/limits.hpp"
#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

namespace trainsim {

void Arguments::set(std::string_view name, std::string_view text, const Location& place) {
  constexpr std::size_t longest_flag = 200;
  constexpr std::size_t longest_value = 1U << 15U;
  values[canonical(name.substr(0, longest_flag))] = {std::string(trim(text.substr(0, longest_value))), place};
  if (values.size() > limits::arguments)
    throw InputError(place, "is past the limit of {} settings. Check that it is the right file.",
                     show_whole(limits::arguments));
}

void Arguments::carry(std::string_view line) {
  const std::string_view comment = trim(line).starts_with('#') ? trim(trim(line).substr(1)) : "";
  if (comment.starts_with(carried_mark)) carried.emplace_back(trim(comment.substr(carried_mark.size())));
}

void Arguments::join(const Arguments& later) {
  for (auto& [name, value] : values) value.is_asked_for = value.is_asked_for || !is_dump;
  for (const auto& [name, value] : later.values) values[name] = {value.text, value.place, !later.is_dump};
  carried.insert(carried.end(), later.carried.begin(), later.carried.end());
  if (later.logged.tells_gpus || later.logged.parameters) logged = later.logged;
  if (!later.logged.tells_gpus && !later.values.empty() && logged.tells_gpus)
    logged = {logged.parameters, {}, true};
  file += " with " + later.file;
  is_dump = is_dump || later.is_dump;
  is_yaml = is_yaml || later.is_yaml;
  if (later.absence == Absence::usual) absence = Absence::usual;
}

std::string Said::text(std::string_view name) {
  const auto found = arguments_.values.find(name);
  if (found == arguments_.values.end()) return "";
  used_.emplace(name);
  if (std::ranges::count(lately_, name) == 0) lately_.emplace_back(name);
  if (arguments_.is_yaml && contains(found->second.text, "${"))
    fail(name, "refers to something that is not in the file. Write its value, or import the job's log.");
  if (found->second.text.find_first_of("$`") != std::string::npos)
    fail(name, "comes from the shell, which trainsim never runs. Write its value, or import the job's log.");
  return found->second.text;
}

std::optional<std::string> Said::word(std::string_view name, const char* usual) {
  const std::string said = lowercase(text(name));
  if (!said.empty() && !is_listed(said, "none null ~ auto []")) return said;
  return usual != nullptr && knows(name) && said != "auto" ? std::optional<std::string>(usual) : std::nullopt;
}

std::vector<std::string> Said::words(std::string_view name) {
  static const RE2 punctuation(R"([^\w+.-]+)");
  const std::string spaced = replaced(word(name).value_or(""), punctuation, " ");
  const std::vector<std::string_view> found = words_of(spaced);
  return {found.begin(), found.end()};
}

std::optional<std::int64_t> Said::count(std::string_view name, std::optional<std::int64_t> usual) {
  const auto said = word(name);
  if (!said) return knows(name) && lowercase(text(name)) != "auto" ? usual : std::nullopt;
  // The script's name may follow a launcher's last flag, and a list of one may stand for its item.
  const std::vector<std::string_view> parts = words_of(*said);
  const bool may_be_followed = is_listed(name, "nnodes nproc_per_node");
  std::string digits(may_be_followed && !parts.empty() ? parts.front() : trim(*said));
  std::erase_if(digits, [](char letter) { return letter == '_' || letter == '[' || letter == ']'; });
  const auto number = plain_number(digits);
  if (!number || *number != std::floor(*number) || std::abs(*number) > 1e15)
    fail(name, "is not a whole number. Correct it.");
  return static_cast<std::int64_t>(*number);
}

std::optional<bool> Said::is_on(std::string_view name, std::optional<bool> usual) {
  const auto said = word(name);
  if (!said) return knows(name) && lowercase(text(name)) != "auto" ? usual : std::nullopt;
  return !is_listed(*said, "false no off 0 0.0");
}

void Said::fail(std::string_view name, const std::string& message) const {
  const auto found = arguments_.values.find(name);
  if (found == arguments_.values.end()) throw InputError("{}: {} {}", arguments_.file, name, message);
  throw InputError(found->second.place.at(std::string(name)), "{} {}", in_quotes(found->second.text),
                   message);
}

std::string Said::take_evidence() {
  std::vector<std::string> parts;
  for (const std::string& name : std::exchange(lately_, {})) {
    const std::string& said = arguments_.values.at(name).text;
    if (parts.empty() || !is_listed(lowercase(said), "false none"))
      parts.push_back(fmt::format("{} = {}", name, printable(said.substr(0, 60))));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace trainsim
