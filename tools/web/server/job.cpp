#include "tools/web/server/job.hpp"

#include "models/input_error.hpp"
#include "sim/formats/files/files.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

constexpr std::chrono::minutes longest_wait{10};
constexpr std::chrono::milliseconds heartbeat{50};
constexpr std::size_t most_uploads = 64;

/// Nothing that writes a file or starts another program is among them.
std::vector<std::string> flags_of(const Json& request) {
  auto flags = request.value("arguments", std::vector<std::string>());
  for (const std::string& flag : flags) {
    const std::string name = flag.substr(0, flag.find('='));
    if (!is_listed(flag, "--best-layouts --yaml") &&
        (!is_listed(name, "--set --vary --restart --spares --gpu --gpus --model --top --for") ||
         flag.size() <= name.size() + 1))
      throw InputError("{} is not an option that the page may give.", in_quotes(flag));
  }
  return flags;
}

/// Returns their names, as operands.
std::vector<std::string> store_files(const Json& files, const std::filesystem::path& folder) {
  if (files.size() > most_uploads)
    throw InputError("there are more than {} files. Give fewer.", most_uploads);
  std::filesystem::create_directory(folder);
  std::vector<std::string> names;
  for (const auto& [name, text] : files.items()) {
    if (name.empty() || name == "." || name == ".." || name.find_first_of({"/\0", 2}) != std::string::npos)
      throw InputError("{} is not a file's name. Rename it.", in_quotes(name));
    store(folder / name, text.get<std::string>());
    names.push_back(name.starts_with('-') ? "./" + name : name);
  }
  return names;
}

/// They stay in reach of the uploads, for the paths that those name.
void link_neighbours(const std::filesystem::path& neighbours, const std::filesystem::path& folder) {
  std::error_code taken;
  for (const auto& entry : std::filesystem::directory_iterator(neighbours))
    std::filesystem::create_symlink(entry.path(), folder / entry.path().filename(), taken);
}

Process::Launch launch_of(const Json& request, const Documents& documents, const std::filesystem::path& own) {
  const auto command = request.at("command").get<std::string>();
  if (!is_listed(command, "run show search tune plan cluster compare import"))
    throw InputError("{} is not a command that the page may run.", in_quotes(command));
  const Json example = request.value("example", Json());
  Process::Launch launch{{command, "--json", "--progress"},
                         documents.folder_of(example.is_null() ? "" : example.get<std::string>()),
                         own / "input",
                         own / "output",
                         readable_folders_variable,
                         fmt::format("{}\n{}", documents.readable_folders(), (own / "files").string())};
  std::vector<std::string>& arguments = launch.arguments;
  store(launch.input, request.value("text", ""));
  std::vector<std::string> operands;
  const Json files = request.value("files", Json::object());
  const Json beside = request.value("beside", Json::object());
  if (!files.empty() || !beside.empty()) {
    store_files(beside, own / "files");
    operands = store_files(files, own / "files");
    link_neighbours(launch.folder, own / "files");
    launch.folder = own / "files";
  }
  if (request.contains("text")) operands = {"-"};
  arguments.insert(arguments.end(), operands.begin(), operands.end());
  std::ranges::move(flags_of(request), std::back_inserter(arguments));
  if (!is_listed(command, "show import")) arguments.insert(arguments.end(), {"--html", own / "report.html"});
  return launch;
}

Json answer_in(const std::filesystem::path& own, bool is_yaml) {
  const std::string printed = contents_of(own / "output");
  const Json result = Json::parse(printed, nullptr, false);
  if (result.contains("error")) return {{"error", result["error"]}};
  if (is_yaml && !printed.empty()) return {{"text", printed}};
  if (result.is_discarded())
    return failure_of("internal", "the run ended without a result. It may have run out of memory.");
  Json answer{{"result", result}, {"html", contents_of(own / "report.html")}};
  if (result.value("scenario", Json()).is_string()) answer["text"] = result["scenario"];
  return answer;
}

}  // namespace

Json run_for_page(const Json& request, const Documents& documents,
                  const std::function<bool(const Json&)>& tell) {
  const TemporaryFolder own(documents.scratch());
  Process process(launch_of(request, documents, own.path()));
  const auto deadline = std::chrono::steady_clock::now() + longest_wait;
  while (const auto lines = process.next_lines(heartbeat)) {
    Json news = Json::object();
    for (const std::string& line : *lines) {
      if (Json parsed = Json::parse(line, nullptr, false); parsed.contains("progress"))
        news = std::move(parsed);
    }
    if (!tell(news)) return failure_of("internal", "the run was cancelled.");
    if (std::chrono::steady_clock::now() > deadline)
      return failure_of("timeout",
                        fmt::format("the page stops a run after {} minutes. Run it from the command line.",
                                    longest_wait.count()));
  }
  return answer_in(own.path(), std::ranges::count(flags_of(request), "--yaml") > 0);
}

}  // namespace trainsim
