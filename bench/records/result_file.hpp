// The result file: Google Benchmark's JSON with additions. docs/result-file.md describes it.
#pragma once

#include <string>

#include "bench/records/result.hpp"

namespace bench {

std::string to_json_text(const Result& result);

}  // namespace bench
