// Multiplies one span on tensor cores. The weights are the left operand of mma.sync, in tiles of 16 columns, and eight
// batch rows are its right one. In fp32 this is emulation: each operand is split into two tf32 pieces, which have the
// range of fp32 and together its bits, and three products are added.
// Mapping: lane l has the 16 bytes l % 4 of batch row l / 4. Any order along the depth gives the same sum if the
// weights share it, and this one lets one vector serve two instructions. Its sums x and z are the tile's columns
// 2(l / 4) and the next, for batch row 2(l % 4); y and w are the same for the next row.
// Limits: sm_80.
#pragma once

#include "kernels/backends/cuda/math.cuh"
#include "kernels/lstm/recurrence/pass.cuh"
#include "kernels/matmul/ptx/mma.cuh"

namespace bench::lstm {

inline constexpr int kTileColumns = 16;
inline constexpr int kTileRows = 8;

/// The weights as [block of columns, span, tile, half of the span, lane].
struct TensorOrder {
  int tiles, spans;

  __device__ int2 operator()(int vector, int element, int size) const {
    const int lane = vector % gpu::kWarp;
    const int half = vector / gpu::kWarp % 2;
    const int tile = vector / (2 * gpu::kWarp) % tiles;
    const int span = vector / (2 * gpu::kWarp * tiles);
    const int in_word = size / 4;
    const int word = element / in_word;
    return {(span / spans * tiles + tile) * kTileColumns + lane / 4 * 2 + word % 2,
            (span % spans * 4 + lane % 4) * size + (half * 2 + word / 2) * in_word + element % in_word};
  }
};

/// The high and the low tf32 pieces of four floats.
struct Tf32Pieces {
  uint4 high, low;

  /// `rounding` is added to the bits before they are cut. Volatile, or the compiler would keep the pieces of weights
  /// that stay in registers, for which it has no room.
  __device__ __forceinline__ static Tf32Pieces of(uint4 bits, unsigned rounding) {
    const auto split = [&](unsigned whole, unsigned& first, unsigned& rest) {
      asm volatile("and.b32 %0, %1, 0xffffe000;" : "=r"(first) : "r"(whole + rounding));
      rest = __float_as_uint(__uint_as_float(whole) - __uint_as_float(first));
    };
    Tf32Pieces pieces;
    split(bits.x, pieces.high.x, pieces.low.x);
    split(bits.y, pieces.high.y, pieces.low.y);
    split(bits.z, pieces.high.z, pieces.low.z);
    split(bits.w, pieces.high.w, pieces.low.w);
    return pieces;
  }
};

__device__ __forceinline__ uint2 half_of(uint4 words, int half) {
  return half == 0 ? uint2{words.x, words.y} : uint2{words.z, words.w};
}

/// Adds to sums[kTiles,kRowTiles], whose products take turns to hide the latency of mma. Tensor cores truncate as they
/// add, so the span's product starts from zero, and is added outside them.
template <int kTiles, int kRowTiles>
__device__ __forceinline__ void multiply_in_pieces(float4* sums, auto weights, const Tf32Pieces (&right)[kRowTiles]) {
  float4 products[kTiles * kRowTiles] = {};
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    Tf32Pieces left[kTiles];
#pragma unroll
    for (int tile = 0; tile < kTiles; ++tile) left[tile] = Tf32Pieces::of(weights(2 * tile + half), 0);
#pragma unroll
    for (int i = 0; i < 3 * kTiles * kRowTiles; ++i) {
      const int term = i / (kTiles * kRowTiles);
      const int at = i % (kTiles * kRowTiles);
      gpu::ptx::mma<float>(products[at], term == 0 ? left[at / kRowTiles].low : left[at / kRowTiles].high,
                           half_of(term == 1 ? right[at % kRowTiles].low : right[at % kRowTiles].high, half));
    }
  }
#pragma unroll
  for (int i = 0; i < kTiles * kRowTiles; ++i) sums[i] = sums[i] + products[i];
}

/// Adds to sums[kTiles,kRowTiles]. `weights(i)` gives this lane's vectors of the span, in TensorOrder.
template <class Element, int kTiles, int kRowTiles>
__device__ __forceinline__ void multiply_on_tensor_cores(float4* sums, auto weights, const uint4* messages) {
  if constexpr (sizeof(Element) == 2) {
#pragma unroll
    for (int i = 0; i < 2 * kTiles; ++i) {
      const uint4 left = weights(i % kTiles * 2 + i / kTiles);
#pragma unroll
      for (int row = 0; row < kRowTiles; ++row)
        gpu::ptx::mma<Element>(sums[i % kTiles * kRowTiles + row], left, half_of(messages[row], i / kTiles));
    }
  } else {
    // With one operand rounded, the product of the low pieces, which is left out, is as often negative as positive.
    constexpr unsigned kToNearest = 0x1000;
    constexpr int kAtOnce = kRowTiles < 4 ? kTiles : 1;
    Tf32Pieces right[kRowTiles];
#pragma unroll
    for (int row = 0; row < kRowTiles; ++row) right[row] = Tf32Pieces::of(messages[row], kToNearest);
#pragma unroll
    for (int first = 0; first < kTiles; first += kAtOnce)
      multiply_in_pieces<kAtOnce>(sums + first * kRowTiles, [&](int i) { return weights(2 * first + i); }, right);
  }
}

/// Stores one tile's sums in shared memory, as floats [row,kPitch]. `to` is the address of its first.
template <int kPitch>
__device__ __forceinline__ void store_tile(unsigned to, float4 sums) {
  const unsigned lane = threadIdx.x % gpu::kWarp;
  to += (lane % 4 * 2 * kPitch + lane / 4 * 2) * sizeof(float);
  gpu::ptx::store_shared(to, float2{sums.x, sums.z});
  gpu::ptx::store_shared(to + kPitch * sizeof(float), float2{sums.y, sums.w});
}

}  // namespace bench::lstm
