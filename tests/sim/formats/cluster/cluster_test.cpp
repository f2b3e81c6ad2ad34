#include "sim/formats/cluster/cluster.hpp"

#include "tests/support.hpp"

namespace trainsim {
namespace {

History history_of(const std::string& text, const std::string& declared = "{}") {
  Reading reading;
  scheduling::Queues queues;
  QueueList list(Section(yaml(declared), "queues", reading), queues);
  return read_history(decode_text(text, "jobs.txt").text, "jobs.txt", {.priority = 50}, "", list);
}

auto is_job(const std::string& id, double gpus, Seconds duration) {
  return testing::AllOf(testing::Field(&JobRequest::id, id), testing::Field(&JobRequest::gpus, gpus),
                        testing::Field(&JobRequest::duration, duration));
}

TEST(History, ReadsSacctWithItsTraps) {
  const History history = history_of(
      "JobID|JobName|Partition|Submit|Start|End|Elapsed|Timelimit|State|NNodes|AllocTRES\n"
      "7|a|b|gpu|2026-01-01T00:00:00|2026-01-01T00:10:00|2026-01-02T01:10:00|1-01:00:00|2-00:00:00|CANCELLED "
      "by 75200|2|cpu=4,gres/gpu:h100=8,gres/gpu=8\n"
      "7.batch|batch||2026-01-01T00:10:00|2026-01-01T00:10:00|2026-01-02T01:10:00|1-01:00:00||CANCELLED|1|"
      "gres/gpu=4\n"
      "8_4|x|gpu|2026-01-01T01:00:00|2026-01-01T01:00:05|2026-01-01T01:10:05|00:10:00|UNLIMITED|REQUEUED|1|"
      "gres/gpu:a100=2,gres/gpumem=9\n"
      "8_4|x|gpu|2026-01-01T01:10:05|2026-01-01T01:20:00|2026-01-01T02:20:00|01:00:00|UNLIMITED|COMPLETED|1|"
      "gres/gpu:a100=2\n"
      "9|cpu|cpu|2026-01-01T02:00:00|2026-01-01T02:00:00|2026-01-01T03:00:00|01:00:00|01:00:00|COMPLETED|1|"
      "cpu=4\n"
      "10|late|gpu|2026-01-01T02:00:00|None|Unknown|00:00:00|01:00:00|PENDING|1|gres/gpu=1\n");
  ASSERT_THAT(history.jobs, testing::ElementsAre(is_job("7", 8, 25 * hour), is_job("8_4", 2, hour)));
  EXPECT_EQ(history.jobs[0].gpus_per_node, 4);
  EXPECT_EQ(history.jobs[0].time_limit, 2 * day);
  EXPECT_EQ(history.jobs[0].recorded_wait, 10 * minute);
  EXPECT_EQ(history.jobs[1].submit - history.jobs[0].submit, hour);
  EXPECT_THAT(
      history.summary,
      HasSubstr(
          "1 row of earlier attempts; 1 row of job steps; 1 row of jobs that never ran; 1 row with no GPUs"));
}

TEST(History, ReadsEveryFormOfSacct) {
  const char* fixed =
      "JobID                     Submit    Elapsed NNodes          AllocTRES \n"
      "------------ ------------------- ---------- ------ ------------------ \n"
      "7            2026-01-01T00:00:00   02:00:00      1   cpu=4,gres/gpu=8 \n";
  for (
      const char* text :
      {fixed, "JobID^^Submit^^Elapsed^^AllocTRES\n7^^2026-01-01T00:00:00^^02:00:00^^cpu=4,gres/gpu=8\n",
       "JobID,Submit,Elapsed,AllocTRES\n7,2026-01-01T00:00:00,02:00:00,cpu=4,gres/gpu=8,node=1\n",
       "JobID|Comment|Submit|Elapsed|AllocTRES\n7|two\nlines|2026-01-01T00:00:00|02:00:00|gres/gpu=8\n",
       "JobID|Submit|Elapsed|AllocTRES|Comment\n7|2026-01-01T00:00:00|02:00:00|gres/gpu=8|two\nlines\n",
       R"({"meta": {"plugin": {}}, "jobs": [{"job_id": 7, "time": {"submission": 1772359200, "start": 1772359500,
               "elapsed": 7200, "limit": {"set": false, "infinite": true, "number": 0}}, "state": {"current": ["COMPLETED"]},
               "tres": {"allocated": [{"type": "cpu", "count": 4}, {"type": "gres", "name": "gpu", "count": 8}]}}]})"})
    EXPECT_THAT(history_of(text).jobs, testing::ElementsAre(is_job("7", 8, 2 * hour))) << text;
  EXPECT_THAT(refusal([] {
                history_of(
                    "Submit                 Elapsed  AllocTRES\n------------------- ---------- ----------\n"
                    "2026-01-01T00:00:00   02:00:00 gres/gpu=+\n");
              }),
              HasSubstr("jobs.txt:3: alloctres"));
}

TEST(History, JoinsTheParts) {
  const History history = history_of(
      "JobID|Submit|Elapsed|AllocNodes|AllocTRES\n7+0|2026-01-01T00:00:00|01:00:00|1|gres/gpu=8\n"
      "7+1|2026-01-01T00:00:00|01:00:00|2|gres/gpu=16\n9|2026-01-01T00:00:00|01:00:00|1K|gres/gpu=4096\n");
  ASSERT_THAT(history.jobs, testing::ElementsAre(is_job("7+0", 24, hour), is_job("9", 4096, hour)));
  EXPECT_EQ(history.jobs[1].gpus_per_node, 4);
}

TEST(History, ReadsPhillysAndHeliossOwnFiles) {
  EXPECT_THAT(history_of(R"([{"jobid": "a", "vc": "v", "submitted_time": "2017-10-01 08:00:00", "attempts": [
      {"start_time": "2017-10-01 09:00:00", "end_time": "2017-10-01 10:00:00", "detail": [{"gpus": ["0", "1"]}, {"gpus": ["0"]}]},
      {"start_time": "2017-10-01 10:00:00", "end_time": "2017-10-01 11:00:00", "detail": []}]},
      {"jobid": "b", "vc": "v", "submitted_time": "2017-10-01 08:00:00", "attempts": []}])")
                  .jobs,
              testing::ElementsAre(is_job("a", 3, 2 * hour)));
  const History helios = history_of(
      "job_id,vc,gpu_num,submit_time,start_time,duration,queue\n1,v,8,2020-06-09 08:00:00,2020-06-09 "
      "08:00:45,60,45\n"
      "2,v,8,2020-06-09 08:00:00,2020-06-09 08:00:00,60,0\n");
  EXPECT_EQ(helios.jobs.at(0).queue, helios.jobs.at(1).queue);
}

TEST(History, IsNotMisledByASpreadsheet) {
  EXPECT_THAT(history_of("job,submit_s,gpus,duration_s\na,0,8,60\nTotal,0,8,60\n").summary,
              HasSubstr("1 row of totals"));
  EXPECT_THAT(refusal([] { history_of("submit,gpus,duration_s\n46035.3,8,60\n46036.3,8,60\n"); }),
              HasSubstr("numbers of days"));
  const History history = history_of("submit,gpus,duration_s\n03/04/2026,8,60\n03/14/2026,8,60\n");
  EXPECT_EQ(history.jobs.at(1).submit - history.jobs.at(0).submit, 10 * day);
}

TEST(History, TakesItsUnitsFromItsHeadings) {
  const History history = history_of("Job,Submit (min),GPUs,Duration (hours)\na,0,8,1.5\nb,30,4,2\n");
  ASSERT_THAT(history.jobs, testing::ElementsAre(is_job("a", 8, 90 * minute), is_job("b", 4, 2 * hour)));
  EXPECT_EQ(history.jobs[1].submit, 30 * minute);
}

TEST(History, ReadsSwf) {
  const History history = history_of(
      "; Version: 2\n1 10 5 60 16 -1 -1 16 120 -1 1 -1 -1 -1 0 -1 -1 -1\n2 20 -1 -1 4 -1 -1 4 -1 -1 5 -1 -1 "
      "-1 0 -1 -1 -1\n");
  ASSERT_THAT(history.jobs, testing::ElementsAre(is_job("1", 16, minute)));
  EXPECT_EQ(history.jobs[0].recorded_wait, Seconds(5));
  EXPECT_EQ(history.jobs[0].time_limit, 2 * minute);
}

TEST(History, KnowsTheHeadingsOfPublishedHistories) {
  EXPECT_THAT(history_of("job_id,user,vc,submit_s,gpu_num,node_num,duration_s,state\n5,u,vcA,10,16,2,60,"
                         "COMPLETED\n6,u,vcA,11,0,1,9,FAILED\n")
                  .jobs,
              testing::ElementsAre(is_job("5", 16, minute)));
  // Acme's duration includes the wait, and its queue is the wait.
  const History acme = history_of(
      "job_id,gpu_num,submit_time,start_time,end_time,duration,queue,gpu_time\n"
      "a1,64,2023-05-17 11:00:00+00:00,2023-05-17 11:00:32+00:00,2023-05-17 11:00:40+00:00,40,32,512\n");
  EXPECT_THAT(acme.jobs, testing::ElementsAre(is_job("a1", 64, Seconds(8))));
  EXPECT_EQ(acme.jobs[0].recorded_wait, Seconds(32));
  EXPECT_THAT(history_of("; A comment\n1 5 -1 120 4 -1 -1 -1 -1 -1 1 -1 -1 -1 0 -1 -1 -1\n").jobs,
              testing::ElementsAre(is_job("1", 4, 2 * minute)));
  EXPECT_THAT(
      refusal([] { history_of("JobID|Submit|Elapsed|AllocTRES\n1|2026-01-01T00:00:00|00:01:00|cpu=4\n"); }),
      HasSubstr("has no job that ran on GPUs"));
}

TEST(History, FindsItsColumnsBetweenBarsInFreeText) {
  EXPECT_THAT(history_of("JobName|JobID|Submit|Comment|Elapsed|AllocTRES|SubmitLine\na|b|7|2026-01-01T00:00:"
                         "00|x|y|z|00:01:00|gres/gpu=2|cat f | wc\n")
                  .jobs,
              testing::ElementsAre(is_job("7", 2, minute)));
}

TEST(History, IsTheSameHoweverItIsSaved) {
  for_all(60, [] {
    const std::string separator = any_word({",", ";", "\t", "|"});
    const std::string end = any_word({"\n", "\r\n"});
    const int gpus = any_between(1, 4096);
    const int seconds = any_between(1, 1'000'000);
    const std::string text =
        any_word({"", "\xEF\xBB\xBF"}) + any_word({"", "Jobs in May\n\n"}) +
        fmt::format("{2}{0}{3}{0}gpus{0}duration_s{1}a{0}5{0}{4}{0}{5}{1}", separator, end,
                    any_word({"job", "Job ID"}), any_word({"submit_s", "SUBMIT_S"}), gpus, seconds);
    RC_ASSERT(
        testing::Value(history_of(text).jobs, testing::ElementsAre(is_job("a", gpus, Seconds(seconds)))));
  });
}

TEST(History, NamesTheRowAtFault) {
  const std::string start = "job,submit_s,gpus,duration_s,queue\na,0,8,60,x\n";
  for (const auto& [row, message] : {std::pair{"b,0,many,60,x", "jobs.txt:3: gpus: cannot read \"many\""},
                                     {"b,0,8,-5,x", "jobs.txt:3: duration_s: cannot read"},
                                     {"b,,8,5,x", "jobs.txt:3: submit_s"},
                                     {"b,0,8", "jobs.txt:3: duration_s"},
                                     {"b,0,8,5,y", "jobs.txt:3: there is no queue \"y\""}})
    EXPECT_THAT(refusal([&, text = start + row] { history_of(text, "{x: {}}"); }), HasSubstr(message));
  EXPECT_THAT(refusal([] { history_of("job,submit_s,gpus\na,0,8\n"); }),
              HasSubstr("jobs.txt:1: has no column duration_s"));
  EXPECT_THAT(refusal([] { history_of("job;submit_s;gpus;duration_s\na;0;8;46.520\n"); }),
              HasSubstr("jobs.txt:2: duration_s: \"46.520\" may be thousands"));
}

TEST(ClusterFile, PlacesItsErrors) {
  const std::string file =
      "platform: {gpu: h100-sxm, nodes: 2}\nqueues:\n  research: {}\n  b: {}\njobs:\n  a: {gpus: 8, "
      "duration: 1h, queue: research}\n";
  for (const auto& [changes, message] : std::vector<std::pair<Sets, const char*>>{
           {{"jobs.a.queue=reserch"}, "jobs.a.queue: there is no queue \"reserch\". Did you mean research?"},
           {{"queues.b.parent=research", "queues.research.parent=b"},
            "queues.b.parent: the queues form a cycle: b > research > b"},
           {{"queues.b.parent=research"}, "test.yaml:6: jobs.a.queue: the queue \"research\" has children"},
           {{"jobs.a.every=1h"}, "jobs.a.every: has no end"},
           {{"jobs.a.gpus=2.5"}, "jobs.a.gpus: is not whole"},
           {{"jobs.a.model=llama3-8b"}, "test.yaml:6: jobs.a.duration: is for a plain job"},
           {{"jobs.a.failures=none"}, "jobs.a.failures: is the whole cluster's"},
           {{"scheduler=slrum"}, "Did you mean slurm?"}})
    EXPECT_THAT(refusal([&, set = changes] { read_cluster(yaml(file, set), {}); }), HasSubstr(message));
  EXPECT_THAT(refusal([&] { scenario_of(file); }), HasSubstr("trainsim cluster"));
}

}  // namespace
}  // namespace trainsim
