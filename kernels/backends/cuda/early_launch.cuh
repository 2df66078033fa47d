// Programmatic dependent launch, from compute capability 9.0 on. A kernel may be launched, and set itself up, while the
// one before it in the stream is still running. That hides about a microsecond a launch. cuBLAS and cuDNN do the same.
#pragma once

#include <array>

#include "kernels/backends/cuda/kernel.cuh"

namespace bench::gpu {

/// A kernel that is launched early calls this before it touches global memory.
__device__ __forceinline__ void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Lets the next kernel start before this one's blocks have ended, if that is launched early. Its blocks take whatever
/// room is free, so a long kernel that leaves uneven room should call this late or not at all.
__device__ __forceinline__ void admit_next_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// The same for a kernel of many short blocks, if they are few enough to run at once. In more, it costs more than it
/// hides.
__device__ __forceinline__ void admit_next_kernel_if_small() {
  constexpr unsigned kFewBlocks = 1024;
  if (gridDim.x <= kFewBlocks) admit_next_kernel();
}

template <class... Parameters>
void launch_early(void (*kernel)(Parameters...), Grid grid, std::type_identity_t<Parameters>... arguments) {
  std::array attributes{cudaLaunchAttribute{.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                            .val = {.programmaticStreamSerializationAllowed = 1}},
                        grid.attribute};
  cudaLaunchConfig_t config = grid.config();
  if (kernel_capability() >= 90) {
    config.attrs = attributes.data();
    ++config.numAttrs;
  }
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

}  // namespace bench::gpu
