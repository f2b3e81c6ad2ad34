#include <sys/wait.h>

#include <map>
#include <utility>

#include "sim/formats/files/files.hpp"
#include "sim/formats/sweep/fingerprint.hpp"
#include "tests/studies.hpp"

namespace trainsim {
namespace {

/// Runs the real program in a scratch folder that holds job.yaml.
class Cli : public testing::Test {
 protected:
  struct Outcome {
    int status;
    std::string out;
    std::string err;

    Json json() const { return Json::parse(out); }
  };

  Cli() { scratch.write("job.yaml", small_job); }

  /// In `script`, $T is the program.
  Outcome shell(const std::string& script) const {
    const int status =
        std::system(("cd " + shell_quoted(scratch / "") + " && T=" + shell_quoted(TRAINSIM_PROGRAM) +
                     " && { " + script + "; } >.out 2>.err")
                        .c_str());
    return {WEXITSTATUS(status), file(".out"), file(".err")};
  }
  Outcome trainsim(const std::string& arguments) const { return shell("\"$T\" " + arguments); }
  std::string file(const std::string& name) const { return read_text(scratch / name, 1U << 26U); }

  Scratch scratch;
};

TEST_F(Cli, PutsTheAnswerFirstOnOneScreen) {
  const Outcome run = trainsim("run " + in_project("scenarios/llama3-405b.yaml").string());
  EXPECT_THAT(std::string(split(run.out, '\n').front()),
              testing::ContainsRegex("a step, .* MFU, .* goodput"));
  EXPECT_LE(split(run.out, '\n').size(), 24);
  EXPECT_EQ(run.err, "");
}

TEST_F(Cli, FindsAnExampleByItsNameButNeverInPlaceOfAUsersFile) {
  const std::string quick = " --set simulation.replicas=5 --json";
  EXPECT_EQ(trainsim("run llama3-70b-h200" + quick).json()["step"],
            trainsim("run " + in_project("scenarios/llama3-70b-h200.yaml").string() + quick).json()["step"]);
  EXPECT_EQ(trainsim("search llama3-8b-h100-xml --top 1 -o found.yaml" + quick).status, 0);
  EXPECT_EQ(trainsim("run found.yaml" + quick).json()["gpus"]["total"], 64);
  EXPECT_THAT(trainsim("run scenarios/llama3-70b.yaml").err,
              testing::HasSubstr("write llama3-70b for the built-in"));
  EXPECT_THAT(trainsim("run lama3-70b").err, testing::HasSubstr("llama3-70b"));
  scratch.write("llama3-70b.yaml", small_job);
  EXPECT_THAT(trainsim("run llama3-70b").err, testing::HasSubstr("there is llama3-70b.yaml"));
}

TEST_F(Cli, CompletesTheKeysOfEachKindOfFile) {
  const auto completed = [&](const std::string& command, const std::string& word) {
    scratch.write(
        "try.sh",
        fmt::format("source <(\"$1\" completion); COMP_WORDS=(trainsim {} f --set {}); COMP_CWORD=4\n"
                    "_trainsim; echo \"${{COMPREPLY[@]}}\"",
                    command, word));
    return shell("bash try.sh \"$T\"").out;
  };
  EXPECT_EQ(completed("run", "recovery.restart_s"), "recovery.restart_success=\n");
  EXPECT_EQ(completed("plan", "limits.b"), "limits.budget=\n");
  EXPECT_EQ(completed("plan", "candidates.h200.lead"), "candidates.h200.lead_time=\n");
  EXPECT_EQ(completed("cluster", "queues.research.q"), "queues.research.quota=\n");
}

TEST_F(Cli, RefusesSeveralDurationsWithoutCommas) {
  EXPECT_THAT(trainsim("tune job.yaml --restart '1min 3min 10min'").err,
              testing::HasSubstr("several durations"));
}

TEST_F(Cli, GivesAnErrorAsJsonWithItsPlace) {
  scratch.write("bad.yaml", "base: job.yaml\nrecovery:\n  restart: 10m\n");
  const Outcome run = trainsim("run bad.yaml --json");
  EXPECT_EQ(run.status, 2);
  const Json error = run.json()["error"];
  EXPECT_EQ(error["kind"], "input");
  EXPECT_EQ(error["file"], "bad.yaml");
  EXPECT_EQ(error["line"], 3);
  EXPECT_EQ(error["key"], "recovery.restart");
  EXPECT_THAT(run.err, testing::HasSubstr(error["message"].get<std::string>()));
  EXPECT_EQ(trainsim("run job.yaml --json --set recovery.restart=x").json()["error"]["key"],
            "recovery.restart");
  EXPECT_EQ(trainsim("rnu job.yaml --json").json()["error"]["kind"], "input");
}

TEST_F(Cli, ReportsProgressAsJson) {
  const Outcome run = trainsim("run job.yaml --progress");
  EXPECT_EQ(Json::parse(split(run.err, '\n').front())["progress"]["share"], 0);
}

TEST_F(Cli, TheSchemaHasEveryKeyThatAScenarioResolves) {
  const Json schema = trainsim("schema").json();
  for (const char* name : {"deepseek-v3", "failures/operations", "topology/two-sites", "mlperf/r-gat"}) {
    const Json shown =
        trainsim(fmt::format("show --json {}.yaml", in_project("scenarios").append(name).string())).json();
    for (const Json& setting : shown["settings"]) {
      const auto key = setting["key"].get<std::string>();
      const Json* found = &schema;
      for (const std::string_view part : split(key, '.')) {
        found = found->contains("properties") && (*found)["properties"].contains(part)
                    ? &(*found)["properties"][std::string(part)]
                : found->contains("items") ? &(*found)["items"]
                                           : &found->at("additionalProperties");
        ASSERT_TRUE(found->is_object()) << key;
        if (found->contains("$ref")) found = &schema;
      }
    }
  }
  EXPECT_THAT(schema["properties"]["parallelism"]["properties"]["sharding"]["examples"]
                  .get<std::vector<std::string>>(),
              testing::UnorderedElementsAre("none", "zero1", "zero2", "zero3"));
}

TEST_F(Cli, BashCompletesCommandsOptionsAndKeys) {
  trainsim("completion bash >complete.bash");
  const auto completed = [&](const std::string& words, int place) {
    return shell(
               fmt::format("bash -c '. ./complete.bash; COMP_WORDS=(trainsim {}); COMP_CWORD={}; _trainsim; "
                           "echo ${{COMPREPLY[*]}}'",
                           words, place))
        .out;
  };
  EXPECT_EQ(completed("tu", 1), "tune\n");
  EXPECT_EQ(completed("tune --res", 2), "--restart\n");
  EXPECT_EQ(completed("run --set failures.sc", 3), "failures.scale=\n");
}

TEST_F(Cli, AScenarioWrittenOutNeedsNoOtherFileAndRunsTheSame) {
  scratch.write("parts/platform.yaml", "{gpu: h200-sxm, nodes: 2}");
  scratch.write("parts/model.yaml", "{base: llama3-8b, layers: 4}");
  scratch.write("parts/job.yaml", "{base: ../job.yaml, platform: platform.yaml, model: model.yaml}");
  const Json before = trainsim("run parts/job.yaml --json").json();
  const Json after =
      shell(
          R"("$T" show --yaml parts/job.yaml >whole.yaml && rm job.yaml parts/platform.yaml && "$T" run - --json <whole.yaml)")
          .json();
  EXPECT_EQ(after["step"], before["step"]);
  EXPECT_EQ(after["run"], before["run"]);
}

TEST_F(Cli, APlanInShardsEndsAsItDoesWhole) {
  scratch.write("models/small.yaml", "{base: llama3-8b, layers: 4}");
  scratch.write("plan.yaml",
                "work: {job: {base: job.yaml, model: models/small.yaml, training: {tokens: 100B}}}\n"
                "candidates: {a: {gpu: h100-sxm}, b: {gpu: b200}}\nlimits: {deadline: 2d}\n");
  const Json first = trainsim("plan plan.yaml -o out --shard 1/2 --json").json();
  EXPECT_TRUE(first["best"].is_null());
  EXPECT_EQ(first["pending"], 1);
  trainsim("plan plan.yaml -o out --shard 2/2");
  const std::string shared = file("out/plan.json");
  scratch.write("out/.designs/a", "damaged");
  std::filesystem::remove(scratch / "out/.designs/b");
  const Outcome whole = trainsim("plan plan.yaml -o out --json -j1");
  EXPECT_EQ(whole.out, shared);
  const Json work = whole.json()["results"][0]["work"][0];
  EXPECT_EQ(trainsim("run --json " + work["scenario"].get<std::string>()).json()["step"]["time_s"],
            work["step_time_s"]);
  scratch.write("models/small.yaml", "{base: llama3-8b, layers: 8}");
  EXPECT_NE(trainsim("plan plan.yaml -o out --json").out, shared);
}

TEST_F(Cli, TheStarterScenarioBearsTheSizeOut) {
  const Json size = trainsim(
                        "size --model qwen3-30b-a3b --tokens 1T --deadline 9d --gpu gb200 --set "
                        "training.sequence_length=4096 -o starter.yaml --json")
                        .json();
  const Json run = trainsim("run starter.yaml --json").json();
  EXPECT_THAT(at(run, "run.wall_time_s.mean") / 86400, within(1e-6, at(size, "days")));
  EXPECT_GE(at(size, "deadline_probability"), 0.85);
  EXPECT_EQ(size["gpus"], 72 * size["racks"].get<int>());
  const std::string guessed = "size --params 70B --tokens 15T --gpus 4096 -o guess.yaml --json";
  const double days = at(trainsim(guessed).json(), "days");
  EXPECT_THAT(at(trainsim("run guess.yaml --json").json(), "run.wall_time_s.mean") / 86400,
              within(1e-6, days));
  EXPECT_THAT(at(trainsim(guessed + " --mfu 40%").json(), "days"), within(0.01, 47.4));
}

TEST_F(Cli, BestLayoutsReplaceTheWrittenOne) {
  const Json result = trainsim(
                          "compare job.yaml --best-layouts --vary platform.gpu=h100-sxm,b200 --set "
                          "parallelism.pipeline=2 --json")
                          .json();
  EXPECT_EQ(result["results"][1]["parallelism"]["pipeline"], 2);
  EXPECT_EQ(result["results"][1]["parallelism"]["tensor"], 1);
}

TEST_F(Cli, WrongInputExitsWithTwoAndPrintsNoResult) {
  for (const char* arguments :
       {"", "rnu job.yaml", "run", "run missing.yaml", "run job.yaml --jsno", "run job.yaml --jobs 0",
        "run job.yaml --set x", "run job.yaml --html no/where.html", "run job.yaml --html job.yaml",
        "compare job.yaml", "size --params 70B --tokens 1T",
        "collective job.yaml --op all_reduce --bytes 1024", "sweep job.yaml --vary a=1 -o s --shard 0/2"}) {
    const Outcome outcome = trainsim(arguments);
    EXPECT_EQ(std::pair(outcome.status, outcome.out), std::pair(2, std::string())) << arguments;
    EXPECT_THAT(outcome.err, testing::StartsWith("error: ")) << arguments;
  }
  EXPECT_EQ(trainsim("run job.yaml >/dev/full").status, 1);
}

TEST_F(Cli, AnXmlPlatformGivesTheSameBytesAsItsBlueprint) {
  scratch.write("p.yaml",
                "{gpu: h200-sxm, nodes: 8, fabric: {routing: ecmp, nodes_per_leaf: 2, oversubscription: 3, "
                "gpus_per_pod: 32}}");
  ASSERT_EQ(trainsim("platform p.yaml -o p.xml").status, 0);
  const std::string run =
      "run job.yaml --json --set failures=llama3 --set parallelism.placement=random --set platform=";
  EXPECT_EQ(trainsim(run + "p.xml").out, trainsim(run + "p.yaml").out);
}

TEST_F(Cli, AWrittenScenarioKeepsAPlatformThatReplacedItsOwn) {
  ASSERT_EQ(
      trainsim("import --gpu h200-sxm -o p.xml " + in_project("scenarios/own-cluster/topology.conf").string())
          .status,
      0);
  const Json found = trainsim(
                         "search job.yaml --json --top 1 --set platform=p.xml --set "
                         "platform.fabric.efficiency=50% -o best.yaml")
                         .json();
  const Json run = trainsim("run best.yaml --json").json();
  EXPECT_EQ(run["gpus"]["type"], "h200-sxm");
  EXPECT_EQ(run["step"], found["results"][0]["step"]);
  EXPECT_EQ(trainsim("platform best.yaml --json").json()["gpus"], 64);
}

TEST_F(Cli, NoOutputReplacesAnInputOrAnotherOutput) {
  scratch.write("child.yaml", "base: job.yaml");
  for (const char* arguments :
       {"run child.yaml --html job.yaml", "search child.yaml --top 1 -o ./job.yaml",
        "platform child.yaml -o job.yaml", "sweep job.yaml --vary simulation.seed=1 -o job --html job.yaml",
        "run job.yaml --trace x --power ./x"}) {
    EXPECT_EQ(trainsim(arguments).status, 2) << arguments;
    EXPECT_EQ(file("job.yaml"), small_job) << arguments;
  }
  EXPECT_EQ(trainsim("sweep job.yaml --vary simulation.seed=1 -o s/ --html s/page.html").status, 0);
}

TEST_F(Cli, ASweepRecordsNoPointOnceAFileHasChanged) {
  const std::string platform = scratch.write("p.yaml", "{gpu: h100-sxm, nodes: 2}");
  const Grid grid({"simulation.seed=1,2"}, 2);
  const Fingerprint fingerprint(yaml(small_job, {"platform=" + platform}), grid);
  std::filesystem::last_write_time(platform,
                                   std::filesystem::last_write_time(platform) + std::chrono::seconds(1));
  EXPECT_THAT(refusal([&] { fingerprint.check_files(); }), HasSubstr("changed while the work ran"));
}

TEST_F(Cli, AStockPlatformIsWrittenWithItsOverrides) {
  const Outcome first = trainsim("platform --json --set gpu=b200 --set cost.cable=9 -o p.xml " +
                                 in_project("tests/data/fat-tree.xml").string());
  EXPECT_EQ(first.json()["gpu"], "b200");
  EXPECT_EQ(trainsim("platform --json p.xml").out, first.out);
}

TEST_F(Cli, FormatOneStillOpens) {
  const Json result =
      trainsim("run --json " + in_project("tests/released/stored/every-key.yaml").string()).json();
  EXPECT_EQ(result["gpus"]["working"], 128);
  EXPECT_EQ(result["parallelism"]["shard_group"], 4);
}

TEST_F(Cli, SearchWritesAScenarioThatRunsAsItSaid) {
  const Json found =
      shell("mkdir out && \"$T\" search job.yaml --set platform.nodes=2 --top 3 --json -o out/best.yaml")
          .json()["results"];
  ASSERT_EQ(found.size(), 3);
  EXPECT_LE(at(found[0], "step.time_s"), at(found[2], "step.time_s"));
  EXPECT_EQ(trainsim("run out/best.yaml --json").json()["step"], found[0]["step"]);
}

TEST_F(Cli, TheTraceHasATrackForEachStageAndStreamWithNoOverlap) {
  const Json result =
      trainsim("run job.yaml --set parallelism.pipeline=2 --json --trace t.json --power p.csv").json();
  std::map<std::pair<int, int>, double> ends;
  const Json trace = Json::parse(file("t.json"));
  for (const Json& event : trace["traceEvents"]) {
    if (event["ph"] != "X") continue;
    EXPECT_GE(at(event, "ts"),
              std::exchange(ends[{event["pid"], event["tid"]}], at(event, "ts") + at(event, "dur")));
  }
  EXPECT_GE(ends.size(), 6);
  EXPECT_THAT((ends[{1, 1}]), within(1e-6, at(result, "step.time_s") * 1e6));
  EXPECT_THAT(file("p.csv"),
              testing::AllOf(testing::StartsWith("time_s,it_w,facility_w,phase\n"), HasSubstr("restart")));
}

const std::string sweep =
    "sweep job.yaml --json --vary parallelism.tensor=1,2,3 --vary training.recompute=none,full -o ";

TEST_F(Cli, ASweepRecordsFailuresResumesAndShards) {
  EXPECT_EQ(trainsim(sweep + "whole").json()["failed"], 2);
  EXPECT_THAT(file("whole/results.csv"), HasSubstr("does not divide"));
  EXPECT_EQ(trainsim(sweep + "parts --shard 2/2").json()["ran"], 3);
  EXPECT_EQ(trainsim(sweep + "parts").json()["ran"], 3);
  EXPECT_EQ(file("parts/results.csv"), file("whole/results.csv"));
}

TEST_F(Cli, ASweepNeverMixesInAChangedScenario) {
  scratch.write("p.yaml", "{gpu: h100-sxm, nodes: 4}");
  ASSERT_EQ(trainsim(sweep + "s --set platform=p.yaml").status, 0);
  scratch.write("p.yaml", "{nodes: 4, gpu: h100-sxm}  # the same");
  EXPECT_EQ(trainsim(sweep + "s --set platform=p.yaml").json()["ran"], 0);
  scratch.write("p.yaml", "{gpu: h200-sxm, nodes: 4}");
  EXPECT_THAT(trainsim(sweep + "s --set platform=p.yaml").err, HasSubstr("different scenario"));
}

TEST_F(Cli, NoPageReplacesAFileOfItsSweep) {
  for (const char* page : {"d/results.csv", "./d/sweep.json", "d/points/1.json", "d/points", "d"})
    EXPECT_EQ(trainsim(sweep + "d/ --html " + page).status, 2) << page;
  EXPECT_FALSE(std::filesystem::exists(scratch / "d"));
}

TEST_F(Cli, NoFileThatTrainsimNamesReplacesAUsers) {
  scratch.write(
      "work.yaml",
      "work: {job: {base: job.yaml, training: {steps: 9}}}\ncandidates: {one: {gpu: h100-sxm, nodes: 4}}\n");
  const std::string own = R"({"format": "mine", "steps": [1, 2]})";
  for (const auto& [name, command] : {std::pair<std::string, std::string>{"a/sweep.json", sweep + "a"},
                                      {"b/points/2.json", sweep + "b"},
                                      {"c/results.csv", sweep + "c"},
                                      {"d/sweep.sbatch", sweep + "d --slurm"},
                                      {"e/plan.json", "plan work.yaml -o e"},
                                      {"f/one/job.yaml", "plan work.yaml -o f"},
                                      {"g.json", "export job.yaml --to chakra -o g"},
                                      {"h.3.et", "export job.yaml --to chakra -o h"}}) {
    scratch.write(name, own);
    const Outcome refused = trainsim(command);
    EXPECT_EQ(refused.status, 2) << name;
    EXPECT_THAT(refused.err, HasSubstr("error: "));
    EXPECT_EQ(file(name), own);
  }
  EXPECT_FALSE(std::filesystem::exists(scratch / "g.0.et"));
  scratch.write("sweep.json", small_job);
  EXPECT_THAT(trainsim("sweep sweep.json --vary simulation.seed=1,2 -o .").err,
              HasSubstr("is also an input"));
  for (const char* command : {"export job.yaml --to chakra -o i", "plan work.yaml -o j"})
    EXPECT_EQ(trainsim(command).status + trainsim(command).status, 0) << command;
}

TEST_F(Cli, AnExportOrAnImportCanBeRedirected) {
  for (const char* framework : {"megatron", "torchtitan", "deepspeed"}) {
    const Outcome run = shell(fmt::format(
        "\"$T\" export job.yaml --set parallelism.tensor=1 --set parallelism.sharding=zero3 --to {} >out && "
        "\"$T\" import out --gpus 32 >back.yaml && \"$T\" run back.yaml --json",
        framework));
    ASSERT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(run.json()["parallelism"]["data"], 32);
  }
}

TEST_F(Cli, ASweepResumesWithAWarningAfterABuiltInValueChanges) {
  ASSERT_EQ(trainsim(sweep + "s --shard 1/2").status, 0);
  EXPECT_THAT(trainsim(sweep + "s --shard 1/2").err, testing::Not(HasSubstr("another version")));
  // The same program, but for one digit of a preset.
  const Outcome resumed =
      shell("sed 's/^idle_power: 1/idle_power: 2/' \"$T\" >refitted && chmod +x refitted && ./refitted " +
            sweep + "s");
  EXPECT_EQ(std::pair(resumed.json()["resumed"], resumed.json()["ran"]), std::pair(Json(3), Json(3)));
  EXPECT_THAT(resumed.err, HasSubstr("another version"));
}

TEST_F(Cli, AFolderIsRefusedWhileAnotherGridRunsInIt) {
  const Outcome second = shell(
      "\"$T\" sweep job.yaml -j 1 --set failures=llama3 --set failures.scale=300 --vary "
      "simulation.replicas=50000 -o s & "
      "until [ -e s/sweep.json ]; do sleep 0.01; done; \"$T\" " +
      sweep + "s; status=$?; kill $!; (exit $status)");
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("is running in it"));
  // One that left no result gives its folder up.
  EXPECT_EQ(shell("flock s/.running true; \"$T\" " + sweep + "s").status, 0);
}

TEST_F(Cli, AWrittenScenarioMovesPathsAndNothingElse) {
  ASSERT_EQ(shell("mkdir sub shape && touch 1 2 zero1 h100-sxm && cp " +
                  shell_quoted(in_project("tests/data/config.json").string()) + " shape")
                .status,
            0);
  const Json found = trainsim(
                         "search job.yaml --json --top 1 --set platform.gpu=h100-sxm --set platform.nodes=1 "
                         "--set model=shape -o sub/best.yaml")
                         .json();
  EXPECT_THAT(file("sub/best.yaml"),
              testing::AllOf(HasSubstr("model: ../shape"), HasSubstr("gpu: h100-sxm")));
  EXPECT_EQ(trainsim("run --json sub/best.yaml").json()["step"], found["results"][0]["step"]);
}

TEST_F(Cli, ACalibratedScenarioStillSearchesForItsLayout) {
  scratch.write("auto.yaml",
                "{platform: {gpu: h100-sxm, nodes: 2}, model: llama3-8b, training: {sequence_length: 4096, "
                "global_batch: 32}}");
  ASSERT_EQ(trainsim("calibrate auto.yaml --set parallelism.placement=random -o out.yaml --nccl-tests " +
                     in_project("scenarios/own-cluster/all_reduce.log").string())
                .status,
            0);
  const Scenario written = load_scenario(load_scenario_tree(scratch / "out.yaml")).scenario;
  EXPECT_EQ(std::pair(written.main().open.layout, written.main().job.layout.placement),
            std::pair(true, Placement::random));
}

TEST_F(Cli, NamesTheCodePageOfAFileThatIsNotUnicode) {
  scratch.write("job.yaml", measured_job);
  scratch.write("t.csv",
                "start,end,node\n2026-01-02 10:00,2026-01-02 12:00,gpu01\n2026-01-05 10:00,,gpu05\x96"
                "08\n");
  const std::string trace =
      " job.yaml --json --set 'failures={job_mtbf: null, trace: t.csv, trace_nodes: 512}'";
  EXPECT_EQ(at(trainsim("run" + trace).json(), "run.faults.mean"), 5);
  for (const std::string command : {"run", "show", "compare --vary recovery.restart=1min,2min"})
    EXPECT_THAT(trainsim(command + trace).json()["notes"].dump(), HasSubstr("t.csv: read as windows-1252"))
        << command;
}

TEST_F(Cli, AKilledSweepLeavesNoWorkerAndResumes) {
  const std::string slow =
      "\"$T\" sweep job.yaml --json --jobs 1 --set failures=llama3 --vary simulation.replicas=1,8000 -o s";
  // The workers inherit descriptor 3, so cat ends only when the last of them has.
  const Outcome killed = shell(
      "{ " + slow +
      " 3>&1 & until [ -e s/points/1.json ]; do sleep 0.01; done; kill -KILL $!; } | cat; ls -A s/points");
  EXPECT_EQ(killed.out, "1.json\n");
  EXPECT_EQ(shell(slow).json()["resumed"], 1);
}

}  // namespace
}  // namespace trainsim
