#include <re2/re2.h>

#include <utility>

#include "sim/formats/logs/logs.hpp"
#include "sim/formats/logs/nccl_rows.hpp"
#include "sim/text/quantities.hpp"

namespace trainsim {
namespace {

using Words = std::vector<std::string_view>;

std::optional<Op> op_named_in(std::string_view text, std::string_view suffix) {
  std::string letters = canonical(text);
  std::erase(letters, '_');
  for (const Op op : all_of<Op>()) {
    std::string name(name_of(op));
    std::erase(name, '_');
    if (op != Op::send && contains(letters, name.append(suffix))) return op;
  }
  return std::nullopt;
}

/// The word that names the model in "NVIDIA A100-SXM4-40GB".
std::string gpu_model_in(std::string device) {
  std::ranges::replace(device, '-', ' ');
  for (const std::string_view word : words_of(device)) {
    const std::string letters = without_digits(word);
    if (!letters.empty() && letters.size() <= 2 && word.starts_with(letters) &&
        word.size() >= letters.size() + 2)
      return std::string(word);
  }
  return {};
}

class LogReader {
 public:
  explicit LogReader(const std::string& file) : file_(file) {}

  void read_line(std::string line, int number) {
    number_ = number;
    bool is_cut = false;
    for (const std::string_view mark : {"] nccl info", " nccl warn"}) {
      const std::size_t at = line.find(mark);
      if (at == std::string::npos) continue;
      // "host:pid:tid [gpu]" comes first, and its start may be glued to the row's last word.
      const std::size_t bracket = line.rfind(" [", at);
      const std::size_t glued =
          bracket == std::string::npos || bracket == 0 ? std::string::npos : line.rfind(' ', bracket - 1);
      line.resize(glued == std::string::npos ? 0 : glued);
      is_cut = true;
    }
    std::ranges::replace(line, ':', ' ');
    static const RE2 crash(
        R"(test (nccl |cuda )?failure|(srun|slurmstepd)\S*\s+error|segmentation fault|cancelled at|mpirun (noticed|detected)|terminate called|\b(killed|aborted)\b)");
    if (RE2::PartialMatch(line, crash) && !draft_.test.has_footer)
      draft_.test.failure = "it stopped with an error";
    if (contains(line, "out of bounds") && contains(line, "failed"))
      draft_.test.failure = "it found wrong values";
    if (contains(line, "#") || program_in(line)) return read_comment(line);

    const bool starts_row = parse_nccl_row(words_of(line), draft_.has_cpu_time).has_value();
    constexpr std::size_t longest_row = 1000;
    if (starts_row || pending_.size() > longest_row) pending_.clear();
    if (!starts_row && pending_.empty()) return;
    pending_ += " " + line;
    const auto row = parse_nccl_row(words_of(pending_), draft_.has_cpu_time);
    if (row && row->microseconds > 0) add(*row);
    if (!row || row->microseconds > 0 || (!is_cut && starts_row && words_of(line).size() > 8))
      pending_.clear();
  }

  std::vector<NcclTest> finish() {
    close_test();
    if (tests_.empty())
      throw InputError(
          "{}: has no nccl-tests result of a supported collective{}. Give the output of a program such as "
          "all_reduce_perf, with its table.",
          file_, unsupported_.empty() ? "" : fmt::format(": {} is not one", unsupported_));
    return std::move(tests_);
  }

 private:
  /// What is known of the test that is being read.
  struct Draft {
    NcclTest test;
    NcclRow fastest;
    std::optional<std::string> program;
    bool has_cpu_time = false;
    double most_bytes = 0;  ///< These three from its header.
    double factor = 1;
    double step = 0;
    std::map<std::string, std::set<std::string>> hosts_of_rank;
    std::set<std::string> groups;
  };

  static std::optional<std::string> program_in(const std::string& line) {
    static const RE2 program(
        R"(\b((?:all_?)?(?:reduce|gather|scatter)\w*|broadcast|alltoallv?|sendrecv|hypercube)_perf(?:_mpi)?\b)");
    std::string name;
    return RE2::PartialMatch(line, program, &name) ? std::optional(name) : std::nullopt;
  }

  void read_comment(const std::string& line) {
    const Words words = words_of(line);
    const auto has = [&](std::string_view word) { return std::ranges::find(words, word) != words.end(); };
    const auto rank = std::ranges::find(words, "rank");
    const auto on = std::ranges::find(words, "on");
    const bool lists_rank = rank < on && on < words.end() - 1;
    const auto program = lists_rank || has("concluded") ? std::nullopt : program_in(line);
    const bool follows_another =
        program && draft_.program && program != draft_.program && draft_.most_bytes > 0;
    if (follows_another ||
        ((program || has("nthread") || lists_rank || has("busbw")) && !draft_.test.rows.empty()))
      close_test();
    if (program) draft_.program = program;
    draft_.has_cpu_time = draft_.has_cpu_time || has("cputime");
    draft_.test.has_footer =
        draft_.test.has_footer || contains(line, "out of bounds") || contains(line, "avg bus bandwidth");
    static const RE2 sizes(R"(maxbytes (\d+) step\s+(\d+)\((factor|bytes))");
    std::string kind;
    if (double step = 0; RE2::PartialMatch(line, sizes, &draft_.most_bytes, &step, &kind))
      (kind == "factor" ? draft_.factor : draft_.step) = step;
    if (!lists_rank) return;
    if (const auto group = std::ranges::find(words, "group"); group < on) {
      draft_.groups.emplace(*(group + 1));
      if (*(group + 1) != "0") return;
    }
    draft_.hosts_of_rank[std::string(*(rank + 1))].emplace(*(on + 1));
    if (contains(line, "]")) draft_.test.gpu = gpu_model_in(line.substr(line.rfind(']') + 1));
  }

  void add(const NcclRow& row) {
    NcclTest& test = draft_.test;
    if (row.size < 1 || row.size > 1e15) return;
    if (test.rows.empty()) test.line = number_;
    if (row.is_wrong) test.failure = "it found wrong values";
    test.rows.push_back({Bytes(row.size), row.microseconds * microsecond});
    if (row.algorithm_bandwidth >= draft_.fastest.algorithm_bandwidth) draft_.fastest = row;
  }

  static void count_ranks(Draft& draft) {
    NcclTest& test = draft.test;
    std::set<std::string> hosts;
    std::size_t copies = 1;
    for (const auto& [rank, its_hosts] : draft.hosts_of_rank) {
      hosts.insert(its_hosts.begin(), its_hosts.end());
      copies = std::max(copies, its_hosts.size());
    }
    test.ranks = static_cast<int>(draft.hosts_of_rank.size());
    test.nodes = static_cast<int>(hosts.size() / copies);
    // A log whose start is cut off still ends with its last rank, but does not tell the nodes.
    for (const auto& [rank, its_hosts] : draft.hosts_of_rank) {
      const int needed = static_cast<int>(std::clamp(plain_number(rank).value_or(0), 0.0, 1e6)) + 1;
      if (needed > test.ranks && draft.groups.size() <= 1)
        std::tie(test.ranks, test.nodes) = std::pair(needed, 0);
    }
    test.groups = std::max(1, static_cast<int>(draft.groups.size()));
    if (copies > 1)
      test.failure = fmt::format(
          "it ran as {} separate copies, each of {} on {}, so the network between them was not tested. Build "
          "it with MPI=1",
          copies, counted(test.ranks, "rank"), counted(test.nodes, "node"));
  }

  /// False if it is of a collective that is not supported.
  bool name_op(Draft& draft) {
    NcclTest& test = draft.test;
    const auto named = op_named_in(draft.program.value_or(""), "");
    test.is_named = named.has_value();
    if (draft.program ? !named : draft.fastest.has_root && draft.fastest.reduces) {
      unsupported_ = draft.program.value_or("reduce") + "_perf";
      return false;
    }
    test.ops = named ? std::vector{*named} : ops_that_could_print(draft.fastest, test.ranks);
    if (test.ops.empty()) test.ops = ops_that_could_print(draft.fastest, 0);
    const auto hinted = op_named_in(file_.substr(file_.rfind('/') + 1), "");
    if (hinted && std::ranges::count(test.ops, *hinted) > 0) test.ops = {*hinted};
    const int implied = test.ops.empty() ? 0 : ranks_implied_by(draft.fastest, test.ops.front());
    if (test.ranks == 0) test.ranks = implied;
    if (implied > 1 && test.ops.size() == 1 && test.groups == 1 && 2 * implied <= test.ranks)
      test.failure = fmt::format("its bandwidths are those of {}, and not of the {} that it lists",
                                 counted(implied, "rank"), test.ranks);
    return true;
  }

  void close_test() {
    Draft draft = std::exchange(draft_, {});
    NcclTest& test = draft.test;
    if (test.rows.empty()) {
      // A test that died before its first row must not leave the others to pass.
      if (test.failure.empty() && draft.most_bytes > 0 && !test.has_footer)
        test.failure = "a test in the same log printed no result";
      if (!test.failure.empty()) (tests_.empty() ? draft_.test : tests_.back()).failure = test.failure;
      return;
    }
    const Bytes last = test.rows.back().size;
    const double next = last.value() * draft.factor + draft.step;
    if (!test.has_footer && next > last.value() && next <= draft.most_bytes)
      test.failure =
          fmt::format("it did not finish: it stops at {} of {}", show(last), show(Bytes(draft.most_bytes)));
    count_ranks(draft);
    if (name_op(draft)) tests_.push_back(std::move(test));
  }

  const std::string& file_;
  int number_ = 0;
  std::vector<NcclTest> tests_;
  Draft draft_;
  std::string unsupported_;
  std::string pending_;
};

}  // namespace

std::vector<NcclTest> read_nccl_tests(std::string_view text, const std::string& file) {
  LogReader reader(file);
  constexpr std::size_t longest_line = 2000;
  for (int number = 1; !text.empty(); ++number)
    reader.read_line(lowercase(without_colour_codes(take_line(text).substr(0, longest_line))), number);
  return reader.finish();
}

}  // namespace trainsim
