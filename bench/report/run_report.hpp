#pragma once

#include "bench/records/result.hpp"
#include "bench/report/document.hpp"

namespace bench {

/// A line a problem, and the answer in a few sentences. With `details`, every case with all its times.
Document run_report(const Result& result, bool details);

}  // namespace bench
