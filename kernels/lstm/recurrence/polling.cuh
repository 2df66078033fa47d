// Messages that are their own flag. Their place in global memory starts as a NaN that no arithmetic produces, and a
// reader loads it until no element has that value. That takes one trip through the L2, with no barrier and no fence.
// Mapping: lane l reads the vectors l, l + 32 and so on of its warp's part, straight into registers.
// Limits: all blocks must be resident, as a cooperative launch guarantees.
#pragma once

#include "kernels/lstm/recurrence/pass.cuh"
#include "kernels/lstm/recurrence/ptx.cuh"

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
  Element elements[kElementsIn<Message, Element>];
#pragma unroll
  for (Element& element : elements) {
    const float value = *from++;
    element = isnan(value) ? __int_as_float(0x7fffffff) : value;
  }
  Message message;
  memcpy(static_cast<void*>(&message), elements, sizeof message);
  return message;
}

template <class Element, int kCount>
__device__ __forceinline__ bool is_incomplete(const uint4 (&vectors)[kCount]) {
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

/// Waits for the lane's vectors, of which `from` is the first. Those that are not wanted become zeros. The warp polls
/// as one, since lanes that have drifted apart make every later shuffle slow.
template <class Element, int kCount>
__device__ __forceinline__ void poll(uint4 (&vectors)[kCount], const char* from, auto is_wanted) {
#pragma unroll
  for (uint4& vector : vectors) vector = {};
#pragma unroll 1
  for (unsigned tries = 1;; ++tries) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if (is_wanted(i)) vectors[i] = gpu::ptx::load_relaxed(from + i * kWarpVectorBytes);
    }
    if (__any_sync(gpu::kAllLanes, is_incomplete<Element>(vectors)) == 0) return;
    gpu::ptx::back_off(tries);
  }
}

}  // namespace bench::lstm
