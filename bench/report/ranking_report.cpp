#include "bench/report/ranking_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "bench/report/units.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

constexpr std::size_t kMostMachineColumns = 4;
constexpr std::size_t kMostListed = 8;

/// The first column, with so many of the others at a time.
void append_in_pieces(const Table& table, std::ptrdiff_t most, Document& document) {
  for (std::ptrdiff_t first = 1; first < std::ssize(table.columns); first += most) {
    const auto cut = [&](const auto& all) {
      std::decay_t<decltype(all)> kept{all.front()};
      kept.insert(kept.end(), all.begin() + first, all.begin() + std::min(first + most, std::ssize(all)));
      return kept;
    };
    Table piece{cut(table.columns)};
    for (const Row& row : table.rows) piece.rows.push_back({cut(row.cells)});
    document.emplace_back(std::move(piece));
  }
}

}  // namespace

std::string speed_text(const Speed& speed) {
  return speed.is_known() ? format_value(speed.ratio) + (speed.is_tie ? " tie" : "") : "-";
}

Row speed_cells(const Ranking& ranking, const Standing& standing, std::size_t machine) {
  if (standing.speeds.empty() || !standing.speeds[machine].is_known()) return {{ranking.tagged(machine), "-", "-"}};
  const Speed& speed = standing.speeds[machine];
  return {{ranking.tagged(machine), speed_text(speed),
           machine == ranking.reference ? "reference" : format_range(speed.ratio)}};
}

std::string money_text(double amount, const std::string& currency) {
  const bool is_code = !currency.empty() && std::isalpha(static_cast<unsigned char>(currency.back())) != 0;
  return is_code ? format_number(amount) + " " + currency : currency + format_number(amount);
}

Document summary_section(const Ranking& ranking) {
  const bool has_prices = std::ranges::any_of(ranking.machines, &std::optional<Price>::has_value, &Contender::price);
  const bool has_energy = std::ranges::any_of(ranking.work_per_joule, &std::optional<double>::has_value);
  const WorkloadStanding* workload = ranking.headline_workload();
  Table table{{{"machine", false}, {"speed"}, {"range", false}, {"memory"}}};
  if (has_prices) table.columns.insert(table.columns.end(), {{"price"}, {"speed/price"}});
  if (has_energy) table.columns.push_back({"work/joule"});

  for (const std::size_t i : ranking.order()) {
    const Contender& machine = ranking.machines[i];
    Row& row = table.rows.emplace_back(speed_cells(ranking, ranking.headline(), i));
    row.cells.push_back(format_bytes(machine.memory_bytes()));
    if (has_prices)
      row.cells.insert(row.cells.end(), {machine.price ? money_text(machine.price->amount, machine.price->currency) +
                                                             (machine.price->is_hourly ? "/h" : "")
                                                       : "-",
                                         format_ratio(advised_value(ranking, workload, i))});
    if (has_energy) row.cells.push_back(format_ratio(ranking.work_per_joule[i]));
  }
  if (workload == nullptr) return {std::move(table)};
  Paragraph scope;
  if (ranking.workloads.size() > 1) scope.lines.push_back("This table's speeds are on " + workload->name + " alone.");
  if (has_energy)
    scope.lines.emplace_back("Work a joule is over the problems run with --sustain, and may differ on the workload.");
  if (scope.lines.empty()) return {std::move(table)};
  return {std::move(table), std::move(scope)};
}

Table speed_table(const Ranking& ranking, bool with_intervals) {
  std::vector<std::size_t> others = ranking.order();
  std::erase(others, ranking.reference);
  const bool machines_are_columns = others.size() <= kMostMachineColumns;
  const auto add_cell = [&](Row& row, const Speed& speed) {
    row.cells.push_back(speed_text(speed) + (with_intervals && machines_are_columns && speed.is_known()
                                                 ? " (" + format_range(speed.ratio) + ")"
                                                 : ""));
    row.sort_keys.emplace_back(speed.is_tie ? 1 : speed.ratio.value);
  };
  Table table{{{machines_are_columns ? "operation (problems)" : "machine", false}}};
  // A terminal has no room for names, and its summary explains the tags.
  const auto title = [&](std::size_t i) {
    return with_intervals && others.size() > 1 ? Ranking::tag(i) : ranking.machines[i].label;
  };
  if (machines_are_columns) {
    for (const std::size_t i : others) table.columns.push_back({title(i)});
    for (const Standing& group : ranking.groups) {
      Row& row = table.rows.emplace_back(
          Row{.cells = {fmt::format("{} ({})", group.name, group.problems)}, .sort_keys = {{}}});
      for (const std::size_t i : others) add_cell(row, group.speeds[i]);
    }
    return table;
  }
  for (const Standing& group : ranking.groups) table.columns.push_back({group.name});
  for (const std::size_t i : others) {
    Row& row = table.rows.emplace_back(Row{.cells = {title(i)}, .sort_keys = {{}}});
    for (const Standing& group : ranking.groups) add_cell(row, group.speeds[i]);
  }
  return table;
}

Document endurance_section(const Ranking& ranking) {
  if (ranking.endurance.empty()) return {};
  Table table{{{"", false}, {"steady rate"}, {"of burst"}, {"power"}, {"energy a call"}, {"work a joule"}}};
  std::map<std::string, std::vector<const Endurance*>> by_problem;
  for (const Endurance& entry : ranking.endurance) by_problem[entry.problem].push_back(&entry);
  for (const auto& [problem, entries] : by_problem) {
    table.rows.push_back({{problem}, Tone::heading});
    for (const Endurance* entry : entries) {
      const CaseResult& result = *entry->result;
      table.rows.push_back(
          {{ranking.machines[entry->machine].label, format_rate(result, entry->time),
            format_percent(entry->share_of_burst), format_watts(entry->watts), format_joules(entry->joules),
            entry->joules ? format_rate(result, *entry->joules * 1e9, "J") : "-"}});
    }
  }
  return {std::move(table),
          Paragraph{
              {"Under lasting load a card reaches its power limit and slows down; \"of burst\" is what remains of the "
               "speed above. Power is the whole card's. A dash means that there was no reading."}}};
}

Document left_out_section(const Ranking& ranking) {
  if (ranking.left_out.empty()) return {};
  Paragraph paragraph{
      {fmt::format("The means leave out {} that not every machine has:", counted(ranking.left_out.size(), "problem"))}};
  for (const Contender& machine : ranking.machines) {
    std::map<std::string, std::vector<std::string>> by_reason;
    for (const std::string& problem : ranking.left_out) {
      if (!machine.timings.of(problem)) by_reason[machine.timings.why_not(problem)].push_back(problem);
    }
    for (auto& [reason, problems] : by_reason) {
      const std::size_t count = problems.size();
      problems.resize(std::min(count, reason.starts_with("does not fit") ? kMostListed : 2));
      paragraph.lines.push_back(
          fmt::format("{}, {}: {}{}", machine.label, reason, join(problems, ", "),
                      count > problems.size() ? fmt::format(" and {} more", count - problems.size()) : ""));
    }
  }
  return {std::move(paragraph)};
}

Paragraph method_of(const Ranking& ranking) {
  std::set<std::string> backends;
  bool has_stand_in = false;
  bool has_gpu = false;
  for (const Contender& machine : ranking.machines) {
    for (const std::string& problem : ranking.problems) {
      const std::optional<Timing> timing = machine.timings.of(problem);
      if (timing) backends.insert(timing->result->backend);
      has_gpu = has_gpu || (timing && timing->result->on_gpu());
      has_stand_in = has_stand_in || (timing && timing->is_fp32_stand_in);
    }
  }
  const std::map<std::string, std::string> times{{"device", "the device's time"},
                                                 {"call", "an ordinary call, with the data already on it"},
                                                 {"copy", "a call with its copies to and from the host"}};
  std::string text = fmt::format("Each problem counts with the fastest of these paths that the machine has: {}.",
                                 fmt::join(backends, ", "));
  if (has_gpu) text += " A GPU is timed by " + times.at(ranking.gpu_time) + ".";
  if (ranking.beside_cpus)
    text += fmt::format(" A CPU is held against {}, by default in an ordinary call.",
                        ranking.machines[ranking.anchor].label);
  if (has_stand_in) text += " A CPU runs the lower precisions in fp32.";
  Paragraph paragraph{{text + " Means are geometric. A tie is a difference within the noise."}};
  if (!ranking.workloads.empty() && std::ranges::any_of(ranking.machines, [](const Contender& each) {
        return each.price && !each.price->is_hourly;
      })) {
    paragraph.lines.push_back(
        fmt::format("A purchase is spread over {:g} years of running all day, {}.", ranking.ownership.years,
                    ranking.ownership.electricity ? "and a card draws what --sustain measured, or else its power limit"
                                                  : "without electricity"));
  }
  paragraph.lines.insert(paragraph.lines.end(), ranking.joined.begin(), ranking.joined.end());
  return paragraph;
}

Document RankingReport::document() const {
  Document document{Paragraph{conclusions_of(ranking), Tone::heading}};
  if (!ranking.warnings.empty()) document.emplace_back(Paragraph{ranking.warnings, Tone::alarm});
  std::ranges::move(summary_section(ranking), std::back_inserter(document));
  std::ranges::move(workload_section(ranking), std::back_inserter(document));
  // The tables below would push the answer about a whole model off the screen.
  const auto is_whole_model = [](const WorkloadStanding& each) { return each.workload.is_whole_model(); };
  if (ranking.asks_for_workloads && std::ranges::all_of(ranking.workloads, is_whole_model)) {
    document.emplace_back(method_of(ranking));
    return document;
  }
  if (ranking.machines.size() > 1 && !ranking.groups.empty()) {
    document.emplace_back(Paragraph{{"Speed relative to " + ranking.machines[ranking.reference].label}, Tone::heading});
    append_in_pieces(speed_table(ranking, true), ranking.machines.size() > kMostMachineColumns + 1 ? 6 : 3, document);
  }
  if (!ranking.endurance.empty()) document.emplace_back(Paragraph{{"Sustained speed and energy"}, Tone::heading});
  std::ranges::move(endurance_section(ranking), std::back_inserter(document));
  std::ranges::move(left_out_section(ranking), std::back_inserter(document));
  document.emplace_back(method_of(ranking));
  return document;
}

}  // namespace bench
