#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bench {

struct CsvRow {
  std::size_t line = 0;            ///< Where it starts, from 1.
  std::vector<std::string> cells;  ///< Trimmed.

  [[nodiscard]] std::string cell(std::size_t index) const { return index < cells.size() ? cells[index] : ""; }
};

/// Reads a table as spreadsheets save it: split by commas, semicolons, tabs or bars, with any line ending.
/// Empty rows are left out. Throws InputError for a quote that is never closed.
std::vector<CsvRow> parse_csv(std::string_view text);

}  // namespace bench
