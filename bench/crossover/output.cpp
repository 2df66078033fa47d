#include "bench/report/output.hpp"

#include <fmt/format.h>

#include "bench/crossover/crossover.hpp"
#include "bench/report/run_notes.hpp"
#include "bench/report/units.hpp"

namespace bench {
namespace {

std::string side_text(const std::optional<Race>& race) {
  return race ? fmt::format("{} (CPU {}, GPU {})", format_count(race->size), time_range(race->cpu_time),
                            time_range(race->gpu_time))
              : "";
}

std::vector<std::string> bracket_cells(const BreakEven& bracket) {
  if (bracket.gpu_ahead)
    return {bracket.cpu_ahead ? side_text(bracket.cpu_ahead) : "at no size measured", side_text(bracket.gpu_ahead)};
  if (!bracket.cpu_ahead) return {"not measured", "not measured"};
  return {side_text(bracket.cpu_ahead), "never, up to " + format_count(bracket.cpu_ahead->size)};
}

/// Between the largest size that the CPU surely wins, and the one from which the GPU surely does.
std::string range_text(const std::optional<Race>& low, const std::optional<Race>& high) {
  if (low && high) return format_count(low->size) + " to " + format_count(high->size);
  if (low) return "above " + format_count(low->size);
  return high ? "below " + format_count(high->size) : "-";
}

Json bracket_json(const Climb& climb, const char* data, const BreakEven& bracket) {
  Json json{{"operation", climb.operation().name}, {"data", data}, {"size_is", climb.ladder().description}};
  for (const auto& [side, race] :
       {std::pair(std::string("cpu_ahead"), bracket.cpu_ahead), {"gpu_ahead", bracket.gpu_ahead}}) {
    json[side] = nullptr;
    if (!race) continue;
    json.update({{side, race->size},
                 {side + "_problem", climb.problem_at(race->size).name()},
                 {side + "_cpu_ns", race->cpu_time.value},
                 {side + "_gpu_ns", race->gpu_time.value}});
  }
  return json;
}

/// All that there is to show without a GPU.
Table cpu_table(const Crossover& crossover) {
  Table table{{{"problem", false}, {"CPU"}}};
  for (const Climb& climb : crossover.climbs) {
    for (const auto& [size, time] : climb.cpu_times())
      table.rows.push_back({{climb.problem_at(size).name(), time_with_range(time)}});
  }
  return table;
}

Table copy_table(const Experiment& experiment, const Crossover& crossover) {
  Table table{{{"copy", false}, {"time"}, {"rate"}}};
  for (const MeasurementId id : crossover.copies) {
    const auto time = experiment.time(id, real_time);
    const CaseResult& result = experiment.result(id);
    if (time) table.rows.push_back({{result.name, time_with_range(time), format_rate(result, *time)}});
  }
  return table;
}

}  // namespace

Output crossover_output(const Context& context, const Experiment& experiment, const Crossover& crossover) {
  Table table{
      {{"data", false}, {"CPU ahead up to", false}, {"GPU ahead from", false}, {"range of the break-even", false}}};
  Json answers = Json::array();
  for (const Climb& climb : crossover.climbs) {
    table.rows.push_back({{fmt::format("{}: {}", climb.operation().name, climb.ladder().description)}, Tone::heading});
    for (const auto& [data, which] :
         {std::pair<const char*, TimeOf>{"resident", call_time}, {"with copies", copy_time}}) {
      const BreakEven bracket = climb.break_even(which);
      Row& row = table.rows.emplace_back(Row{bracket_cells(bracket)});
      row.cells.insert(row.cells.begin(), data);
      const std::optional<Race> low = climb.break_even(which, &Interval::high).cpu_ahead;
      const std::optional<Race> high = climb.break_even(which, &Interval::low).gpu_ahead;
      row.cells.push_back(range_text(low, high));
      answers.push_back(bracket_json(climb, data, bracket));
      answers.back().update({{"low", low ? Json(low->size) : Json()}, {"high", high ? Json(high->size) : Json()}});
    }
  }
  Paragraph legend{
      {"Strict fp32 unless a heading says otherwise. The fastest CPU path on its best number of threads, against the "
       "faster ordinary call of "
       "the own kernel and a library.",
       kRangeLegend}};
  append_host_state(experiment.results(), legend.lines);
  Document document{machine_header(context), table, legend,
                    context.machine.gpu ? copy_table(experiment, crossover) : cpu_table(crossover)};
  append_unmeasured(experiment.results(), document);
  return {document, csv_of(answers, "operation,data,size_is,cpu_ahead,gpu_ahead,low,high"),
          experiment.json(context, "crossover", answers)};
}

}  // namespace bench
