// Calls into the driver and the libraries. Any of them may abort or hang, so each runs in a child process.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace bench::doctor {

inline constexpr std::string_view kProbeArgument = "--internal-probe";

/// Starts each line of facts that a probe prints, among whatever the libraries print.
inline constexpr std::string_view kFactsMark = "bench-facts ";

/// The child's side: "cuda", "nvml", or "cuBLAS" or "cuDNN" with the soname and the module that loads it. It prints
/// what it knows after each step, so that a crash costs only the rest.
void run_probe(std::span<const std::string> arguments);

}  // namespace bench::doctor
