#include "sim/report/text/report.hpp"

#include <re2/re2.h>

#include "sim/report/json/json.hpp"
#include "sim/report/page/page.hpp"
#include "tests/studies.hpp"

namespace trainsim {
namespace {

const Sets too_large{"platform.gpu.memory=30GB"};

TEST(Json, GivesEachWarningAsAValueWhoseCureWorks) {
  const Json run = run_of(small_job, too_large);
  ASSERT_EQ(run["remarks"].size(), run["warnings"].size());
  const auto remark = std::find_if(run["remarks"].begin(), run["remarks"].end(),
                                   [](const Json& each) { return each["concern"] == "does_not_fit"; });
  ASSERT_NE(remark, run["remarks"].end());
  EXPECT_EQ((*remark)["key"], "parallelism");
  Sets cured = too_large;
  for (const Json& assignment : (*remark)["cures"].at(0)["set"]) cured.push_back(assignment);
  EXPECT_THAT(run["warnings"].dump(), HasSubstr(cured.back()));
  EXPECT_EQ(run_of(small_job, cured)["memory"]["fits"], true);
}

TEST(Json, KeepsAnErrorsPartsThroughAWorker) {
  try {
    engine::in_worker([]() -> int {
      throw InputError({"a: b.yaml", 3, "x.y"}, "is wrong.", {{"Use 2", {{"x.y", "2"}}}});
    });
    FAIL();
  } catch (const InputError& error) {
    EXPECT_EQ(Json::parse(error_as_json(error))["error"],
              Json::parse(R"({"kind": "input", "message": "a: b.yaml:3: x.y: is wrong.",
      "file": "a: b.yaml", "line": 3, "key": "x.y", "text": "is wrong.", "cures": [{"text": "Use 2", "set": ["x.y=2"]}]})"));
  }
}

TEST(Schema, TellsEachKeysKindAndChoices) {
  const Json training = Json::parse(schema_of(FileKind::scenario))["properties"]["training"]["properties"];
  EXPECT_EQ(training["precision"]["x-kind"], "choice");
  EXPECT_THAT(training["precision"]["x-choices"].get<Sets>(),
              testing::UnorderedElementsAre("bf16", "fp16", "fp8", "fp4"));
  EXPECT_EQ(training["recompute"]["x-kind"], "text");
  EXPECT_EQ(training["software"]["properties"]["compiled"]["x-kind"], "flag");
}

TEST(Schema, CoversPlansAndClusterFiles) {
  const Json plan = Json::parse(schema_of(FileKind::plan))["properties"];
  const Json& candidate = plan["candidates"]["additionalProperties"]["properties"];
  EXPECT_TRUE(candidate.contains("lead_time") && candidate["cost"]["properties"].contains("node"));
  const Json& work = plan["work"]["additionalProperties"]["properties"];
  EXPECT_TRUE(work.contains("count") && work["training"]["properties"].contains("tokens"));
  EXPECT_FALSE(plan.contains("training"));
  const Json cluster = Json::parse(schema_of(FileKind::cluster))["properties"];
  EXPECT_TRUE(cluster["queues"]["additionalProperties"]["properties"].contains("quota"));
  EXPECT_TRUE(cluster["simulation"]["properties"].contains("duration"));
  EXPECT_FALSE(cluster["simulation"]["properties"].contains("fold"));
}

TEST(Schema, HasNoHelpThatLeansOnTheRowAbove) {
  const RE2 leaning("^(Likewise|The same|That |Those |Of |Or |Each$|Its |As above)");
  for (const FileKind kind : all_of<FileKind>()) {
    for_each_table(kind, [&](std::string_view /*path*/, const Keys& keys) {
      for (const Key& key : keys) EXPECT_FALSE(RE2::PartialMatch(std::string(key.help), leaning)) << key.name;
    });
  }
}

TEST(Text, OfARunFitsOneScreenAndNamesThePeak) {
  const Report report = whole_report(run_study(loaded_of(small_job, {"simulation.replicas=20"}), {}));
  const std::string text = as_text(report);
  EXPECT_LE(std::ranges::count(text, '\n'), 24);
  // NVIDIA rates the H100 SXM at 989 TFLOP/s without sparsity.
  EXPECT_THAT(text, HasSubstr("dense BF16 peak is 989 TFLOP/s"));
  EXPECT_THAT(text, testing::Not(HasSubstr("nvlink")));
  EXPECT_THAT(as_text(in_detail(report)), HasSubstr("nic "));
}

TEST(Page, HoldsItsSettingsAsJsonAndAUsersTextAsText) {
  const std::string name = "</script><b>&";
  const std::string page =
      as_page(run_study(loaded_of(small_job, {"name=" + name}), {.keep_timeline = true}), "trainsim run");
  EXPECT_THAT(page, testing::Not(HasSubstr(name)));
  const std::size_t start = page.find('>', page.find(R"(id="settings")")) + 1;
  const Json settings = Json::parse(page.substr(start, page.find("</script>", start) - start));
  EXPECT_EQ(settings["name"], name);
  EXPECT_EQ(settings["parallelism.data"], "16");
}

TEST(Text, QuotesTheFiguresOfTheJson) {
  const Result result = run_study(loaded_of(small_job, {"failures=llama3", "simulation.replicas=20"}), {});
  const Json json = printed(result);
  const std::string text = as_text(whole_report(result));
  EXPECT_THAT(text, HasSubstr(fmt::format("{:.1f}% MFU", 100 * at(json, "step.mfu"))));
  EXPECT_THAT(text, HasSubstr(fmt::format("{:.1f}% goodput", 100 * at(json, "run.goodput.mean"))));
}

}  // namespace
}  // namespace trainsim
