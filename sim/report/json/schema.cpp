#include <re2/re2.h>

#include "sim/formats/yaml/reuse.hpp"
#include "sim/keys/catalog.hpp"
#include "sim/report/json/json.hpp"
#include "sim/report/json/values.hpp"

namespace trainsim {
namespace {

/// Names are offered and not required, since any letter case is read and most keys also take other values.
void offer(Json& property, const Choices& choices) {
  if (choices.words.empty()) return;
  const bool is_flag = choices.words == std::vector<std::string>{"true", "false"};
  property.update({{"examples", choices.words},
                   {"x-choices", choices.words},
                   {"x-kind", is_flag           ? "flag"
                              : choices.are_all ? "choice"
                                                : "text"}});
}

void add_keys(Json& map, const Keys& keys) {
  static const RE2 link(R"(\[([^\]]*)\]\([^)]*\))");
  map["additionalProperties"] = false;
  map["properties"]["base"] = {{"description", "A name or a file that this map changes"}};
  for (const Key& key : keys) {
    Json& property = map["properties"][std::string(key.name)];
    if (property.contains("description") && key.name != "base") continue;
    property["description"] = replaced(std::string(key.help), link, "\\1");
    if (!key.usual.text.empty() && !key.open) {
      if (key.usual.kind == Default::Kind::literal) {
        property["default"] = key.usual.text;
      } else {
        property["x-default"] = key.usual.kind == Default::Kind::required ? "required" : key.usual.text;
      }
    }
    if (key.open) add_keys(property, key.open());
    offer(property, key.names && key.names->presets != Presets::none
                        ? Choices{preset_names(key.names->presets), true}
                        : key.choices);
    if (key.assign && !key.takes_list) property["type"] = {"string", "number", "boolean", "null"};
  }
}

Json& property_at(Json& schema, std::string_view path) {
  Json* found = &schema;
  for (const std::string_view name : split(path, '.')) {
    if (name == any_item || name == any_name) {
      found = &(*found)[name == any_item ? "items" : "additionalProperties"];
    } else if (!name.empty()) {
      found = &(*found)["properties"][std::string(name)];
    }
  }
  return *found;
}

}  // namespace

std::string schema_of(FileKind kind) {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"},
              {"title", fmt::format("A trainsim {}", name_of(kind))},
              {"type", "object"}};
  for_each_table(kind, [&](std::string_view path, const Keys& keys) {
    Json& map = property_at(schema, path);
    add_keys(map, keys);
    // A key that also has keys of its own takes a map as well as a value.
    if (!path.empty()) map.erase("type");
    if (path.ends_with("parallelism")) offer(map, {{"auto"}});
    if (path == "training") map["properties"]["phases"]["items"] = {{"$ref", "#"}};
  });
  return to_text(schema, 2);
}

}  // namespace trainsim
