// The PTX instructions that only the recurrence needs.
#pragma once

#include "kernels/backends/cuda/kernel.cuh"

// NOLINTBEGIN(misc-unused-parameters, misc-const-correctness, bugprone-branch-clone)

namespace bench::gpu::ptx {

/// Returns its argument through a shuffle that the compiler cannot see through. The compiler then keeps the value in a
/// register, and does not compute it again inside a loop. All lanes of a warp must call it.
__device__ __forceinline__ int in_register(int value) { return __shfl_sync(kAllLanes, value, threadIdx.x % kWarp); }

/// Call this before each further poll. A writer that is very late is being held up, for example by a debugging tool,
/// and polling would slow it further.
__device__ __forceinline__ void back_off(unsigned tries) {
#if __CUDA_ARCH__ >= 700
  constexpr unsigned kQuickTries = 64;
  if (tries > kQuickTries) __nanosleep(1U << min(tries - kQuickTries + 8, 20U));
#endif
}

/// Counts up, and back to zero after `last`. Whoever sees the count also sees what this thread had seen.
// NOLINTNEXTLINE(readability-non-const-parameter): the instruction writes it.
__device__ __forceinline__ void count_releasing(unsigned* counter, unsigned last) {
  asm volatile("red.release.gpu.global.inc.u32 [%0], %1;" ::"l"(counter), "r"(last) : "memory");
}

/// Waits for the count, after which bulk copies see what those who counted wrote.
__device__ __forceinline__ void await_count(const unsigned* counter, unsigned least) {
  // NOLINTNEXTLINE(bugprone-infinite-loop): the instruction writes the count.
  for (unsigned count = 0, tries = 0; count < least; ++tries) {
    back_off(tries);
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(count) : "l"(counter) : "memory");
  }
  asm volatile("fence.proxy.async.global;" ::: "memory");
}

/// A load of what other blocks may write while this kernel runs.
__device__ __forceinline__ uint4 load_relaxed(const void* from) {
  uint4 words;
  asm volatile("ld.volatile.global.v4.u32 {%0,%1,%2,%3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "l"(from)
               : "memory");
  return words;
}

/// A store that other blocks may read while this kernel runs.
template <class Value>
__device__ __forceinline__ void store_relaxed(void* to, Value value) {
  uint4 words{};
  memcpy(&words, &value, sizeof value);
  if constexpr (sizeof(Value) == 2) {
    asm volatile("st.volatile.global.u16 [%0], %1;" ::"l"(to), "h"(static_cast<std::uint16_t>(words.x)) : "memory");
  } else if constexpr (sizeof(Value) == 4) {
    asm volatile("st.volatile.global.u32 [%0], %1;" ::"l"(to), "r"(words.x) : "memory");
  } else if constexpr (sizeof(Value) == 8) {
    asm volatile("st.volatile.global.v2.u32 [%0], {%1,%2};" ::"l"(to), "r"(words.x), "r"(words.y) : "memory");
  } else {
    asm volatile("st.volatile.global.v4.u32 [%0], {%1,%2,%3,%4};" ::"l"(to), "r"(words.x), "r"(words.y), "r"(words.z),
                 "r"(words.w)
                 : "memory");
  }
}

}  // namespace bench::gpu::ptx

// NOLINTEND(misc-unused-parameters, misc-const-correctness, bugprone-branch-clone)
