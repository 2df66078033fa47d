// The verdicts of `check` and `compare`, for people and for programs.
#pragma once

#include <functional>
#include <string>

#include "bench/analysis/verdicts.hpp"
#include "bench/report/document.hpp"

namespace bench {

struct VerdictReport {
  const Comparison* comparison = nullptr;
  std::string old_name;
  std::string new_name;
  /// The command that measures one case again; empty where bench cannot.
  std::function<std::string(const std::string& name)> reproduce;
  bool inconclusive_fails = false;

  /// The conclusion, then what is not the same, worst first. `every_case` adds a table of all the ratios.
  [[nodiscard]] Document document(bool every_case) const;
  [[nodiscard]] std::string json() const;
  [[nodiscard]] std::string csv() const;
  [[nodiscard]] std::string junit() const;
};

}  // namespace bench
