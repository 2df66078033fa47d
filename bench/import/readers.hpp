// One reader a kind of text. Each throws InputError with the cause.
#pragma once

#include <string_view>

#include "bench/records/result.hpp"

namespace bench {

/// bench's, Google Benchmark's, nvbench's or pytest-benchmark's. The text starts at the opening brace. Nothing if it
/// has neither a context nor benchmarks.
std::optional<Result> read_json_result(std::string_view text);

/// Google Benchmark's, or the one row a case of `--format=csv`. Nothing if the text has neither's header.
std::optional<Result> read_csv_result(std::string_view text);

/// Nothing if the text lacks its header.
std::optional<Result> read_nvbench_csv(std::string_view text);

}  // namespace bench
