// The kernels of the own attention, each as a list of candidates for the tuner. They take fp16 and bf16, and a dim of
// whole 16-byte vectors up to kMostDim.
#pragma once

#include <cmath>

#include "kernels/attention/problem.hpp"
#include "kernels/backends/cuda/candidates.hpp"
#include "kernels/backends/cuda/math.cuh"

namespace bench::attention {

inline constexpr int kMostDim = 128;

template <class Element>
struct Operands {
  const Element* q;
  const Element* k;
  const Element* v;
  Element* o;
};

/// Which keys a query sees, and how its scores become exponents.
struct Scoring {
  explicit Scoring(const Shape& shape)
      : keys(gpu::narrow(shape.keys)),
        seen_by_first(gpu::narrow(shape.is_causal ? shape.keys - shape.queries + 1 : shape.keys)),
        scale(gpu::kLog2E / std::sqrt(static_cast<float>(shape.dim))) {}

  [[nodiscard]] __device__ int keys_seen(int query) const { return min(keys, seen_by_first + query); }

  int keys, seen_by_first;
  float scale;  ///< To a power of two.
};

/// A running maximum starts here. Unlike -infinity, it leaves no NaN where every key so far is masked.
inline constexpr float kNoScore = -1e30F;

/// The largest among the four lanes that share a row of a fragment.
__device__ __forceinline__ float largest_in_row(float value) {
  value = fmaxf(value, __shfl_xor_sync(gpu::kAllLanes, value, 1));
  return fmaxf(value, __shfl_xor_sync(gpu::kAllLanes, value, 2));
}

__device__ __forceinline__ float sum_in_row(float value) {
  value += __shfl_xor_sync(gpu::kAllLanes, value, 1);
  return value + __shfl_xor_sync(gpu::kAllLanes, value, 2);
}

/// For many queries. Empty on cards other than Hopper.
template <class Element>
std::vector<Candidate> prefill_kernels(const Setup& setup, const Shape& shape, const Operands<Element>& operands);

/// Empty where a key head has many queries, or the card lacks sm_80's tensor cores.
template <class Element>
std::vector<Candidate> decode_kernels(const Setup& setup, const Shape& shape, const Operands<Element>& operands);

}  // namespace bench::attention
