#pragma once

#include <cudnn.h>

#include "kernels/backends/cuda/runtime.hpp"

namespace bench::cudnn {

/// Throws Unsupported for what the library cannot do, and std::runtime_error for a failure.
void check(cudnnStatus_t status, const char* call);

/// One a process, since creating it takes far longer than most cases.
cudnnHandle_t handle(const Setup& setup);

cudnnDataType_t data_type(ElementType type);

/// A packed tensor for the calls outside the graph API; the sizes are n, c, h and w.
gpu::Owned<cudnnTensorDescriptor_t> nhwc_tensor(ElementType type, Index n, Index c, Index h, Index w);

gpu::Owned<cudnnTensorDescriptor_t> blank_tensor();

inline constexpr float kOne = 1;
inline constexpr float kZero = 0;

}  // namespace bench::cudnn
