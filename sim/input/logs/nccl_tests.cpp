#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "models/input_error.hpp"
#include "models/limits.hpp"
#include "sim/input/logs/logs.hpp"
#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

using Words = std::vector<std::string_view>;

bool is_element_type(std::string_view word) {
  return std::ranges::any_of(std::array{"float", "double", "half", "bfloat", "int", "uint", "f8", "fp8"},
                             [&](const char* type) { return word.starts_with(type); });
}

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

/// A row is found by its content, whatever prefixes it: a size, a count and a type, and later a time and two
/// bandwidths that agree with the size. That holds for every layout of the columns.
struct ParsedRow {
  double size = 0;
  double microseconds = 0;  ///< 0 while the row is incomplete.
  double algorithm_bandwidth = 0;
  double bus_bandwidth = 0;
  bool reduces = false;
  bool has_root = false;
  bool is_wrong = false;
};

std::optional<ParsedRow> parse_row(const Words& words) {
  std::size_t type = 2;
  while (type < words.size() &&
         !(is_element_type(words[type]) && plain_number(words[type - 1]) && plain_number(words[type - 2])))
    ++type;
  if (type >= words.size()) return std::nullopt;
  ParsedRow row{.size = *plain_number(words[type - 2])};
  for (std::size_t at = type + 1; at + 2 < words.size(); ++at) {
    const double time = plain_number(words[at]).value_or(0);
    const auto algorithm = plain_number(words[at + 1]);
    const auto bus = plain_number(words[at + 2]);
    if (time > 0 && time < 1e12 && algorithm && bus && contains(words[at + 1], ".") &&
        std::abs(row.size / time / 1e3 - *algorithm) <= 0.011 + 0.02 * *algorithm) {
      row.microseconds = time;
      row.algorithm_bandwidth = *algorithm;
      row.bus_bandwidth = *bus;
      // Old logs have the largest error here, as in 2e-07, and new ones a count.
      row.is_wrong =
          at + 3 < words.size() && without_digits(words[at + 3]).empty() && plain_number(words[at + 3]) > 0;
      break;
    }
    row.reduces = row.reduces || contains("sum prod min max avg", words[at]);
    row.has_root = row.has_root || words[at] == "0";
  }
  return row;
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
    if (contains(line, "test nccl failure") || contains(line, "test cuda failure") ||
        contains(line, "test failure"))
      test_.failure = "it stopped with an error";
    if (contains(line, "out of bounds") && contains(line, "failed")) test_.failure = "it found wrong values";
    if (contains(line, "#") || contains(line, "_perf")) return read_comment(line);
    const bool starts_row = parse_row(words_of(line)).has_value();
    constexpr std::size_t longest_row = 1000;
    if (starts_row || pending_.size() > longest_row) pending_.clear();
    if (!starts_row && pending_.empty()) return;
    pending_ += " " + line;
    const auto row = parse_row(words_of(pending_));
    if (row && row->microseconds > 0) add(*row);
    if (!row || row->microseconds > 0 || (!is_cut && starts_row && words_of(line).size() > 8))
      pending_.clear();
  }

  std::vector<NcclTest> finish() {
    close_test();
    if (tests_.empty())
      throw InputError(file_ +
                       ": has no nccl-tests result of a supported collective. Give the output of a program "
                       "such as all_reduce_perf, with its table.");
    return std::move(tests_);
  }

 private:
  void read_comment(const std::string& line) {
    const Words words = words_of(line);
    const auto has = [&](std::string_view word) { return std::ranges::find(words, word) != words.end(); };
    const bool names_program = contains(line, "_perf") && !has("concluded");
    const auto rank = std::ranges::find(words, "rank");
    const auto on = std::ranges::find(words, "on");
    const bool lists_rank = rank < on && on < words.end() - 1;
    if ((names_program || has("nthread") || lists_rank || has("busbw")) && !test_.rows.empty()) close_test();
    if (names_program) {
      test_.op = op_named_in(line, "perf");
      is_unsupported_ = !test_.op;
    }
    if (!lists_rank) return;
    if (const auto group = std::ranges::find(words, "group"); group < on) {
      groups_.emplace(*(group + 1));
      if (*(group + 1) != "0") return;
    }
    ranks_.emplace(*(rank + 1));
    hosts_.emplace(*(on + 1));
    if (contains(line, "]")) test_.gpu = gpu_model_in(line.substr(line.rfind(']') + 1));
  }

  void add(const ParsedRow& row) {
    if (row.size < 1 || row.size > 1e15) return;
    if (test_.rows.empty()) test_.line = number_;
    if (row.is_wrong) test_.failure = "it found wrong values";
    test_.rows.push_back({Bytes(row.size), row.microseconds * microsecond});
    if (row.algorithm_bandwidth >= fastest_.algorithm_bandwidth) fastest_ = row;
  }

  /// Bus bandwidth over algorithm bandwidth gives away the collective, and often the rank count.
  void infer_from_bandwidths() {
    if (fastest_.algorithm_bandwidth < 0.5) return;
    const double factor = fastest_.bus_bandwidth / fastest_.algorithm_bandwidth;
    if (!test_.op) {
      const bool is_one = std::abs(factor - 1) < 0.002 && test_.ranks < 256;
      test_.op = fastest_.reduces    ? (factor > 1.01 || is_one ? Op::all_reduce : Op::reduce_scatter)
                 : !is_one           ? Op::all_gather
                 : fastest_.has_root ? Op::broadcast
                                     : Op::sendrecv;
      if (factor > 1.01) test_.op = Op::all_reduce;
      test_.op_is_guessed = test_.op != Op::all_reduce;
    }
    const double others = test_.op == Op::all_reduce ? factor / 2 : factor;
    const double ranks = 1 / std::max(1 - others, 1e-9);
    // Two decimals pin the count down only while it is small against the bandwidth.
    if (test_.ranks == 0 && ranks * ranks * 0.01 < fastest_.algorithm_bandwidth && ranks < limits::gpus)
      test_.ranks = static_cast<int>(std::lround(ranks));
  }

  void close_test() {
    test_.ranks = static_cast<int>(ranks_.size());
    test_.nodes = static_cast<int>(hosts_.size());
    test_.groups = std::max(1, static_cast<int>(std::exchange(groups_, {}).size()));
    // A test that died before its first row must not leave the others to pass.
    if (test_.rows.empty() && !tests_.empty() && !test_.failure.empty())
      tests_.back().failure = test_.failure;
    if (!test_.op) test_.op = op_named_in(file_.substr(file_.rfind('/') + 1), "");
    infer_from_bandwidths();
    if (!test_.rows.empty() && !is_unsupported_) tests_.push_back(test_);
    test_ = {};
    fastest_ = {};
    ranks_.clear();
    hosts_.clear();
    is_unsupported_ = false;
  }

  const std::string& file_;
  int number_ = 0;
  std::vector<NcclTest> tests_;
  NcclTest test_;
  ParsedRow fastest_;
  bool is_unsupported_ = false;
  std::set<std::string> ranks_;
  std::set<std::string> hosts_;
  std::set<std::string> groups_;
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
