#pragma once

#include "bench/doctor/rules.hpp"
#include "bench/report/output.hpp"

namespace bench::doctor {

/// What is installed, then each finding with its fix.
Output report_of(const Facts& facts, const Diagnoses& findings);

}  // namespace bench::doctor
