// Kernels that set the stage for a timing.
#pragma once

#include "kernels/backends/cuda/runtime.hpp"

namespace bench::gpu {

/// Queues a read of the bytes that writes nothing.
void sweep_memory(const void* from, Index bytes, cudaStream_t stream);

/// Holds the stream until `*is_open`, in mapped host memory, is not 0. Gives up after some milliseconds, since a
/// profiler or a full queue may keep the host from ever getting that far.
void hold_stream(const volatile int* is_open, cudaStream_t stream);

}  // namespace bench::gpu
