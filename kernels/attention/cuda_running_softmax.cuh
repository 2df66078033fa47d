// A softmax over scores that come a block of keys at a time. It keeps each row's largest score and its sum of weights
// so far. When the largest grows, whatever was summed with the earlier weights has to shrink by the same factor.
// Mapping: a warp has 16 rows as tensor-core fragments, so a lane has a part of the rows l / 4 (x) and l / 4 + 8 (y).
#pragma once

#include "kernels/attention/cuda_attention.cuh"

namespace bench::attention {

class RunningSoftmax {
 public:
  /// Hides the keys that a query does not see. `first_query` is the warp's.
  template <int kFragments>
  __device__ __forceinline__ static void mask(const Scoring& scoring, int first_query, int first_key,
                                              float4 (&scores)[kFragments]) {
    if (first_key + 8 * kFragments <= scoring.keys_seen(first_query)) return;
    const int query = first_query + threadIdx.x % gpu::kWarp / 4;
    const int key = first_key + threadIdx.x % 4 * 2;
    const int upper = scoring.keys_seen(query) - key;
    const int lower = scoring.keys_seen(query + 8) - key;
#pragma unroll
    for (int i = 0; i < kFragments; ++i) {
      if (8 * i >= upper) scores[i].x = -INFINITY;
      if (8 * i + 1 >= upper) scores[i].y = -INFINITY;
      if (8 * i >= lower) scores[i].z = -INFINITY;
      if (8 * i + 1 >= lower) scores[i].w = -INFINITY;
    }
  }

  /// Turns scores into weights, and returns the factors for the rows' earlier sums.
  template <int kFragments>
  __device__ __forceinline__ float2 weigh(float scale, float4 (&scores)[kFragments]) {
    using gpu::power_of_two;
    float2 largest = largest_;
#pragma unroll
    for (const float4& each : scores)
      largest = {fmaxf(largest.x, fmaxf(each.x, each.y)), fmaxf(largest.y, fmaxf(each.z, each.w))};
    largest = {largest_in_row(largest.x), largest_in_row(largest.y)};
    const float2 factors{power_of_two((largest_.x - largest.x) * scale),
                         power_of_two((largest_.y - largest.y) * scale)};
    const float2 offsets{largest.x * scale, largest.y * scale};
    largest_ = largest;
    sums_ = {sums_.x * factors.x, sums_.y * factors.y};
#pragma unroll
    for (float4& each : scores) {
      each = {power_of_two(each.x * scale - offsets.x), power_of_two(each.y * scale - offsets.x),
              power_of_two(each.z * scale - offsets.y), power_of_two(each.w * scale - offsets.y)};
      sums_ = {sums_.x + (each.x + each.y), sums_.y + (each.z + each.w)};
    }
    return factors;
  }

  /// The factors that make each row's weights add up to 1.
  [[nodiscard]] __device__ float2 normalizers() const {
    return {__frcp_rn(sum_in_row(sums_.x)), __frcp_rn(sum_in_row(sums_.y))};
  }

 private:
  float2 largest_{kNoScore, kNoScore};
  float2 sums_{};  ///< Of this lane's keys alone.
};

template <int kFragments>
__device__ __forceinline__ void scale_rows(float4 (&fragments)[kFragments], float2 factors) {
#pragma unroll
  for (float4& each : fragments)
    each = {each.x * factors.x, each.y * factors.x, each.z * factors.y, each.w * factors.y};
}

}  // namespace bench::attention
