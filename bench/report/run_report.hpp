#pragma once

#include <span>

#include "bench/records/result.hpp"
#include "bench/report/output.hpp"

namespace bench {

/// A line a problem, and the answer in a few sentences. With `details`, every case with all its times.
Document run_report(const Result& result, bool details);

/// For each workload that the run was given: its time on each path, and the share that each problem takes.
Document workload_report(const Result& result);

/// What the sum of its problems leaves out.
std::string caveat_of(const Workload& workload);

/// What `bench verify` found: counts and the largest error for each operation, implementation and precision. A case
/// that passed has one round, with its error and no time.
Output verify_report(std::span<const CaseResult> results);

}  // namespace bench
