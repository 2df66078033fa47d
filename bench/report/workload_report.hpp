#pragma once

#include "bench/records/result.hpp"
#include "bench/report/document.hpp"

namespace bench {

/// For each workload that the run was given: its time on each path, and the share that each problem takes.
Document workload_report(const Result& result);

/// What the sum of its problems leaves out.
std::string caveat_of(const Workload& workload);

}  // namespace bench
