#include "sim/formats/scenario/scenario.hpp"

#include "sim/formats/scenario/readers.hpp"
#include "tests/fuzz/target.hpp"

// YAML, quantities, dates, blueprints and config.json.
void trainsim::parse_fuzzed(const std::string& text) {
  Tree tree = parse_yaml(text, std::make_shared<const Source>(Source{"fuzzed", "no-such-folder"}));
  if (!is_hugging_face_config(tree)) {
    read_scenario(tree,
                  [](const std::string&, const std::string&) -> Fabric { throw InputError("no engine"); });
    return;
  }
  Tree holder = Tree::map(tree.place);
  holder.set("model", from_hugging_face(tree, reading));
  Section section(holder, "", reading);
  total_parameters(read_model(section));
}
