#pragma once

#include <sched.h>

#include <string>
#include <vector>

#include "bench/results/result.hpp"

namespace bench {

/// The CPUs that this process was started on, even if OpenMP has since bound its first thread to one of them.
cpu_set_t allowed_cpus();

/// The instruction-set levels that this CPU runs, best last. They name the Eigen modules.
std::vector<std::string> supported_isas();

CpuFacts describe_cpu();

/// All of the last cache level that the threads can reach.
Index last_level_cache_bytes(const CpuFacts& cpu);

}  // namespace bench
