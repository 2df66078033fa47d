// Loads and stores of 16 bytes, which is the widest access that a thread can make.
#pragma once

#include <cstdint>

#include "kernels/backends/cuda/kernel.cuh"

namespace bench::gpu {

template <class Element>
struct alignas(16) Vector {
  static constexpr int kSize = 16 / sizeof(Element);
  Element at[kSize];
};

// Vectors are copied as uint4, because the compiler would copy a struct of halves one element at a time.
template <class Element>
__device__ __forceinline__ Vector<Element> vector_of(uint4 bits) {
  Vector<Element> vector;
  memcpy(&vector, &bits, sizeof bits);
  return vector;
}

template <class Element>
__device__ __forceinline__ Vector<Element> load_vector(const Element* from) {
  return vector_of<Element>(*reinterpret_cast<const uint4*>(from));
}

template <class Element>
__device__ __forceinline__ uint4 bits_of(const Vector<Element>& vector) {
  uint4 bits;
  memcpy(&bits, &vector, sizeof bits);
  return bits;
}

template <class Element>
__device__ __forceinline__ void store_vector(Element* to, const Vector<Element>& vector) {
  *reinterpret_cast<uint4*>(to) = bits_of(vector);
}

/// Rounds two fp32 values to Element, and packs them for one store.
template <class Element>
__device__ __forceinline__ auto pair_of(float first, float second) {
  if constexpr (std::is_same_v<Element, float>) {
    return float2{first, second};
  } else {
    unsigned bits;
    if constexpr (std::is_same_v<Element, __half>) {
      const __half2_raw pair = __floats2half2_rn(first, second);
      memcpy(&bits, &pair, sizeof bits);
    } else {
      const __nv_bfloat162_raw pair = __floats2bfloat162_rn(first, second);
      memcpy(&bits, &pair, sizeof bits);
    }
    return bits;
  }
}

template <class Element>
__device__ __forceinline__ void store_pair(Element* to, float first, float second) {
  using Pair = decltype(pair_of<Element>(first, second));
  *reinterpret_cast<Pair*>(to) = pair_of<Element>(first, second);
}

/// The bits of four elements, for one access.
template <class Element>
using Four = std::conditional_t<std::is_same_v<Element, float>, float4, uint2>;

template <class Element>
__device__ __forceinline__ Four<Element> four_of(float4 values) {
  if constexpr (std::is_same_v<Element, float>) {
    return values;
  } else {
    return {pair_of<Element>(values.x, values.y), pair_of<Element>(values.z, values.w)};
  }
}

template <class Element>
__device__ __forceinline__ float4 widened(Four<Element> bits) {
  Element values[4];
  memcpy(static_cast<void*>(values), &bits, sizeof bits);
  return {values[0], values[1], values[2], values[3]};
}

template <class Element>
__device__ __forceinline__ void store_four(Element* to, float4 values) {
  *reinterpret_cast<Four<Element>*>(to) = four_of<Element>(values);
}

template <class Element>
__host__ __device__ bool rows_are_aligned(const Element* data, Index length) {
  return reinterpret_cast<std::uintptr_t>(data) % 16 == 0 && length % Vector<Element>::kSize == 0;
}

/// The vector at `first` in a row of `length` elements of any alignment, with zeros past its end.
template <class Element>
__device__ __forceinline__ Vector<Element> load_in_row(const Element* row, int first, int length) {
  Vector<Element> vector{};
#pragma unroll
  for (int i = 0; i < Vector<Element>::kSize; ++i) {
    if (first + i < length) vector.at[i] = row[first + i];
  }
  return vector;
}

}  // namespace bench::gpu
