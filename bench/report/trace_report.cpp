#include "bench/report/trace_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/report/output.hpp"
#include "bench/report/units.hpp"
#include "bench/support/mapped.hpp"

namespace bench {
namespace {

constexpr std::size_t kMostTraceRows = 15;

/// Each name once, the longest first.
std::vector<WorkloadEntry> other_by_name(const Recording& recording) {
  std::map<std::string, WorkloadEntry> sums;
  for (const OtherOperator& each : recording.other) {
    WorkloadEntry& sum = sums.try_emplace(each.name, WorkloadEntry{each.name, 0}).first->second;
    sum = {each.name, sum.count + each.count, sum.recorded_us.value_or(0) + each.recorded_us};
  }
  std::vector<WorkloadEntry> entries = mapped(sums, [](const auto& each) { return each.second; });
  std::ranges::stable_sort(entries, std::greater(),
                           [](const WorkloadEntry& each) { return each.recorded_us.value_or(0); });
  return entries;
}

Json trace_rows(std::span<const WorkloadEntry> entries, const char* key) {
  Json rows = Json::array();
  for (const WorkloadEntry& each : entries)
    rows.push_back({{key, each.name}, {"count", each.count}, {"recorded_us", each.recorded_us.value_or(0)}});
  return rows;
}

double recorded_us_of(std::span<const WorkloadEntry> entries) {
  double sum = 0;
  for (const WorkloadEntry& each : entries) sum += each.recorded_us.value_or(0);
  return sum;
}

Table trace_table(std::span<const WorkloadEntry> entries, const std::string& title, double gpu_us, bool every_row) {
  Table table{{{"count"}, {"GPU time"}, {"share"}, {title, false}}};
  const auto add = [&](const std::string& count, double microseconds, const std::string& name) {
    table.rows.push_back({{count, gpu_us > 0 ? format_time(1e3 * microseconds) : "-",
                           gpu_us > 0 ? format_percent(microseconds / gpu_us) : "-", name}});
  };
  const std::size_t shown = every_row || gpu_us == 0 ? entries.size() : std::min(entries.size(), kMostTraceRows);
  for (const WorkloadEntry& each : entries.first(shown))
    add(fmt::format("{:g}", each.count), each.recorded_us.value_or(0), each.name);
  if (shown < entries.size())
    add("", recorded_us_of(entries.subspan(shown)), fmt::format("{} more, which --all prints", entries.size() - shown));
  return table;
}

}  // namespace

std::string idle_sentence(const Recording& recording) {
  constexpr double kBusyEnough = 0.7;
  if (recording.busy_us <= 0 || recording.busy_us >= kBusyEnough * recording.wall_us) return {};
  return fmt::format(
      "The GPU was idle for {} of the recorded step, so a faster one would gain little until the host keeps it fed. "
      "The profiler's own cost is part of that wait.",
      format_percent(1 - recording.busy_us / recording.wall_us));
}

Document TraceReport::document(bool every_row) const {
  Paragraph lead{.tone = Tone::heading};
  const std::string step = recording.steps > 1 ? fmt::format("The mean of {} steps", recording.steps) : "The step";
  if (const std::string idle = idle_sentence(recording); !idle.empty()) lead.lines.push_back(idle);
  if (recording.gpu_us > 0) {
    lead.lines.push_back(fmt::format("{} took {}, with {} of work on {}. {} of that work is in {}.", step,
                                     format_time(1e3 * recording.wall_us), format_time(1e3 * recording.gpu_us),
                                     recording.device.empty() ? "a GPU that the trace does not name" : recording.device,
                                     format_percent(recorded_us_of(workload.entries) / recording.gpu_us),
                                     counted(workload.entries.size(), "problem")));
  } else {
    lead.lines.push_back(fmt::format("{} took {} on the CPU alone, and has {}.", step,
                                     format_time(1e3 * recording.wall_us),
                                     counted(workload.entries.size(), "problem")));
  }
  Document document{std::move(lead)};
  if (!workload.entries.empty())
    document.emplace_back(trace_table(workload.entries, "problem", recording.gpu_us, every_row));
  if (!recording.other.empty())
    document.emplace_back(trace_table(other_by_name(recording), "other operator", recording.gpu_us, every_row));
  if (!workload.notes.empty()) document.emplace_back(Paragraph{workload.notes});
  return document;
}

std::string TraceReport::json() const {
  return dump_by_rows({{"steps", recording.steps},
                       {"device", recording.device.empty() ? Json() : Json(recording.device)},
                       {"gpu_us", recording.gpu_us},
                       {"busy_us", recording.busy_us},
                       {"wall_us", recording.wall_us},
                       {"notes", workload.notes},
                       {"problems", trace_rows(workload.entries, "problem")},
                       {"other", trace_rows(other_by_name(recording), "operator")}});
}

std::string TraceReport::csv() const {
  Json rows = trace_rows(workload.entries, "problem");
  for (Json& row : trace_rows(other_by_name(recording), "operator")) rows.push_back(std::move(row));
  return csv_of(rows, "problem,operator,count,recorded_us");
}

std::string TraceReport::workload_file() const {
  std::string text =
      "# One step of a trace. Measure it with --cache=cold; only the trace itself gives a prediction.\nproblem,count\n";
  // Six decimals, since three could be read as thousands.
  for (const WorkloadEntry& each : workload.entries)
    text += each.count == std::floor(each.count) ? fmt::format("{},{:.0f}\n", each.name, each.count)
                                                 : fmt::format("{},{:.6f}\n", each.name, each.count);
  return text;
}

}  // namespace bench
