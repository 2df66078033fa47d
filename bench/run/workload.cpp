#include "bench/run/workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "bench/results/csv.hpp"
#include "bench/results/files.hpp"
#include "kernels/api/errors.hpp"
#include "kernels/api/names.hpp"
#include "kernels/api/text.hpp"

namespace bench {
namespace {

std::size_t column_of(const CsvRow& header, std::string_view title) {
  return std::ranges::find(header.cells, title, lower_case) - header.cells.begin();
}

double parse_count(std::string text) {
  const std::string given = text;
  std::ranges::replace(text, ',', '.');
  const auto point = text.find('.');
  if (point <= 3 && text.size() - point == 4 && text[0] != '0') {
    throw InputError(fmt::format(
        "the count '{}' is ambiguous; write it without a thousands separator, or with fewer decimals", given));
  }
  double count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(count) || count <= 0) {
    throw InputError(fmt::format("the count '{}' is not a number above 0", given));
  }
  return count;
}

}  // namespace

std::vector<WorkloadEntry> parse_workload(std::string_view text) {
  const std::vector<CsvRow> rows = parse_csv(text);
  const auto is_header = [](const CsvRow& row) { return column_of(row, "problem") < row.cells.size(); };
  const auto found = std::ranges::find_if(rows, is_header);
  const CsvRow header = found == rows.end() ? CsvRow{0, {"problem", "count"}} : *found;
  const std::size_t name_column = column_of(header, "problem");
  const std::size_t count_column = column_of(header, "count");

  std::vector<WorkloadEntry> entries;
  std::map<std::string, std::size_t> positions;
  for (const CsvRow& row : rows) {
    if (row.line <= header.line || is_header(row) || row.cells.front().starts_with('#')) continue;
    try {
      const CaseName parsed = parse_case(row.cell(name_column));
      const std::string name =
          parsed.problem.name() + (parsed.implementation.empty() ? "" : "/" + parsed.implementation);
      const std::string count = count_column < header.cells.size() ? row.cell(count_column) : "";
      const auto [position, is_new] = positions.emplace(name, entries.size());
      if (is_new) entries.push_back({name, 0});
      entries[position->second].count += count.empty() ? 1 : parse_count(count);
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}: {}", row.line, error.what()));
    }
  }
  if (entries.empty()) throw InputError("it names no problem");
  return entries;
}

std::vector<WorkloadEntry> read_workload(const std::filesystem::path& path) {
  const std::string text = read_text(path);
  try {
    return parse_workload(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
  }
}

}  // namespace bench
