#include "bench/import/size_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "bench/support/text.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

std::size_t precision_column(const CsvRow& header) {
  return header.column_among({"precision", "dtype", "data_type", "datatype", "type"});
}

/// bench's word for a framework's.
std::string precision_word(const std::string& cell) {
  static const std::map<std::string, std::string> words{
      {"", "fp32"},       {"float", "fp32"},       {"float32", "fp32"},  {"f32", "fp32"},           {"single", "fp32"},
      {"double", "fp64"}, {"float64", "fp64"},     {"f64", "fp64"},      {"half", "fp16"},          {"float16", "fp16"},
      {"f16", "fp16"},    {"bfloat16", "bf16"},    {"tfloat32", "tf32"}, {"tensorfloat32", "tf32"}, {"e4m3", "fp8"},
      {"float8", "fp8"},  {"float8_e4m3fn", "fp8"}};
  const std::string word = lower_case(cell);
  const auto found = words.find(word.substr(word.find('.') + 1));  // After "torch."
  return found == words.end() ? cell : found->second;
}

/// The columns that say whether an operand is transposed, in BLAS's words.
std::size_t blas_column(const CsvRow& header, const std::string& operand) {
  return header.column_among({"trans_" + operand, "trans" + operand, operand + "_t", "t" + operand, "op_" + operand});
}

/// A table with both of BLAS's columns is column-major. Its product is the row-major one with the operands swapped.
bool is_column_major(const CsvRow& header) {
  return !header.has("trans") && blas_column(header, "a") != CsvRow::kNoColumn &&
         blas_column(header, "b") != CsvRow::kNoColumn;
}

std::vector<std::size_t> if_found(std::size_t column) {
  return column == CsvRow::kNoColumn ? std::vector<std::size_t>{} : std::vector{column};
}

/// Of the left operand and the right one; either may be missing.
std::vector<std::size_t> transposition_columns(const CsvRow& header) {
  if (is_column_major(header)) return {blas_column(header, "b"), blas_column(header, "a")};
  const auto column_of = [&](const std::string& operand) {
    return std::min(blas_column(header, operand), header.column("transpose_" + operand));
  };
  if (std::min(column_of("a"), column_of("b")) != CsvRow::kNoColumn) return {column_of("a"), column_of("b")};
  return if_found(header.column_among({"transpose", "transposition", "layout"}));
}

/// The columns that hold a key's value: its own, a pair's two halves, or those of its other usual names.
std::vector<std::size_t> columns_of(const Key& key, const CsvRow& header) {
  const auto both = [&](const std::string& first, const std::string& second) {
    return header.has(first) && header.has(second) ? std::vector{header.column(first), header.column(second)}
                                                   : std::vector<std::size_t>{};
  };
  if (header.has(key.name)) return {header.column(key.name)};
  if (key.is_pair) return both(key.name + "_h", key.name + "_w");
  if (key.name == "trans") return transposition_columns(header);
  if (key.name == "batch")
    return if_found(header.column_among({"batch_count", "batchcount", "batch_size", "batches", "b"}));
  for (const auto& [name, other] : {std::pair{"steps", "timesteps"}, {"input", "hidden"}}) {
    if (key.name == name && header.has(other)) return {header.column(other)};
  }
  return {};
}

bool is_lacking(const Key& key, const CsvRow& header) { return !key.fallback && columns_of(key, header).empty(); }

std::vector<std::string> lacking_keys(const Operation& operation, const CsvRow& header) {
  std::vector<std::string> names;
  for (const Key& key : operation.keys) {
    if (is_lacking(key, header)) names.push_back(key.name);
  }
  return names;
}

std::ptrdiff_t matches(const Operation& operation, const CsvRow& header) {
  return std::ranges::count_if(operation.keys, [&](const Key& key) { return !columns_of(key, header).empty(); });
}

/// By the most keys matched, so that a table with one column misspelt is not taken for a simpler operation.
const Operation& closest_operation(const CsvRow& header) {
  return **std::ranges::max_element(operations(), {}, [&](const Operation* each) {
    return std::pair(matches(*each, header), -std::ssize(lacking_keys(*each, header)));
  });
}

/// Plain digits for a whole number as a spreadsheet shows it, such as "1,024" or "64.0". Other text stays.
std::string plain_size(const std::string& cell) {
  if (cell.find(", ") != std::string::npos) return cell;  // Always a list.
  std::set<double> readings;
  for (const char mark : {'.', ','}) {
    const double number = parse_number(cell, mark).value_or(0.5);
    if (std::isfinite(number) && number == std::floor(number)) readings.insert(number);
  }
  if (readings.size() > 1) throw InputError("'" + cell + "' is ambiguous; write it as plain digits");
  return readings.empty() ? cell : fmt::format("{:.0f}", *readings.begin());
}

std::string transposition(const std::string& cell) {
  const std::string word = lower_case(plain_size(cell));
  if (word == "1" || word == "t" || word == "true" || word == "yes") return "t";
  if (word.empty() || word == "0" || word == "n" || word == "false" || word == "no") return "n";
  throw InputError("'" + cell + "' is no value for trans_a or trans_b; write 0 or 1");
}

std::string value_of(const Key& key, const Operation& operation, const CsvRow& header, const CsvRow& row) {
  const std::vector<std::size_t> columns = columns_of(key, header);
  if (std::ranges::all_of(columns, [&](std::size_t column) { return row.cell(column).empty(); })) return {};
  const std::string first = row.cell(columns.front());
  // A key that borrows another's column follows it through a sweep.
  for (const Key& other : header.has(key.name) ? std::span<const Key>() : operation.keys) {
    if (header.has(other.name) && columns == std::vector{header.column(other.name)}) return other.name;
  }
  if (columns.size() == 1) return plain_size(first);
  const std::string second = row.cell(columns.back());
  if (!key.is_pair) return transposition(first) + transposition(second);
  const std::string pair = plain_size(first) + "x" + plain_size(second);
  if (pair.find(',') == std::string::npos && pair.find("..") == std::string::npos) return pair;
  throw InputError(fmt::format("{0}_h and {0}_w take one number each; to sweep them, use one column, {0}", key.name));
}

}  // namespace

bool SizeTable::is_header(const CsvRow& row) {
  const auto has_sizes_of = [&](const Operation* operation) {
    return std::ranges::none_of(operation->keys, [&](const Key& key) { return is_lacking(key, row); });
  };
  // Every line of a long list comes here, so the quick test goes before the search for the closest.
  return row.has("operation") ||
         (std::ranges::any_of(operations(), has_sizes_of) && has_sizes_of(&closest_operation(row)));
}

void SizeTable::refuse_header(std::span<const CsvRow> rows) {
  constexpr std::size_t kMostTitles = 100;
  rows = rows.first(std::min(rows.size(), kMostTitles));
  const CsvRow& best =
      *std::ranges::max_element(rows, {}, [](const CsvRow& row) { return matches(closest_operation(row), row); });
  const Operation& operation = closest_operation(best);
  if (matches(operation, best) == 0)
    throw InputError(
        "expected problems' names, such as add/n:1000/fp32, or a header with a `problem` column or a column a key");
  throw InputError(fmt::format("as sizes of {}, the table lacks the columns: {}", operation.name,
                               join(lacking_keys(operation, best), ", ")));
}

SizeTable::SizeTable(CsvRow header)
    : header_(std::move(header)),
      closest_(&closest_operation(header_)),
      used_{header_.column("operation"), precision_column(header_)} {
  for (const Operation* operation : header_.has("operation") ? operations() : std::vector{closest_}) {
    for (const Key& key : operation->keys)
      std::ranges::copy(columns_of(key, header_), std::inserter(used_, used_.end()));
  }
}

std::string SizeTable::problem_of(const CsvRow& row) const {
  std::string name = lower_case(row.cell(header_.column("operation")));
  const auto named = std::ranges::find(operations(), name, &Operation::name);
  if (named == operations().end() && !name.empty()) return name;
  const Operation& operation = name.empty() ? *closest_ : **named;
  const bool swaps = std::ranges::count(operation.keys, "trans", &Key::name) > 0 && is_column_major(header_);
  name = operation.name;
  const auto swapped = [&](const std::string& word) {
    const std::string lower = lower_case(word);
    if (!swaps || (lower != "m" && lower != "n")) return word;
    return std::string(lower == "m" ? "n" : "m");
  };
  for (const Key& key : operation.keys) {
    const std::string value = value_of(key, operation, header_, row);
    if (value.empty() && !key.fallback) throw InputError("the cell of " + key.name + " is empty");
    if (!value.empty()) name += fmt::format("/{}:{}", swapped(key.name), swapped(value));
  }
  return name + "/" + precision_word(row.cell(precision_column(header_)));
}

std::string SizeTable::doubtful_number(const CsvRow& row) const {
  for (const std::size_t column : used_) {
    // No list has an item such as the "024" of "1,024".
    std::string cell = row.cell(column);
    const bool could_be_list = cell.find(',') != std::string::npos && cell.find(",0") == std::string::npos;
    if (could_be_list && plain_size(cell) != cell) return cell;
  }
  return {};
}

}  // namespace bench
