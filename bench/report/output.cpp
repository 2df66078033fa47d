#include "bench/report/output.hpp"

#include "bench/report/escape.hpp"
#include "bench/support/mapped.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

std::string cell_of(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_array()) return join(mapped(value, cell_of), "; ");
  return value.is_string() ? value.get<std::string>() : dump(value);
}

}  // namespace

std::string csv_of(const Json& rows, const std::string& header) {
  const std::vector<std::string> columns = split(header, ",");
  std::string text = header + "\n";
  for (const Json& row : rows)
    text += csv_line(mapped(columns, [&](const std::string& column) { return cell_of(row.value(column, Json())); }));
  return text;
}

}  // namespace bench
