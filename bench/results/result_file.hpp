// The result file: Google Benchmark's JSON with additions. docs/result-file.md describes it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "bench/results/result.hpp"

namespace bench {

std::string to_json_text(const Result& result);

/// Throws InputError with the cause.
Result parse_result(std::string_view text);

/// Throws InputError with the file's name and the cause.
Result read_result(const std::filesystem::path& path);

}  // namespace bench
