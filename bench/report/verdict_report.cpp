#include "bench/report/verdict_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "bench/records/name_parts.hpp"
#include "bench/report/escape.hpp"
#include "bench/report/output.hpp"
#include "bench/report/units.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

constexpr std::size_t kMostBlamed = 50;
constexpr std::size_t kMostOthers = 10;

std::string change_text(const Change& change) {
  return fmt::format("{} ({}), {} -> {}", format_value(change.ratio), format_range(change.ratio),
                     format_time(change.old_time), format_time(change.new_time));
}

std::string slow_rounds_text(const SlowRounds& slow) {
  return fmt::format("{} of its {} rounds took about {} as long", slow.count, slow.rounds, format_ratio(slow.ratio));
}

/// What speaks against the case, apart from the ratio of its main time.
std::vector<std::string> other_findings(const Judgement& each) {
  std::vector<std::string> lines;
  if (each.change && each.is_slower_by_ratio() && each.change->ratio.value <= 1 + each.threshold.value_or(0))
    lines.push_back(fmt::format("{} its time on the baseline's usual day", format_ratio(each.change->over_usual())));
  if (each.slow_rounds.are_a_good_part()) lines.push_back(slow_rounds_text(each.slow_rounds));
  for (const auto& [label, time] : {std::pair{"call time", each.call}, {"time with copies", each.copy}}) {
    if (!time || !time->is_slower) continue;
    lines.push_back(fmt::format("{}: {}", label,
                                time->by_rounds ? slow_rounds_text(time->slow_rounds) : change_text(time->change)));
  }
  if (const auto& errors = each.less_exact)
    lines.push_back(
        fmt::format("less exact: the error grew from {:.1e} to {:.1e}", errors->old_error, errors->new_error));
  return lines;
}

/// The reason for the verdict comes first.
std::vector<std::string> findings(const Judgement& each) {
  if (!each.change) return each.notes.empty() ? each.notes : std::vector{join(each.notes, "; ")};
  std::vector<std::string> lines = other_findings(each);
  std::string main = change_text(*each.change);
  if (each.verdict == Verdict::inconclusive)
    main += "; only a slowdown over " + format_percent(each.detectable()) + " would show";
  if (!lines.empty()) main.insert(0, each.on_gpu ? "device time: " : "time: ");
  lines.insert(each.is_slower_by_ratio() ? lines.begin() : lines.end(), main);
  return lines;
}

std::string tally(const Comparison& comparison) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < kVerdictNames.size(); ++i) {
    if (const std::size_t count = comparison.count(static_cast<Verdict>(i)); count > 0)
      parts.push_back(fmt::format("{} {}", count, kVerdictNames.at(i)));
  }
  const auto less_exact =
      std::ranges::count_if(comparison.cases, [](const Judgement& each) { return each.less_exact.has_value(); });
  if (less_exact > 0) parts.push_back(fmt::format("{} with a much larger error", less_exact));
  return parts.empty() ? "no cases" : join(parts, ", ");
}

Paragraph conclusion(const VerdictReport& report) {
  const Comparison& comparison = *report.comparison;
  const auto says = [&](std::string_view words, Tone tone) {
    return Paragraph{{fmt::format("{}: {}; {} not judged, {} could not have shown the threshold.", words,
                                  tally(comparison), comparison.count_unjudged(), comparison.count_too_noisy())},
                     tone};
  };
  if (!report.saved_baseline.empty()) {
    return {{fmt::format("Saved a first baseline: {} not judged, since there was nothing to compare with.",
                         counted(comparison.cases.size(), "case")),
             "Later checks are held against " + report.saved_baseline + ", so keep that file."},
            Tone::heading};
  }
  if (report.lacks_its_gpu()) return says("No GPU case was judged", Tone::alarm);
  if (std::ranges::any_of(comparison.cases, &Judgement::is_fault)) return says("Broken", Tone::alarm);
  if (comparison.count(Verdict::slower) > 0) return says("Regression", Tone::alarm);
  if (report.inconclusive_fails && comparison.count(Verdict::inconclusive) > 0)
    return says("Inconclusive", Tone::alarm);
  return comparison.compares_anything() ? says("No regression", Tone::heading)
                                        : says("Nothing could be compared", Tone::alarm);
}

void append_listed(const VerdictReport& report, Verdict verdict, Document& document) {
  const bool is_blamed = verdict <= Verdict::slower;
  const std::size_t most = is_blamed ? kMostBlamed : kMostOthers;
  std::size_t count = 0;
  Paragraph others;
  for (const Judgement& each : report.comparison->cases) {
    // A case that is the same only thanks to the baseline's algorithm has a note, which must be seen.
    const bool is_dull = verdict == Verdict::same && each.notes.empty() && !each.less_exact;
    if (each.verdict != verdict || is_dull || ++count > most) continue;
    Paragraph own;
    Paragraph& entry = is_blamed ? own : others;
    entry.lines.push_back(
        fmt::format("{} {}", is_blamed ? upper_case(to_string(verdict)) : to_string(verdict), each.name));
    for (const std::string& line : findings(each)) entry.lines.push_back("    " + line);
    if (each.change && !each.notes.empty()) entry.lines.push_back("    " + join(each.notes, "; "));
    if (!is_blamed) continue;
    own.command = report.reproduce(each.name);
    document.emplace_back(std::move(own));
  }
  if (count > most)
    others.lines.push_back(
        fmt::format("{} more are {}; --format=csv lists every case.", count - most, to_string(verdict)));
  if (!others.lines.empty()) document.emplace_back(std::move(others));
}

Paragraph conditions(const VerdictReport& report) {
  const Comparison& comparison = *report.comparison;
  Paragraph paragraph{{"Old: " + report.old_name, "New: " + report.new_name}};
  if (!comparison.notes.empty()) paragraph.lines.push_back("What differs: " + join(comparison.notes, "; ") + ".");
  std::map<std::string, std::size_t> obstacles;
  std::vector<double> detectable;
  for (const Judgement& each : comparison.cases) {
    if (each.verdict == Verdict::not_comparable) ++obstacles[each.notes.front()];
    if (const auto share = each.detectable()) detectable.push_back(*share);
  }
  for (const auto& [reason, count] : obstacles)
    paragraph.lines.push_back(fmt::format("Not compared, {}: {}.", counted(count, "case"), reason));
  if (comparison.skipped > 0)
    paragraph.lines.push_back(fmt::format("Measured on neither side: {}.", counted(comparison.skipped, "case")));
  if (comparison.sampling == Sampling::one_process) {
    paragraph.lines.push_back(fmt::format(
        "A foreign file's repetitions, if it has any, come from one process and understate the noise, so the "
        "intervals are widened{}. Its machine is taken to be the same, unless it names another card.",
        comparison.foreign_noise ? " by the " + format_percent(comparison.foreign_noise) + " of --noise"
                                 : "; --noise=PERCENT says by how much"));
  }
  if (detectable.empty()) return paragraph;
  std::ranges::sort(detectable);
  paragraph.lines.push_back(fmt::format(
      "Threshold {}. The smallest slowdown that would have shown is {} for the median case and {} for the noisiest.",
      format_percent(comparison.threshold), format_percent(detectable[detectable.size() / 2]),
      format_percent(detectable.back())));
  return paragraph;
}

Table ratio_table(std::span<const Judgement> cases) {
  const bool has_calls = std::ranges::any_of(cases, [](const Judgement& each) { return each.call.has_value(); });
  Table table{{{"verdict", false}, {"ratio"}, {"interval", false}, {"would show"}, {"case", false}}};
  if (has_calls) table.columns.insert(table.columns.end() - 1, {{"call"}, {"with copies"}});
  const auto ratio_of = [](const std::optional<TimeVerdict>& time) {
    return format_value(time ? std::optional(time->change.ratio) : std::nullopt);
  };
  for (const Judgement& each : cases) {
    const auto ratio = each.change ? std::optional(each.change->ratio) : std::nullopt;
    Row row{{to_string(each.verdict), format_value(ratio), format_range(ratio), format_percent(each.detectable()),
             each.name}};
    if (has_calls) row.cells.insert(row.cells.end() - 1, {ratio_of(each.call), ratio_of(each.copy)});
    table.rows.push_back(std::move(row));
  }
  return table;
}

Json case_rows(const VerdictReport& report) {
  Json rows = Json::array();
  for (const Judgement& each : report.comparison->cases) {
    Json& row = rows.emplace_back(Json{{"name", each.name}, {"verdict", to_string(each.verdict)}, {"ratio", nullptr}});
    if (const auto& change = each.change) {
      row.update(interval_json("ratio", change->ratio));
      row.update({{"old_ns", change->old_time},
                  {"new_ns", change->new_time},
                  {"detectable", or_null(each.detectable())},
                  {"drift", change->drift}});
    }
    if (each.call) row.update(interval_json("ratio", each.call->change.ratio, "call_"));
    if (each.copy) row.update(interval_json("ratio", each.copy->change.ratio, "copy_"));
    row["findings"] = other_findings(each);
    row["threshold"] = or_null(each.threshold);
    row["notes"] = each.notes;
    if (const std::string command = each.verdict <= Verdict::inconclusive ? report.reproduce(each.name) : "";
        !command.empty())
      row["reproduce"] = command;
  }
  return rows;
}

std::string refusal_case(const std::string& reason) {
  return fmt::format("    <testcase classname=\"bench\" name=\"check\"><error message=\"{}\"/></testcase>\n",
                     xml_escaped(reason));
}

std::string junit_file(const std::string& cases, std::size_t tests, std::map<std::string_view, std::size_t> counts) {
  const std::string totals = fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}")", tests,
                                         counts["failure"], counts["error"], counts["skipped"]);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite name=\"bench\" {0}>\n{1}  "
      "</testsuite>\n</testsuites>\n",
      totals, cases);
}

}  // namespace

bool VerdictReport::lacks_its_gpu() const {
  return needs_gpu && saved_baseline.empty() && !comparison->judges_a_gpu_case();
}

Document VerdictReport::document(std::size_t most_rows) const {
  Document document{conclusion(*this)};
  for (std::size_t i = 0; i < kVerdictNames.size() && saved_baseline.empty(); ++i) {
    if (const auto verdict = static_cast<Verdict>(i); verdict != Verdict::not_comparable)
      append_listed(*this, verdict, document);
  }
  const std::span<const Judgement> cases = comparison->cases;
  if (most_rows > 0) document.emplace_back(ratio_table(cases.first(std::min(most_rows, cases.size()))));
  if (most_rows > 0 && most_rows < cases.size())
    document.emplace_back(
        Paragraph{{fmt::format("These are the worst {} of {}; --all gives the rest.", most_rows, cases.size())}});
  document.emplace_back(conditions(*this));
  return document;
}

std::string VerdictReport::json() const {
  return dump_by_rows({{"old", old_name},
                       {"new", new_name},
                       {"summary", conclusion(*this).lines.front()},
                       {"not_judged", comparison->count_unjudged()},
                       {"too_noisy", comparison->count_too_noisy()},
                       {"differences", comparison->notes},
                       {"one_process", comparison->sampling == Sampling::one_process},
                       {"cases", case_rows(*this)}});
}

std::string VerdictReport::csv() const {
  return csv_of(case_rows(*this),
                "name,verdict,ratio,low,high,old_ns,new_ns,detectable,threshold,notes,call_ratio,copy_ratio,findings");
}

std::string VerdictReport::junit() const {
  std::map<std::string_view, std::size_t> counts;
  std::string cases;
  for (const Judgement& each : comparison->cases) {
    std::string_view element;
    if (each.verdict == Verdict::not_comparable || each.verdict == Verdict::added ||
        each.verdict == Verdict::inconclusive)
      element = "skipped";
    if (each.verdict == Verdict::slower || (each.verdict == Verdict::inconclusive && inconclusive_fails))
      element = "failure";
    if (each.is_fault()) element = "error";
    ++counts[element];
    const std::string message = xml_escaped(to_string(each.verdict) + ": " + join(findings(each), "; "));
    const std::string details = element.empty() ? ""
                                                : xml_escaped(each.change ? join(each.notes, "; ") : "") + "\n" +
                                                      xml_escaped(reproduce(each.name));
    cases += fmt::format("    <testcase classname=\"bench.{}\" name=\"{}\">{}</testcase>\n",
                         xml_escaped(operation_of(each.name)), xml_escaped(each.name),
                         element.empty() ? fmt::format("<system-out>{}</system-out>", message)
                                         : fmt::format("<{0} message=\"{1}\">{2}</{0}>", element, message, details));
  }
  if (!lacks_its_gpu()) return junit_file(cases, comparison->cases.size(), counts);
  ++counts["error"];
  return junit_file(refusal_case("no GPU case was judged") + cases, comparison->cases.size() + 1, counts);
}

std::string junit_of_refusal(const std::string& reason) { return junit_file(refusal_case(reason), 1, {{"error", 1}}); }

}  // namespace bench
