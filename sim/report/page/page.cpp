#include "sim/report/page/page.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "sim/formats/embedded.hpp"
#include "sim/report/json/values.hpp"
#include "sim/report/text/report.hpp"
#include "sim/text/changes.hpp"

namespace trainsim {
namespace {

std::string element(std::string_view tag, std::string_view text, std::string_view style = "") {
  return fmt::format("<{0}{1}>{2}</{0}>\n", tag, style.empty() ? "" : fmt::format(" class=\"{}\"", style),
                     escape_markup(text));
}

/// The rows of the glossary's table.
const std::vector<std::pair<std::string, std::string>>& glossary() {
  static const auto terms = [] {
    std::vector<std::pair<std::string, std::string>> found;
    for (const std::string_view line : split(embedded(page_files(), "glossary.md"), '\n')) {
      const std::string plain = boost::erase_all_copy(std::string(line), "`");
      if (const auto cells = split(plain, '|'); plain.starts_with("| **"))
        found.emplace_back(boost::erase_all_copy(std::string(trim(cells[1])), "*"), trim(cells[2]));
    }
    return found;
  }();
  return terms;
}

/// A heading that the glossary has opens to show its meaning.
std::string heading_markup(const std::string& heading) {
  for (const auto& [term, meaning] : glossary()) {
    if (lowercase(term) == lowercase(heading))
      return R"(<th><details class="term">)" + element("summary", heading) + element("p", meaning) +
             "</details></th>";
  }
  return element(heading.empty() ? "td" : "th", heading);
}

std::string glossary_markup() {
  std::string markup = R"(<details id="words"><summary>What the words mean</summary><dl>)";
  for (const auto& [term, meaning] : glossary()) markup += element("dt", term) + element("dd", meaning);
  return markup + "</dl></details>\n";
}

/// Sentences that name an option are set apart, for the live page to put a button in their place.
std::string prose_markup(std::string_view tag, std::string_view text, std::string_view style = "") {
  const std::size_t option = text.find(" --");
  if (option == std::string_view::npos) return element(tag, text, style);
  const std::size_t stop = text.rfind(". ", option);
  const std::size_t start = stop == std::string_view::npos ? 0 : stop + 1;
  return fmt::format(R"(<{0} class="{1}">{2}{3}</{0}>)", tag, style, escape_markup(text.substr(0, start)),
                     element("span", text.substr(start), "command-line"));
}

std::string table_markup(const Table& table) {
  // On a phone, a row of more cells than this wraps, and each cell gets its heading.
  constexpr std::size_t few_columns = 4;
  constexpr std::size_t short_cell = 20;
  std::string markup =
      R"(<div class="scroll">)" + (table.title.empty() ? "" : prose_markup("h2", table.title));
  markup += table.header.empty()                ? R"(<table class="facts">)"
            : table.header.size() > few_columns ? R"(<table class="many"><tr>)"
                                                : "<table><tr>";
  for (const std::string& heading : table.header) markup += heading_markup(heading);
  for (const Row& row : table.rows) {
    markup += "<tr>";
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (table.header.empty()) {
        markup += column == 0 ? heading_markup(row[column]) : element("td", row[column]);
      } else {
        markup += fmt::format(R"(<td data-label="{}"{}>{}</td>)", escape_markup(table.header[column]),
                              row[column].size() > short_cell ? R"( class="words")" : "",
                              escape_markup(row[column]));
      }
    }
  }
  return markup + "</table></div>\n";
}

std::string chart_markup(const Chart& chart) {
  const std::string start =
      fmt::format("<figure{}><figcaption>{}{}</figcaption>", chart.is_wide ? " class=\"wide\"" : "",
                  element("h2", chart.title), element("p", chart.caption));
  if (!chart.drawing.empty()) return start + chart.drawing + "</figure>";
  // Inside a script element, only a less-than sign could end the data early.
  return fmt::format(
      R"({}<div style="height:{}px"><canvas role="img" aria-label="{}"></canvas><script type="application/json">{}</script></div></figure>)",
      start, chart.height, escape_markup(chart.title), boost::replace_all_copy(chart.config, "<", "\\u003c"));
}

std::vector<const Inputs*> inputs_of(const Result& result) {
  if (const auto* outcome = std::get_if<RunOutcome>(&result)) return {outcome};
  if (const auto* tuned = std::get_if<TuneResult>(&result)) return {tuned};
  if (const auto* planned = std::get_if<PlanResult>(&result)) return {planned};
  if (const auto* searched = std::get_if<SearchResult>(&result)) return {searched->fastest.data()};
  std::vector<const Inputs*> found;
  if (const auto* compared = std::get_if<CompareResult>(&result)) {
    for (const ComparedRun& design : compared->designs) found.push_back(&design);
  }
  if (const auto* shared = std::get_if<ClusterResult>(&result)) {
    for (const ClusterOutcome& variant : shared->variants) found.push_back(&variant);
  }
  return found;
}

/// The models, the GPUs and the prices that were given, for a reader who has only this page.
std::string subject_markup(const std::vector<const Inputs*>& designs) {
  static const RE2 telling(R"((?:(jobs\.[^.]+)\.)?(?:platform\.)?(model|gpu|nodes|cost\..*))");
  std::map<std::string, std::vector<std::string>> said;
  for (const Inputs* design : designs) {
    for (const Setting& setting : design->settings) {
      std::string owner;
      std::string key;
      if (setting.origin == Origin::assumed || !RE2::FullMatch(setting.key, telling, &owner, &key)) continue;
      if (owner.empty() && designs.size() > 1) owner = design->name;
      const std::string words = key + ": " + setting.text;
      if (std::ranges::count(said[owner], words) == 0) said[owner].push_back(words);
    }
  }
  std::string markup;
  for (const auto& [owner, words] : said)
    markup += element("p", fmt::format("{}{}{}", owner, owner.empty() ? "" : " – ", fmt::join(words, ", ")),
                      "note");
  return markup;
}

/// One row for each key and value; a value that not every design has says whose it is.
std::string inputs_markup(const std::vector<const Inputs*>& designs) {
  using Input = std::tuple<std::string, std::string, std::string>;
  std::map<Input, std::pair<std::string, std::vector<std::string>>> inputs;
  for (const Inputs* design : designs) {
    for (const Setting& setting : design->settings) {
      // Hundreds of defaults would bury the rest. A reader should still see which prices are placeholders.
      const bool is_given = setting.origin != Origin::assumed && setting.preset.empty();
      if (!is_given && !contains(setting.key, "cost.")) continue;
      auto& [source, names] = inputs[{setting.key, setting.text, in_words(setting.origin)}];
      source = setting.source;
      names.push_back(design->name);
    }
  }
  std::string markup =
      R"(<details id="inputs"><summary>The inputs, and where they came from</summary>)" +
      element(
          "p",
          "These are the values that were given, and the prices. `trainsim show` prints every default too.",
          "note");
  markup += R"(<table class="inputs"><tr><th>Key<th>Value<th>Origin<th>From)";
  for (const std::string_view origin : names_of<Origin>) {
    for (const auto& [input, found] : inputs) {
      if (std::get<2>(input) != origin) continue;
      const std::string whose =
          found.second.size() == designs.size() ? "" : fmt::format(" ({})", fmt::join(found.second, "; "));
      markup += "<tr>" + element("td", std::get<0>(input)) + element("td", std::get<1>(input) + whose) +
                element("td", origin, origin) + element("td", found.first == "default" ? "" : found.first);
    }
  }
  return markup + "</table></details>\n";
}

/// For the live page's form.
std::string settings_markup(const Inputs& inputs) {
  Json settings = Json::object();
  for (const Setting& setting : inputs.settings) settings[setting.key] = setting.text;
  // No text of the user's may end the script.
  return fmt::format(R"(<script type="application/json" id="settings">{}</script>)",
                     boost::replace_all_copy(to_text(settings), "<", R"(\u003c)"));
}

std::string advice_markup(const std::vector<Advice>& all) {
  std::string markup;
  for (const Advice& advice : all)
    markup += fmt::format(R"(<p class="advice" data-command="{}">{} {}</p>)", advice.command,
                          escape_markup(advice.text),
                          element("span", advice.on_the_command_line(), "command-line"));
  return markup;
}

std::string warnings_markup(const std::vector<Warning>& warnings) {
  std::string items;
  for (const Warning& warning : warnings) items += prose_markup("li", "Warning: " + message_of(warning));
  return items.empty() ? "" : R"(<ul class="warnings">)" + items + "</ul>\n";
}

std::string tables_markup(const Report& report, Table::Place place) {
  std::string markup;
  for (const Table& table : report.tables) {
    if (table.place == place && !table.is_text_chart) markup += table_markup(table);
  }
  return markup;
}

std::string body_markup(const Report& report, const Result& result, const std::string& command) {
  std::string body = "<header>" + element("h1", report.headline);
  for (const std::string& line : report.verdict) body += element("p", line);
  const std::vector<const Inputs*> designs = inputs_of(result);
  // A plan has tables of its work and its quotes.
  if (!std::holds_alternative<PlanResult>(result)) body += subject_markup(designs);
  body += advice_markup(report.advice) + "</header>\n";
  std::vector<Chart> charts = charts_of(result);
  if (report.leads_with_a_chart && !charts.empty()) {
    body += "<section>" + chart_markup(charts.front()) + "</section>\n";
    charts.erase(charts.begin());
  }
  const std::string warnings = warnings_markup(remarks_of(result).warnings);
  std::string notes;
  for (const std::string& note : report.notes) notes += prose_markup("p", note, "note");
  const std::string tables = tables_markup(report, Table::Place::before_charts);
  body += report.folds_warnings ? tables : warnings + tables + notes;
  body += R"(<section class="charts">)";
  for (const Chart& chart : charts) body += chart_markup(chart);
  body += "</section>\n" + tables_markup(report, Table::Place::after_charts);
  for (const Table& table : report.details) body += table_markup(table);
  if (report.folds_warnings) {
    const auto count = std::ssize(remarks_of(result).warnings);
    body += fmt::format(R"(<details id="technical"><summary>Technical details{}</summary>{}{}{}</details>)",
                        count > 0 ? ", with " + counted(count, "warning") : "", warnings,
                        tables_markup(report, Table::Place::folded), notes);
  }
  body += glossary_markup();
  if (const auto* outcome = std::get_if<RunOutcome>(&result)) body += settings_markup(*outcome);
  const std::string seed = designs.empty() ? "" : fmt::format(", seed {}", designs.front()->seed);
  if (!designs.empty()) body += inputs_markup(designs);
  return body + fmt::format("<footer>Made by trainsim {}{}, with <code>{}</code></footer>\n",
                            TRAINSIM_VERSION, seed, escape_markup(command));
}

}  // namespace

std::string_view page_style() { return embedded(page_files(), "report.css"); }

std::string page_script() {
  const std::string_view library = embedded(page_files(), "chart.min.js");
  return fmt::format("{}\n{}", library.substr(0, library.find("//# sourceMappingURL")),
                     embedded(page_files(), "charts.js"));
}

std::string as_page(const Result& result, const std::string& command) {
  const Report report = whole_report(result);
  std::string_view rest = embedded(page_files(), "page.html");
  std::string page;
  // Filled in one pass, so that a user's text is never searched for a placeholder.
  for (const std::string& filling : {escape_markup(report.headline), std::string(page_style()),
                                     body_markup(report, result, command), page_script()}) {
    page.append(rest.substr(0, rest.find("{{"))).append(filling);
    rest.remove_prefix(rest.find("}}", rest.find("{{")) + 2);
  }
  return page.append(rest);
}

}  // namespace trainsim
