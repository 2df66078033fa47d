#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>

#include "kernels/backends/cuda/runtime.hpp"

namespace bench::cublas {

/// Throws Unsupported for what the library cannot do, and std::runtime_error for a failure.
void check(cublasStatus_t status, const char* call);

// One of each a process, since creating them takes far longer than most cases.
cublasHandle_t handle(const Setup& setup);
cublasLtHandle_t lt_handle();

}  // namespace bench::cublas
