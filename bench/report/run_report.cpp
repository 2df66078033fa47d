#include "bench/report/run_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/report/answer.hpp"
#include "bench/report/case_tables.hpp"
#include "bench/report/plugin_report.hpp"
#include "bench/report/problem_table.hpp"
#include "bench/report/run_notes.hpp"
#include "bench/report/units.hpp"
#include "bench/report/workload_report.hpp"

namespace bench {
namespace {

Table energy_table(std::span<const Summary> summaries) {
  Table table{{{"steady rate"}, {"power"}, {"energy a call"}, {"case", false}}};
  for (const Summary& summary : summaries) {
    const CaseResult& result = *summary.result;
    if (const auto watts = median_reading(result, &Round::watts))
      table.rows.push_back({{format_rate(result, summary.time), format_watts(watts),
                             format_joules(median_reading(result, &Round::joules)), result.name}});
  }
  return table;
}

Document foreign_report(const Result& result) {
  const Context& context = result.context;
  Table table{{{"time"}, {"spread"}, {"repeats"}, {"case", false}}};
  for (const Summary& summary : summarise(result.cases)) {
    if (!summary.is_measured()) continue;
    table.rows.push_back({{format_time(summary.time.value), format_percent(summary.spread),
                           std::to_string(summary.result->rounds.size()), summary.result->name}});
  }
  const Paragraph legend{
      {counted(table.rows.size(), "case") +
       " measured. Repeats in such a file come from one process, so the spread understates the noise."}};
  Document document{Paragraph{{context.origin + (context.date.empty() ? "" : ", " + context.date)}}, std::move(table),
                    legend};
  append_unmeasured(result.cases, document);
  return document;
}

/// What a reader might take a backend for, and it is not.
void append_remarks(std::span<const Summary> summaries, std::vector<std::string>& lines) {
  for (const ReleasedBackend& backend : kReleasedBackends) {
    const auto is_meant = [&](const Summary& each) {
      return each.is_measured() && each.implementation == backend.name && each.operation == "gemm";
    };
    if (!backend.gemm_remark.empty() && std::ranges::any_of(summaries, is_meant))
      lines.emplace_back(backend.gemm_remark);
  }
}

}  // namespace

Document run_report(const Result& result, bool details) {
  const Context& context = result.context;
  if (context.is_foreign()) return foreign_report(result);
  const std::vector<Summary> summaries = summarise(result.cases);
  Document document{details ? machine_header(context) : short_header(context)};
  if (count_measured(result) > 0) {
    const std::vector<ProblemLine> problems = problem_lines(summaries);
    if (details) {
      std::ranges::move(case_tables(summaries, result), std::back_inserter(document));
    } else {
      document.emplace_back(problem_table(problems));
    }
    Paragraph closing{answer(problems)};
    closing.lines.push_back(details ? kRangeLegend
                                    : fmt::format("All outputs were checked. {} --details says more.", kRangeLegend));
    append_remarks(summaries, closing.lines);
    append_host_state(result.cases, closing.lines);
    document.emplace_back(std::move(closing));
  }
  if (Table energy = energy_table(summaries); !energy.rows.empty()) document.emplace_back(std::move(energy));
  std::ranges::move(workload_report(result), std::back_inserter(document));
  std::ranges::move(plugin_report(summaries), std::back_inserter(document));
  append_unmeasured(result.cases, document);
  if (!result.context.complete) {
    document.emplace_back(
        Paragraph{{"This run is incomplete. With its --out file, --resume carries it on."}, Tone::alarm});
  }
  return document;
}

}  // namespace bench
