#pragma once

#include <string>

#include "bench/doctor/rules.hpp"
#include "bench/report/document.hpp"

namespace bench::doctor {

struct Report {
  Facts facts;
  Diagnoses findings;

  /// What is installed, then each finding with its fix.
  [[nodiscard]] Document document() const;
  [[nodiscard]] std::string json() const;
  [[nodiscard]] std::string csv() const;
};

}  // namespace bench::doctor
