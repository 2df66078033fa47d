// Machines side by side. The terminal, Markdown and the page share these parts.
#pragma once

#include <string>

#include "bench/analysis/ranking.hpp"
#include "bench/report/document.hpp"

namespace bench {

/// With less of a workload measured, its headline says so, and only a trace still gets a verdict on price.
inline constexpr double kEnoughMeasured = 0.8;

/// "1.44x", or "1.00x tie"
std::string speed_text(const Speed& speed);

/// A machine with its speed and the range.
Row speed_cells(const Ranking& ranking, const Standing& standing, std::size_t machine);

/// "$2.50" or "2.50 EUR"
std::string money_text(double amount, const std::string& currency);

/// The answer in a few sentences: one paragraph for each workload, or one for everything.
std::vector<std::string> conclusions_of(const Ranking& ranking);
std::string conclusion_of(const Ranking& ranking);

/// Of a million steps, or of a million of what a model makes, while the machine never waits. Only for a step that is
/// known nearly whole.
std::optional<double> cost_of_a_million(const Ranking& ranking, const WorkloadStanding& standing, std::size_t machine);
std::string unit_of(const Workload& workload);
/// Tokens or images, likewise.
std::optional<double> output_a_second(const WorkloadStanding& standing, std::size_t machine);

/// Speed for the money on the workload, or on everything if that is null. There is none for a machine that the model
/// does not fit, or from too small a part of the workload.
std::optional<double> advised_value(const Ranking& ranking, const WorkloadStanding* workload, std::size_t machine);

/// A row a machine: its headline speed, value for money, work per joule and memory; and what those figures cover.
Document summary_section(const Ranking& ranking);

/// Speeds by operation and precision, with the ratios as sort keys. A few machines are columns, and many are rows.
Table speed_table(const Ranking& ranking, bool with_intervals);

/// Each is empty where there is nothing to say.
Document workload_section(const Ranking& ranking);
Document endurance_section(const Ranking& ranking);
Document left_out_section(const Ranking& ranking);

/// Which paths and times are compared.
Paragraph method_of(const Ranking& ranking);

struct RankingReport {
  Ranking ranking;

  [[nodiscard]] Document document() const;
  [[nodiscard]] std::string json() const;
  /// One row for each machine and each of: everything, an operation in a precision, a workload, a sustained problem.
  [[nodiscard]] std::string csv() const;
  [[nodiscard]] std::string html() const;
  /// The most telling bar chart as an SVG file. Throws InputError if the machines share nothing to draw.
  [[nodiscard]] std::string chart() const;
};

}  // namespace bench
