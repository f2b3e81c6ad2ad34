#include "sim/formats/launch/forms.hpp"

#include <re2/re2.h>
#include <toml++/toml.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "sim/text/text.hpp"

namespace trainsim {
namespace {

std::string as_comments(const std::vector<std::string>& lines, std::string_view mark = "") {
  std::string text;
  for (const std::string& line : lines)
    text += fmt::format("# {}{}{}\n", mark, mark.empty() ? "" : " ", printable(line));
  return text;
}

std::string negated(const std::string& name, Framework framework) {
  if (framework == Framework::torchtitan) return std::string(name).insert(name.rfind('.') + 1, "no-");
  if (name == "add_bias_linear") return "disable_bias_linear";
  return name == "overlap_p2p_comm" ? "no_overlap_p2p_communication" : "no_" + name;
}

std::string as_flag(const Written::Entry& entry, Framework framework) {
  const auto& [name, value] = entry;
  if (name == "activation_checkpoint.policy") return "activation-checkpoint:" + std::get<std::string>(value);
  std::string text = "--" + (value == Written::Value(false) ? negated(name, framework) : name);
  if (framework == Framework::megatron) std::ranges::replace(text, '_', '-');
  if (const auto* number = std::get_if<std::int64_t>(&value)) text += fmt::format(" {}", *number);
  if (const auto* word = std::get_if<std::string>(&value)) text += " " + shell_quoted(*word);
  if (const auto* words = std::get_if<std::vector<std::string>>(&value))
    text += fmt::format(" {}", fmt::join(*words, " "));
  return text;
}

/// New flags follow the last that there was, and are set apart as those are.
std::string with_flags(std::string_view base, const Edit& edit, Framework framework) {
  static const RE2 own_comment(
      fmt::format(R"((?m)^# (?:{}|Written by trainsim|Needs in its environment).*\n?)", carried_mark));
  const std::string text = replaced(std::string(base), own_comment, "");
  const std::vector<Flag> flags = flags_in(text, "");
  std::string gap = "\n";
  if (flags.size() > 1) {
    const std::string_view all(&text[flags.front().begin], &text[flags.back().begin]);
    gap = contains(all, "\\\n") || contains(all, "\\\r") ? " \\\n    " : contains(all, "\n") ? "\n" : " ";
  }
  std::vector<std::string> added;
  for (const Written::Entry& entry : edit.set) added.push_back(as_flag(entry, framework));
  std::string kept;
  std::string subcommand;
  std::size_t done = 0;
  for (const Flag& flag : flags) {
    const bool is_removed =
        edit.removed.contains(read_flags({&flag, 1}, framework, "").values.begin()->first);
    const std::string_view before(&text[done], &text[flag.begin]);
    done = flag.end;
    const std::string_view own(&text[flag.begin], &text[flag.end]);
    const bool is_gap = before.find_first_not_of(" \t\r\n\\") == std::string_view::npos;
    // Flags after a subcommand would be taken for its own.
    const bool is_moved = own.starts_with("activation") && &flag == &flags.back() && !is_removed;
    if (is_moved) subcommand = own;
    if (!is_gap || !(is_removed || is_moved)) kept += before;
    if (!is_removed && !is_moved) kept += own;
  }
  if (!subcommand.empty()) added.push_back(subcommand);
  for (const std::string& flag : added) kept += (kept.empty() ? "" : gap) + flag;
  kept += text.substr(done);
  return as_comments(edit.comments) + kept + (kept.ends_with('\n') ? "" : "\n") +
         as_comments(edit.carried, carried_mark);
}

std::string with_toml(std::string_view base, const Edit& edit) {
  toml::table root = toml::parse(base);
  const auto table_of = [&](const std::vector<std::string_view>& path) {
    toml::table* table = &root;
    for (const std::string_view part : std::span(path).first(path.size() - 1)) {
      if (!(*table)[part].is_table()) table->insert_or_assign(part, toml::table());
      table = (*table)[part].as_table();
    }
    return table;
  };
  for (const std::string& name : edit.removed) table_of(split(name, '.'))->erase(split(name, '.').back());
  for (const auto& [name, value] : edit.set) {
    const std::vector<std::string_view> path = split(name, '.');
    const auto insert = [&]<class Value>(const Value& each) {
      if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
        toml::array list;
        list.insert(list.end(), each.begin(), each.end());
        table_of(path)->insert_or_assign(path.back(), list);
      } else {
        table_of(path)->insert_or_assign(path.back(), each);
      }
    };
    std::visit(insert, value);
  }
  std::ostringstream text;
  text << toml::toml_formatter(root, toml::format_flags::none) << "\n";
  return as_comments(edit.comments) + text.str() + (edit.carried.empty() ? "" : "\n") +
         as_comments(edit.carried, carried_mark);
}

std::string with_json(std::string_view base, const Edit& edit) {
  using Json = nlohmann::ordered_json;
  Json json = base.empty() ? Json::object() : Json::parse(base, nullptr, false, true);
  if (!json.is_object()) throw InputError("--base: is not valid JSON. Check its commas and quotes.");
  const auto map_of = [&](const std::vector<std::string_view>& path) -> Json& {
    Json* map = &json;
    for (const std::string_view part : std::span(path).first(path.size() - 1)) {
      map = &(*map)[std::string(part)];
      if (!map->is_object()) *map = Json::object();
    }
    return *map;
  };
  for (const std::string& name : edit.removed)
    map_of(split(name, '.')).erase(std::string(split(name, '.').back()));
  for (const auto& [name, value] : edit.set) {
    const std::vector<std::string_view> path = split(name, '.');
    std::visit([&](const auto& each) { map_of(path)[std::string(path.back())] = each; }, value);
  }
  json.erase("trainsim");
  if (!edit.carried.empty()) json["trainsim"] = edit.carried;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string edited(std::string_view base, const Edit& edit, Framework framework, Form form) {
  if (form == Form::toml) return with_toml(base, edit);
  return form == Form::json ? with_json(base, edit) : with_flags(base, edit, framework);
}

std::string name_as_read(const Written::Entry& entry, Framework framework, Form form) {
  if (form != Form::flags) return entry.first;
  return read_flags(flags_in(as_flag(entry, framework), ""), framework, "").values.begin()->first;
}

}  // namespace trainsim
