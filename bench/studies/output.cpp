#include "bench/studies/output.hpp"

#include <fmt/format.h>

#include "bench/report/output.hpp"
#include "bench/report/run_report.hpp"
#include "bench/report/units.hpp"
#include "bench/results/json_fields.hpp"

namespace bench {
namespace {

/// The answers, with the machine and every round behind them.
std::string json_of(const Context& context, const Experiment& experiment, const char* key, const Json& answers) {
  Json measurements = Json::array();
  for (std::size_t i = 0; i < experiment.jobs().size(); ++i) {
    const Job& job = experiment.jobs()[i];
    const CaseResult& result = experiment.result(i);
    Json entry{{"name", result.name}, {"status", to_string(result.status)}};
    if (job.threads > 0) entry["threads"] = job.threads;
    if (job.task == Task::epoch) entry["epoch_steps"] = job.repeats;
    entry.update(result.rounds.empty() ? Json{{"reason", result.reason}} : Json{{"rounds", result.rounds}});
    measurements.push_back(std::move(entry));
  }
  return dump_by_rows({{"context", context_json(context)}, {key, answers}, {"measurements", measurements}});
}

Json finding_json(const Finding& finding) {
  Json json{{"id", finding.id},
            {"claimed", or_null(finding.claimed)},
            {"measured", nullptr},
            {"verdict", to_string(finding.verdict)}};
  if (finding.measured)
    json.update(
        {{"measured", finding.measured->value}, {"low", finding.measured->low}, {"high", finding.measured->high}});
  if (!finding.reason.empty()) json["reason"] = finding.reason;
  if (finding.parameters) json.update({{"parameters", *finding.parameters}, {"losses", finding.losses}});
  json.update({{"claim", finding.claim}, {"rule", finding.rule}, {"conditions", finding.conditions}});
  return json;
}

std::string side_text(const std::optional<Race>& race) {
  return race ? fmt::format("{} (CPU {}, GPU {})", format_count(race->size), format_time(race->cpu_time),
                            format_time(race->gpu_time))
              : "";
}

std::vector<std::string> bracket_cells(const BreakEven& bracket) {
  if (bracket.gpu_ahead)
    return {bracket.cpu_ahead ? side_text(bracket.cpu_ahead) : "at no size measured", side_text(bracket.gpu_ahead)};
  if (!bracket.cpu_ahead) return {"not measured", "not measured"};
  return {side_text(bracket.cpu_ahead), "never, up to " + format_count(bracket.cpu_ahead->size)};
}

Json bracket_json(const Climb& climb, const char* data, const BreakEven& bracket) {
  Json json{{"operation", climb.operation().name}, {"data", data}, {"size_is", climb.ladder().description}};
  for (const auto& [side, race] :
       {std::pair(std::string("cpu_ahead"), bracket.cpu_ahead), {"gpu_ahead", bracket.gpu_ahead}}) {
    json[side] = nullptr;
    if (!race) continue;
    json.update({{side, race->size},
                 {side + "_problem", climb.problem_at(race->size).name()},
                 {side + "_cpu_ns", race->cpu_time},
                 {side + "_gpu_ns", race->gpu_time}});
  }
  return json;
}

/// All that there is to show without a GPU.
Table cpu_table(const Crossover& crossover) {
  Table table{{{"problem", false}, {"Eigen"}}};
  for (const Climb& climb : crossover.climbs) {
    for (const auto& [size, time] : climb.cpu_times())
      table.rows.push_back({{climb.problem_at(size).name(), format_time(time)}});
  }
  return table;
}

Table copy_table(const Experiment& experiment, const Crossover& crossover) {
  Table table{{{"copy", false}, {"time"}, {"rate"}}};
  for (const Experiment::Ticket ticket : crossover.copies) {
    const auto time = experiment.time(ticket, real_time);
    const CaseResult& result = experiment.result(ticket);
    if (time) table.rows.push_back({{result.name, format_time(time), format_number(result.bytes / *time) + " GB/s"}});
  }
  return table;
}

}  // namespace

StudyOutput claims_output(const Context& context, const Experiment& experiment, std::span<const Finding> findings) {
  Document document{machine_header(context)};
  Json answers = Json::array();
  for (const Finding& finding : findings) {
    const std::string measured = finding.measured
                                     ? fmt::format("{} (95% interval {}), {}.", format_value(finding.measured),
                                                   format_range(finding.measured), finding.measure)
                                     : fmt::format("nothing, because {}.", finding.reason);
    document.emplace_back(Paragraph{{fmt::format("{}: {}", finding.id, to_string(finding.verdict))}, Tone::heading});
    document.emplace_back(Paragraph{{"  Claim: " + finding.claim, "  Measured: " + measured,
                                     "  Reproduced when: " + finding.rule, "  Conditions: " + finding.conditions}});
    document.insert(document.end(), finding.evidence.begin(), finding.evidence.end());
    answers.push_back(finding_json(finding));
  }
  append_unmeasured(experiment.results(), document);
  return {document, csv_of(answers, {"id", "claimed", "measured", "low", "high", "verdict", "reason"}),
          json_of(context, experiment, "claims", answers)};
}

StudyOutput crossover_output(const Context& context, const Experiment& experiment, const Crossover& crossover) {
  Table table{{{"data", false}, {"CPU ahead up to", false}, {"GPU ahead from", false}}};
  Json answers = Json::array();
  for (const Climb& climb : crossover.climbs) {
    table.rows.push_back({{fmt::format("{}: {}", climb.operation().name, climb.ladder().description)}, Tone::heading});
    for (const auto& [data, which] :
         {std::pair<const char*, TimeOf>{"resident", call_time}, {"with copies", copy_time}}) {
      const BreakEven bracket = climb.break_even(which);
      Row& row = table.rows.emplace_back(Row{bracket_cells(bracket)});
      row.cells.insert(row.cells.begin(), data);
      answers.push_back(bracket_json(climb, data, bracket));
    }
  }
  Document document{machine_header(context), table,
                    Paragraph{{"Strict fp32. Eigen on its best number of threads, against the faster ordinary call of "
                               "the own kernel and a library."}},
                    context.machine.gpu ? copy_table(experiment, crossover) : cpu_table(crossover)};
  append_unmeasured(experiment.results(), document);
  return {document, csv_of(answers, {"operation", "data", "size_is", "cpu_ahead", "gpu_ahead"}),
          json_of(context, experiment, "crossover", answers)};
}

}  // namespace bench
