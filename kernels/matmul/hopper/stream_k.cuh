// Stream-K, for a last wave of tiles that would leave multiprocessors idle. Those tiles' slices are laid end to end,
// and every cluster takes an equal stretch of them, which touches one tile or two. No block waits for another: a warp
// leaves its partial sums in global memory, and the last to arrive adds them up, in a fixed order.
// Mapping: a warp meets the same warp of the same block in the other clusters, and a thread reads its own accumulators.
#pragma once

#include "kernels/backends/cuda/math.cuh"

namespace bench::gpu {

/// What one cluster multiplies of one tile.
struct TilePart {
  int first_slice, slices;
  int tile = 0;  ///< Within the last wave.
  int part = 0, parts = 1;
  int first_slot = 0;  ///< Of the tile's partial sums.
};

struct StreamK {
  int whole;             ///< The tiles before the last wave.
  int stretch;           ///< A cluster's slices in the last wave; at most a tile's.
  float4* partial_sums;  ///< [slot, block of the cluster, warp, accumulator, lane]
  unsigned* arrivals;    ///< [tile, block of the cluster, warp]

  /// The first or second tile of a cluster's stretch. It has no slices where there is none.
  [[nodiscard]] __device__ __forceinline__ TilePart part(int cluster, int which, int tiles, int slices) const {
    const int tile = cluster * stretch / slices + which;
    const int begin = max(cluster * stretch - tile * slices, 0);
    const int end = whole + tile < tiles ? min((cluster + 1) * stretch - tile * slices, slices) : 0;
    const int first = tile * slices / stretch;
    return {begin,       max(end - begin, 0), tile, cluster - first, ((tile + 1) * slices - 1) / stretch - first + 1,
            first + tile};
  }

  /// For a whole warp, which is number `warp` of its cluster's `warps`. True if `sums` now hold the tile's totals.
  template <int kCount>
  __device__ __forceinline__ bool add_up_if_last(const TilePart& own, int warp, int warps,
                                                 float4 (&sums)[kCount]) const {
    const auto slot = [&](int part) {
      return partial_sums + ((own.first_slot + part) * warps + warp) * kCount * kWarp + threadIdx.x % kWarp;
    };
    unsigned* const counter = arrivals + own.tile * warps + warp;
    const unsigned others = own.parts - 1;
    // Addition commutes, so either of the first two parts can start the total, straight from its registers.
    const bool starts = own.part < 2;
    if (!starts || __all_sync(kAllLanes, *static_cast<volatile unsigned*>(counter) == others) == 0) {
#pragma unroll
      for (int i = 0; i < kCount; ++i) slot(own.part)[i * kWarp] = sums[i];
      __threadfence();
    }
    __syncwarp();
    if (__any_sync(kAllLanes, threadIdx.x % kWarp == 0 && atomicInc(counter, others) == others) == 0) return false;
    __threadfence();
#pragma unroll
    for (float4& sum : sums) sum = starts ? sum : float4{};
#pragma unroll 1
    for (int part = 0; part < own.parts; ++part) {
      if (starts && part == own.part) continue;
#pragma unroll
      for (int i = 0; i < kCount; ++i) sums[i] = sums[i] + __ldcg(slot(part) + i * kWarp);
    }
    return true;
  }
};

}  // namespace bench::gpu
