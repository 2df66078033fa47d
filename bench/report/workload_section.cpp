// Each workload's time, output and cost on every machine.
#include <fmt/format.h>

#include <algorithm>

#include "bench/report/ranking_report.hpp"
#include "bench/report/units.hpp"
#include "bench/report/workload_report.hpp"

namespace bench {
namespace {

constexpr std::size_t kMostShares = 8;

bool is_nearly_whole(const WorkloadStanding& standing, std::size_t machine) {
  constexpr double kNearlyWhole = 0.97;
  return !standing.steps.empty() &&
         (standing.workload.recording || standing.steps[machine].measured_share >= kNearlyWhole);
}

Table totals_table(const Ranking& ranking, const WorkloadStanding& standing) {
  const Workload& workload = standing.workload;
  const std::string unit = unit_of(workload);
  const bool has_prices = std::ranges::any_of(ranking.machines, &std::optional<Price>::has_value, &Contender::price);
  Table table{{{"machine", false}, {"time"}, {"speed"}, {"range", false}}};
  if (workload.recording) table.columns.push_back({"measured"});
  if (workload.model) table.columns.push_back({unit + "s/s"});
  if (has_prices) table.columns.push_back({"a million " + unit + "s"});
  for (const std::size_t i : ranking.order(standing)) {
    const Prediction& step = standing.steps[i];
    std::vector<std::string>& cells = table.rows.emplace_back(speed_cells(ranking, standing, i)).cells;
    cells.insert(cells.begin() + 1, step.time.value > 0 ? time_with_range(step.time) : "-");
    if (workload.recording) cells.push_back(format_percent(step.measured_share));
    const std::optional<double> rate = output_a_second(standing, i);
    const std::string rate_text = rate ? format_number(*rate) : "-";
    if (workload.model) cells.push_back(standing.fits(ranking.machines[i]) ? rate_text : "does not fit");
    const std::optional<double> cost = cost_of_a_million(ranking, standing, i);
    if (has_prices)
      cells.push_back(cost ? money_text(*cost, ranking.machines[i].price.value_or(Price{}).currency) : "-");
  }
  return table;
}

/// For the two fastest machines.
Table share_table(const Ranking& ranking, const WorkloadStanding& standing) {
  std::vector<std::size_t> machines = ranking.order(standing);
  machines.resize(std::min<std::size_t>(machines.size(), 2));
  const bool by_kind = standing.workload.recording.has_value();
  Table table{{{by_kind ? "kind of work" : "count", !by_kind}}};
  for (const std::size_t i : machines) table.columns.push_back({"share on " + Ranking::tag(i)});
  const auto add_row = [&](const std::string& first, const auto& time_on) -> Row& {
    Row& row = table.rows.emplace_back(Row{{first}});
    for (const std::size_t i : machines)
      row.cells.push_back(time_on(i) > 0 ? format_percent(time_on(i) / standing.steps[i].time.value) : "-");
    return row;
  };
  if (by_kind) {
    for (std::size_t kind = 0; kind < kWorkKinds.size(); ++kind) {
      const auto time_on = [&](std::size_t i) { return standing.steps[i].by_kind.at(kind); };
      if (time_on(machines.front()) > 0) add_row(std::string(kWorkKinds.at(kind)), time_on);
    }
    return table;
  }
  table.columns.push_back({"problem", false});
  const std::vector<WorkloadShare>& base = standing.shares[ranking.anchor];
  for (const std::size_t entry : heaviest_first(base)) {
    if (table.rows.size() == kMostShares) break;
    add_row(fmt::format("{:g}", base[entry].entry.count), [&](std::size_t i) {
      return standing.shares[i][entry].time();
    }).cells.push_back(base[entry].entry.name);
  }
  return table;
}

std::vector<std::string> prediction_notes(const WorkloadStanding& standing, const Recording& recording) {
  std::vector<std::string> lines;
  if (std::ranges::any_of(standing.steps, &Prediction::scales_recording)) {
    lines.push_back(
        fmt::format("Each operator's recorded time on {} is scaled by bench's times, or by the cards' roofs. That has "
                    "been checked only from an H100 to an H200.",
                    recording.device));
    if (!std::ranges::all_of(standing.steps, &Prediction::scales_recording))
      lines.emplace_back("A CPU's time is the sum of bench's own.");
  } else {
    const std::string why = recording.device.empty()
                                ? "The trace names no GPU"
                                : "No result of the recording card, " + recording.device + ", was given";
    lines.push_back(why + ", so each time is the sum of bench's own. A framework's kernels often take longer.");
  }
  lines.emplace_back("Times and costs are those of a device that never waits for its host.");
  return lines;
}

}  // namespace

std::string unit_of(const Workload& workload) { return workload.model ? workload.model->unit : "step"; }

std::optional<double> output_a_second(const WorkloadStanding& standing, std::size_t machine) {
  if (!is_nearly_whole(standing, machine)) return std::nullopt;
  return (standing.workload.model ? standing.workload.model->count : 1) * 1e9 / standing.steps[machine].time.value;
}

std::optional<double> cost_of_a_million(const Ranking& ranking, const WorkloadStanding& standing, std::size_t machine) {
  const std::optional<double> hourly = ranking.machines[machine].hourly_cost;
  const std::optional<double> rate = output_a_second(standing, machine);
  if (!hourly || !rate || !standing.fits(ranking.machines[machine])) return std::nullopt;
  return 1e6 / *rate / 3600 * *hourly;
}

std::optional<double> advised_value(const Ranking& ranking, const WorkloadStanding* workload, std::size_t machine) {
  if (workload == nullptr) return ranking.value_for_money(machine, ranking.overall);
  if (workload->speeds.empty() || !workload->fits(ranking.machines[machine])) return std::nullopt;
  // Machines that share their problems share the headline's figure too, so that it never leaves out just one of them.
  const std::size_t judged = ranking.sets_problems(ranking.machines[machine]) ? ranking.anchor : machine;
  if (!workload->workload.recording && workload->steps[judged].measured_share < kEnoughMeasured) return std::nullopt;
  return ranking.value_for_money(machine, *workload);
}

Document workload_section(const Ranking& ranking) {
  Document document;
  for (const WorkloadStanding& standing : ranking.workloads) {
    const std::optional<Recording>& recording = standing.workload.recording;
    if (standing.speeds.empty()) continue;
    document.emplace_back(Paragraph{{"Workload " + standing.name}, Tone::heading});
    if (standing.left_out > 0 && !recording) {
      document.emplace_back(Paragraph{
          {fmt::format("{} of its {} are left out, since not every machine has them. `bench --workload` measures them.",
                       standing.left_out, counted(standing.left_out + standing.problems, "problem"))},
          Tone::alarm});
    }
    document.insert(document.end(), {totals_table(ranking, standing), share_table(ranking, standing)});
    Paragraph notes{recording ? prediction_notes(standing, *recording) : std::vector{caveat_of(standing.workload)}};
    if (recording)
      notes.lines.insert(notes.lines.end(), standing.workload.notes.begin(), standing.workload.notes.end());
    if (!recording && standing.problems > kMostShares)
      notes.lines.insert(notes.lines.begin(),
                         fmt::format("The {} largest shares of {}.", kMostShares, standing.problems));
    document.emplace_back(std::move(notes));
  }
  return document;
}

}  // namespace bench
