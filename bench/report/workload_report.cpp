#include "bench/report/workload_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/analysis/candidate.hpp"
#include "bench/report/trace_report.hpp"
#include "bench/report/units.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

/// Each backend under its name, but a GPU's libraries as one, since each has only some of the operations.
std::vector<std::pair<std::string, std::vector<std::string>>> paths_of(const Result& result) {
  std::vector<std::pair<std::string, std::vector<std::string>>> paths;
  for (const DeviceKind device : {DeviceKind::cpu, DeviceKind::gpu}) {
    for (const BackendRole role : {BackendRole::own, BackendRole::user, BackendRole::library}) {
      if (BackendKind{device, role} == kGpuLibrary) continue;
      for (const std::string& name : measured_backends(result, {device, role})) paths.push_back({name, {name}});
    }
  }
  if (const auto libraries = measured_backends(result, kGpuLibrary); !libraries.empty())
    paths.emplace_back("libraries", libraries);
  return paths;
}

void append_workload(const Workload& workload, const Result& result, Document& document) {
  std::vector<std::vector<WorkloadShare>> paths;
  Table table{{{"count"}}, {{{"total"}}}};
  if (workload.model) table.rows.push_back({{workload.model->unit + "s/s"}});
  Paragraph gaps{.tone = Tone::alarm};
  for (const auto& [title, backends] : paths_of(result)) {
    std::vector<WorkloadShare> shares = time_workload(workload, Timings(result, {backends}));
    if (total_time(shares) == 0) continue;
    const auto lacking = std::ranges::count_if(shares, [](const WorkloadShare& share) { return !share.timing; });
    if (lacking > 0)
      gaps.lines.push_back(fmt::format("The total of {} lacks {} of the {} problems.", title, lacking, shares.size()));
    table.columns.push_back({title});
    table.rows[0].cells.push_back(time_with_range(total_estimate(shares)));
    if (workload.model)
      table.rows[1].cells.push_back(lacking > 0 ? "-"
                                                : format_number(workload.model->count * 1e9 / total_time(shares)));
    paths.push_back(std::move(shares));
  }
  if (paths.empty()) return;
  table.columns.push_back({"problem", false});
  for (const std::size_t entry : heaviest_first(paths.back())) {
    Row& row = table.rows.emplace_back(Row{{fmt::format("{:g}", workload.entries[entry].count)}});
    for (const auto& shares : paths)
      row.cells.push_back(shares[entry].timing ? format_percent(shares[entry].time() / total_time(shares)) : "-");
    row.cells.push_back(workload.entries[entry].name);
  }
  document.insert(document.end(),
                  {Paragraph{{"Workload " + workload.name + ": its time, and each problem's share"}, Tone::heading},
                   std::move(table)});
  const Machine& machine = result.context.machine;
  if (workload.model && machine.gpu &&
      workload.model->resident_bytes > static_cast<double>(machine.gpu->memory_bytes)) {
    gaps.lines.push_back(fmt::format("Its {} take {}, and do not fit this GPU.", workload.model->resident,
                                     format_bytes(workload.model->resident_bytes)));
  }
  if (const std::string idle = idle_sentence(workload.recording.value_or(Recording{})); !idle.empty())
    gaps.lines.push_back(idle);
  if (!gaps.lines.empty()) document.emplace_back(std::move(gaps));
  document.emplace_back(Paragraph{{caveat_of(workload)}});
}

}  // namespace

std::string caveat_of(const Workload& workload) {
  if (workload.recording) return "These are only the trace's problems. `bench report` predicts the whole step.";
  return "A workload's time is the weighted sum of its problems. " +
         (workload.notes.empty() ? "It leaves out everything else that a real model does." : join(workload.notes, " "));
}

Document workload_report(const Result& result) {
  Document document;
  for (const Workload& workload : result.context.selection.workloads) append_workload(workload, result, document);
  return document;
}

}  // namespace bench
