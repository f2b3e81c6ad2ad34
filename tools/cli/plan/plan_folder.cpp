#include "tools/cli/plan/plan_folder.hpp"

#include <fstream>

#include "sim/formats/files/files.hpp"
#include "sim/formats/scenario/scenario.hpp"
#include "sim/formats/yaml/reuse.hpp"
#include "sim/library/load.hpp"
#include "sim/report/json/json.hpp"

namespace trainsim {

static void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error)
    throw InputError("{}: cannot be made a folder: {}. Choose another with -o.", folder.string(),
                     error.message());
}

/// A file from another plan or another version is as good as none, and so is a damaged one.
static std::string seal_of(const Fingerprint& fingerprint, std::string_view bytes) {
  return fmt::format("{} {} {} {:016x}", fingerprint.text(), TRAINSIM_VERSION, digest_of_presets(),
                     mix(sizeof(PlannedDesign) + sizeof(PlannedWork), bytes));
}

PlanFolder::PlanFolder(std::filesystem::path folder, const PlanFile& file)
    : folder_(std::move(folder)), file_(file), fingerprint_(file.contents(), Grid({}, 1)) {
  check_own_output(verdict(), R"re((?s)"schema":.*"goal":.*"pending":)re");
  for (const Offer& offer : file.plan().offers) {
    for (const Work& work : file.plan().work)
      check_own_output(scenario_path(offer.name, work.name), "as `trainsim plan` judged it");
  }
  make_folder(folder_ / ".designs");
}

std::filesystem::path PlanFolder::cached(int offer) const {
  return folder_ / ".designs" / file_.plan().offers[offer].name;
}

DesignStore PlanFolder::store(Shard shard) const {
  const auto find = [this](int offer) -> std::optional<PlannedDesign> {
    std::ifstream file(cached(offer), std::ios::binary);
    std::string seal;
    std::getline(file, seal);
    const std::string bytes(std::istreambuf_iterator<char>(file), {});
    return seal == seal_of(fingerprint_, bytes) ? std::optional(engine::unpacked<PlannedDesign>(bytes))
                                                : std::nullopt;
  };
  const auto keep = [this](const PlannedDesign& design) {
    fingerprint_.check_files();
    const std::string bytes = engine::packed(design);
    write_atomically(cached(design.offer), seal_of(fingerprint_, bytes) + "\n" + bytes);
  };
  return {find, keep, shard};
}

void PlanFolder::write(PlanResult& result) const {
  if (result.pending > 0) return;
  const Plan plan = load_plan(file_);
  for (RankedDesign& design : result.designs) {
    for (int work = 0; work < std::ssize(design.work); ++work) {
      const std::filesystem::path path = scenario_path(design.of.name, result.work[work].name);
      make_folder(path.parent_path());
      const SizedWork sized = design.sized(work);
      const WorkChoices& choices = design.work[work].choices;
      write_output(
          path, as_scenario(file_.scenario_of(sized, choices, load_work(plan, sized, choices).scenario), path,
                            {fmt::format("{} on {}, as `trainsim plan` judged it.", result.work[work].name,
                                         design.of.name)}));
      design.scenarios.push_back(path);
    }
  }
  write_output(verdict(), as_json(result) + "\n");
}

}  // namespace trainsim
