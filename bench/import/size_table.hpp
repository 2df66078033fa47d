#pragma once

#include <set>
#include <span>
#include <string>

#include "bench/support/csv.hpp"
#include "kernels/sdk/operation.hpp"

namespace bench {

/// A table with a column a key. Its operation is in a column `operation`, or else is the one that its keys fit.
class SizeTable {
 public:
  static bool is_header(const CsvRow& row);
  /// Throws InputError, naming the columns that the closest thing to a header lacks.
  [[noreturn]] static void refuse_header(std::span<const CsvRow> rows);

  explicit SizeTable(CsvRow header);

  [[nodiscard]] bool uses(std::size_t column) const { return used_.contains(column); }
  /// A name for `Sweep` to judge. Throws InputError.
  [[nodiscard]] std::string problem_of(const CsvRow& row) const;
  /// A cell such as "128,256", whose comma is taken to group digits though it could part a list; else empty.
  [[nodiscard]] std::string doubtful_number(const CsvRow& row) const;

 private:
  CsvRow header_;
  const Operation* closest_;  ///< For a row that names no operation.
  std::set<std::size_t> used_;
};

}  // namespace bench
