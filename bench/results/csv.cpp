#include "bench/results/csv.hpp"

#include <algorithm>

#include "kernels/api/errors.hpp"
#include "kernels/api/text.hpp"

namespace bench {
namespace {

/// With "\n" for every line ending, and plain spaces for no-break ones.
std::string normalised(std::string_view text) {
  std::string plain = join(split(join(split(text, "\r\n"), "\n"), "\xc2\xa0"), " ");
  std::ranges::replace(plain, '\r', '\n');
  return plain;
}

/// The separator that the most lines have. The comma comes last, since it may be a decimal mark.
char guess_separator(const std::vector<std::string>& lines) {
  return std::ranges::max({';', '\t', '|', ','}, {}, [&](char separator) {
    return std::ranges::count_if(
        lines, [&](const std::string& line) { return trim(line).find(separator) != std::string::npos; });
  });
}

}  // namespace

std::vector<CsvRow> parse_csv(std::string_view text) {
  const std::string plain = normalised(text) + "\n";
  const char separator = guess_separator(split(plain, "\n"));
  std::vector<CsvRow> rows;
  std::size_t line = 1;
  CsvRow row{line};
  std::string cell;
  bool quoted = false;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const char letter = plain[i];
    if (letter == '\n') ++line;
    if (letter == '"' && quoted && plain[i + 1] == '"') {
      cell += plain[++i];
    } else if (letter == '"' && (quoted || trim(cell).empty())) {
      quoted = !quoted;
    } else if (quoted || (letter != separator && letter != '\n')) {
      cell += letter;
    } else {
      row.cells.emplace_back(trim(cell));
      cell.clear();
      if (letter != '\n') continue;
      if (!std::ranges::all_of(row.cells, &std::string::empty)) rows.push_back(std::move(row));
      row = {line};
    }
  }
  if (quoted) throw InputError("line " + std::to_string(row.line) + ": a quote is never closed");
  return rows;
}

}  // namespace bench
