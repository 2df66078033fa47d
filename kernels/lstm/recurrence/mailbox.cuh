// Passes messages between any blocks of the grid, through global memory that has a slot for every step. The data is its
// own flag: a slot starts as a NaN that no arithmetic produces, and a reader loads it until no element has that value.
// So a step takes one trip through the L2, with no barrier and no fence.
// Mapping: a warp reads only its own part of a slot, and lane l its vectors l, l + 32 and so on. They go straight to
// registers, or, if they are fetched an iteration ahead, by way of shared memory that is the lane's own.
// Limits: all blocks must be resident, as a cooperative launch guarantees.
#pragma once

#include "kernels/lstm/recurrence/pass.cuh"
#include "kernels/lstm/recurrence/ptx.cuh"
#include "kernels/matmul/ptx/async_copy.cuh"

namespace bench::lstm {

inline constexpr int kWarpVectorBytes = 16 * gpu::kWarp;

template <class Message>
__device__ __forceinline__ Message not_written() {
  Message message;
  memset(static_cast<void*>(&message), 0xff, sizeof message);
  return message;
}

/// A message from outside the kernel, with any NaN replaced by the one that arithmetic gives.
template <class Message, class Element>
__device__ __forceinline__ Message safe_to_send(const Element* from) {
  Element elements[sizeof(Message) / sizeof(Element)];
#pragma unroll
  for (Element& element : elements) {
    const float value = *from++;
    element = isnan(value) ? __int_as_float(0x7fffffff) : value;
  }
  Message message;
  memcpy(static_cast<void*>(&message), elements, sizeof message);
  return message;
}

/// One lane's view of one iteration's slot.
template <class Element>
struct Delivery {
  const char* slot;  ///< The lane's first vector.
  int to_next_slot;
  unsigned landing;  ///< Where in shared memory the vectors that are fetched ahead go.
  bool has_landed, fetches_next;

  /// Waits for the lane's vectors from `first` on. Those that are not wanted become zeros.
  template <int kCount>
  __device__ __forceinline__ void take(uint4 (&vectors)[kCount], int first, auto is_wanted) const {
    const int offset = first * kWarpVectorBytes;
    const auto for_wanted = [&](auto action) {
#pragma unroll
      for (int i = 0; i < kCount; ++i) {
        if (is_wanted(first + i)) action(vectors[i], offset + i * kWarpVectorBytes);
      }
    };
    const auto poll = [&](uint4& vector, int at) { vector = gpu::ptx::load_relaxed(slot + at); };
#pragma unroll
    for (uint4& vector : vectors) vector = {};
    if (has_landed) {
      for_wanted([&](uint4& vector, int at) { vector = gpu::ptx::load_shared<uint4>(landing + at); });
    } else {
      for_wanted(poll);
    }
#pragma unroll 1
    for (unsigned tries = 0; is_incomplete(vectors); ++tries) {
      // A writer this late is being held up, for example by a debugging tool. Polling would slow it further.
      if (constexpr unsigned kQuickTries = 8; tries > kQuickTries) gpu::ptx::sleep(1U << min(tries, 20U));
      for_wanted(poll);
    }
    __syncwarp();
    if (fetches_next) for_wanted([&](uint4&, int at) { gpu::ptx::copy_async(landing + at, slot + to_next_slot + at); });
  }

 private:
  template <int kCount>
  __device__ __forceinline__ static bool is_incomplete(const uint4 (&vectors)[kCount]) {
    const auto largest_of = [](unsigned a, unsigned b, unsigned c) {
      return sizeof(Element) == 2 ? __vimax3_u16x2(a, b, c) : __vimax3_u32(a, b, c);
    };
    unsigned chains[2] = {};
#pragma unroll
    for (const uint4& vector : vectors) {
      chains[0] = largest_of(chains[0], vector.x, vector.y);
      chains[1] = largest_of(chains[1], vector.z, vector.w);
    }
    const unsigned largest = largest_of(chains[0], chains[1], 0);
    return sizeof(Element) == 2 ? largest >= 0xffff0000U || (largest & 0xffffU) == 0xffffU : largest == ~0U;
  }
};

}  // namespace bench::lstm
