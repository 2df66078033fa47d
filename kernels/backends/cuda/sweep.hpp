#pragma once

#include "kernels/backends/cuda/runtime.hpp"

namespace bench::gpu {

/// Queues a read of the bytes that writes nothing.
void sweep_memory(const void* from, Index bytes, cudaStream_t stream);

}  // namespace bench::gpu
