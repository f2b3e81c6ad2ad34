// libFuzzer's target. TRAINSIM_PARSER names the parser. Wrong input must end in an InputError, and in nothing
// worse.

#include "models/fabric/traffic.hpp"
#include "sim/formats/chakra/chakra.hpp"
#include "sim/formats/cluster/cluster.hpp"
#include "sim/formats/incidents/incidents.hpp"
#include "sim/formats/launch/readers.hpp"
#include "sim/formats/launch/translation.hpp"
#include "sim/formats/logs/logs.hpp"
#include "sim/formats/platform/xml.hpp"
#include "sim/formats/scenario/readers.hpp"
#include "sim/formats/scenario/scenario.hpp"
#include "sim/formats/survey/survey.hpp"

namespace trainsim {
namespace {

std::string text_of(const std::string& bytes) { return decode_text(bytes, "fuzzed").text; }

/// YAML, quantities, dates, blueprints and config.json.
void fuzz_scenario(const std::string& bytes) {
  const Tree tree =
      parse_yaml(text_of(bytes), std::make_shared<const Source>(Source{"fuzzed", "no-such-folder"}));
  if (!is_hugging_face_config(tree)) {
    read_scenario(tree,
                  [](const std::string&, const std::string&) -> Fabric { throw InputError("no engine"); });
    return;
  }
  Reading reading;
  Tree holder = Tree::map(tree.place);
  holder.set("model", from_hugging_face(tree, reading));
  Section section(holder, "", reading);
  total_parameters(std::get<Transformer>(read_workload(section, {})).model);
}

/// Whatever is accepted must also be routable.
void fuzz_platform_xml(const std::string& bytes) {
  Remarks remarks;
  const Fabric fabric = read_platform_xml(text_of(bytes), "fuzzed", remarks).fabric;
  Traffic traffic(fabric, {}, {}, 1);
  for (int gpu = 1; gpu < fabric.gpu_count(); ++gpu) traffic.send(gpu - 1, gpu, 1);
}

void fuzz_incidents(const std::string& bytes) { read_incidents(text_of(bytes), "fuzzed", {}); }

/// Slurm's topologies, host lists and ibnetdiscover.
void fuzz_survey(const std::string& bytes) {
  std::vector<std::string> notes;
  build_from_survey(read_survey(text_of(bytes), "fuzzed"),
                    {4, 8, 2, gigabyte_per_second, gigabyte_per_second}, 2, notes);
}

void fuzz_logs(const std::string& bytes) {
  const std::string text = text_of(bytes);
  const auto read = [&](const LineReader& take) { std::ranges::for_each(split(text, '\n'), take); };
  translate(read_training_log(read, "fuzzed").arguments, Tree::map({}));
  read_nccl_tests(text, "fuzzed");
}

void fuzz_history(const std::string& bytes) {
  Reading reading;
  scheduling::Queues queues;
  QueueList list(Section({}, "queues", reading), queues);
  read_history(text_of(bytes), "fuzzed", {}, "", list);
}

void fuzz_launch(const std::string& bytes) {
  if (const auto arguments = read_launch_file(text_of(bytes), "fuzzed"))
    import_job({{*arguments}, {}, 64, Tree::map({})});
}

/// Both ranks get the same bytes.
void fuzz_chakra(const std::string& bytes) {
  const Gpu gpu{};
  ChakraReader reader(2, gpu);
  reader.read_rank(bytes, "fuzzed.0.et");
  reader.read_rank(bytes, "fuzzed.1.et");
  reader.finish();
}

const std::map<std::string, void (*)(const std::string&)> parsers{
    {"scenario", fuzz_scenario},   {"platform_xml", fuzz_platform_xml},
    {"incidents", fuzz_incidents}, {"survey", fuzz_survey},
    {"logs", fuzz_logs},           {"history", fuzz_history},
    {"launch", fuzz_launch},       {"chakra", fuzz_chakra}};

}  // namespace
}  // namespace trainsim

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto parse = trainsim::parsers.at(std::getenv("TRAINSIM_PARSER"));
  try {
    parse(std::string(data, data + size));
  } catch (const trainsim::InputError&) {
    return 0;
  }
  return 0;
}
