// Lets the last of several blocks finish their common work, without a second launch.
#pragma once

#include "kernels/backends/cuda/kernel.cuh"

namespace bench::gpu {

/// What the blocks that split one piece of the output share.
template <class Sum>
struct SplitWorkspace {
  Sum* partial_sums;
  unsigned* finished;  ///< A counter for each piece.
};

/// For all threads of each of `blocks` blocks. True in the block that calls it last, which may then read from the L2
/// what the others wrote before their calls. `counter` starts as zero, and is zero again afterwards. `thread`
/// counts through the block.
__device__ __forceinline__ bool is_last_to_arrive(unsigned* counter, unsigned blocks, unsigned thread = threadIdx.x) {
  __syncthreads();
  bool last = false;
  if (thread == 0) {
    __threadfence();
    last = atomicInc(counter, blocks - 1) == blocks - 1;
    __threadfence();
  }
  return __syncthreads_or(last ? 1 : 0) != 0;
}

}  // namespace bench::gpu
