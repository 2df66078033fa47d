// Tensor cores leave a lane two columns of two rows of each 16×8 piece. A product ends with quads, which are four
// columns of one row. So neighbouring lanes swap halves of two pieces, and four lanes then cover 16 columns of a row.
#pragma once

#include "kernels/backends/cuda/kernel.cuh"

namespace bench::gpu {

/// The row (y) and first column (x) of a quad, within a warp's strip of 16 rows.
__device__ __forceinline__ int2 position_in_strip(int quad) {
  const int lane = threadIdx.x % kWarp;
  return {quad / 2 * 16 + lane % 2 * 8 + lane / 2 % 2 * 4, quad % 2 * 8 + lane / 4};
}

template <int kQuads>
__device__ __forceinline__ void pieces_to_quads(float4 (&sums)[kQuads]) {
  const bool is_odd = threadIdx.x % 2 == 1;
  const auto quad = [&](float2 first, float2 second) {
    const float x = __shfl_xor_sync(kAllLanes, is_odd ? +first.x : +second.x, 1);
    const float y = __shfl_xor_sync(kAllLanes, is_odd ? +first.y : +second.y, 1);
    return is_odd ? float4{x, y, second.x, second.y} : float4{first.x, first.y, x, y};
  };
#pragma unroll
  for (int i = 0; i < kQuads; i += 2) {
    const float4 first = sums[i];
    const float4 second = sums[i + 1];
    sums[i] = quad({first.x, first.y}, {second.x, second.y});
    sums[i + 1] = quad({first.z, first.w}, {second.z, second.w});
  }
}

}  // namespace bench::gpu
