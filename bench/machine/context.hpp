#pragma once

#include <array>

#include "bench/records/result.hpp"

namespace bench {

extern const char* const kVersion;
extern const char* const kCommit;
extern const char* const kBuildType;

/// With these, cuBLAS would compute fp32 and fp64 in lower precisions. They are recorded, and off in the workers.
inline constexpr std::array kEmulationSwitches{"CUBLAS_EMULATE_SINGLE_PRECISION", "CUBLAS_EMULATE_DOUBLE_PRECISION"};

/// The context of a run that starts now.
Context make_context(const Selection& selection, const Settings& settings, Machine machine);

}  // namespace bench
