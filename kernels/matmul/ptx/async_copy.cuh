// Asynchronous copies from global to shared memory, of up to 16 bytes a thread (cp.async).
#pragma once

#include "kernels/matmul/ptx/architecture.cuh"
#include "kernels/matmul/ptx/shared_memory.cuh"

// Where a wrapper traps, its parameters go unused.
#pragma nv_diag_suppress 177, 550
// NOLINTBEGIN(misc-unused-parameters, misc-const-correctness, bugprone-branch-clone)

namespace bench::gpu::ptx {

/// Reads from the L2, past the L1, so it sees what other blocks have written. Before sm_80 the copy is synchronous.
__device__ __forceinline__ void copy_async(unsigned to, const void* from) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
#else
  asm volatile(
      "{ .reg .b32 a, b, c, d; ld.volatile.global.v4.b32 {a,b,c,d}, [%1]; st.shared.v4.b32 [%0], {a,b,c,d}; }" ::"r"(
          to),
      "l"(from)
      : "memory");
#endif
}

/// The same for a Value of 4, 8 or 16 bytes, through the L1.
template <class Value>
__device__ __forceinline__ void copy_value_async(unsigned to, const Value* from) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(from), "n"(sizeof(Value)) : "memory");
#else
  *shared_pointer<Value>(to) = *from;
#endif
}

/// Writes zeros, and reads nothing, unless `valid`.
__device__ __forceinline__ void copy_async(void* to, const void* from, bool valid) {
  BENCH_FROM_SM80(asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), "l"(from),
                               "r"(valid ? 16 : 0)));
}

/// Ends a group of copies.
__device__ __forceinline__ void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits for all but the last kStillPending of this thread's groups.
template <int kStillPending>
__device__ __forceinline__ void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(kStillPending) : "memory");
#endif
}

}  // namespace bench::gpu::ptx

// NOLINTEND(misc-unused-parameters, misc-const-correctness, bugprone-branch-clone)
#pragma nv_diag_default 177, 550
