#include "bench/report/verify_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "bench/analysis/speedup.hpp"
#include "bench/records/json_fields.hpp"
#include "bench/report/escape.hpp"
#include "bench/report/run_notes.hpp"

namespace bench {
namespace {

Document tally_of(std::span<const CaseResult> results) {
  struct Tally {
    int passed = 0;
    std::map<std::string, double> largest_errors;
  };
  std::map<std::pair<std::string, std::string>, Tally> tallies;
  for (const Summary& summary : summarise(results)) {
    if (!summary.is_measured()) continue;
    Tally& tally = tallies[{summary.operation, summary.implementation}];
    ++tally.passed;
    tally.largest_errors[summary.precision] = std::max(tally.largest_errors[summary.precision], summary.relative_error);
  }
  Table table{{{"operation", false}, {"implementation", false}, {"verified"}}};
  for (const std::string_view precision : kPrecisionNames)
    table.columns.push_back({fmt::format("{} error", precision)});
  for (const auto& [key, tally] : tallies) {
    Row& row = table.rows.emplace_back(Row{{key.first, key.second, std::to_string(tally.passed)}});
    for (const std::string_view precision : kPrecisionNames) {
      const auto error = tally.largest_errors.find(std::string(precision));
      row.cells.push_back(error == tally.largest_errors.end() ? "-" : fmt::format("{:.1e}", error->second));
    }
  }
  Document document;
  if (!tallies.empty()) document.emplace_back(std::move(table));
  append_unmeasured(results, document);
  const auto count = [&](Status status) { return std::ranges::count(results, status, &CaseResult::status); };
  document.emplace_back(Paragraph{{fmt::format("{} verified, {} wrong, {} failed, {} skipped", count(Status::measured),
                                               count(Status::wrong), count(Status::failed), count(Status::skipped))}});
  return document;
}

}  // namespace

Output verify_report(std::span<const CaseResult> results) {
  Json cases = Json::array();
  std::string csv = "name,status,relative_error,algorithm,reason\n";
  for (const CaseResult& result : results) {
    const std::string status = check_outcome(result.status);
    Json& entry = cases.emplace_back(Json{{"name", result.name}, {"status", status}});
    const bool passed = !result.rounds.empty();
    const Round round = passed ? result.rounds.front() : Round{};
    entry.update(passed ? Json{{"relative_error", round.relative_error}, {"algorithm", round.algorithm}}
                        : Json{{"reason", result.reason}});
    const std::string error = passed ? fmt::format("{:.3g}", round.relative_error) : "";
    csv += csv_line(std::array{result.name, status, error, round.algorithm, result.reason});
  }
  return {tally_of(results), csv, dump_by_rows({{"cases", cases}})};
}

}  // namespace bench
