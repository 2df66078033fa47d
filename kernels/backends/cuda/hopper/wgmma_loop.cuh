// Hopper's main loop for the tiled product, which gives it split depth and any ending. All warps multiply, and one
// thread among them keeps the ring full.
#pragma once

#include "kernels/backends/cuda/hopper/ring.cuh"
#include "kernels/backends/cuda/tiled/tensor_sums.cuh"

namespace bench::gpu {

template <WgmmaTile kTile>
struct WgmmaLoop {
  using Stages = Ring<kTile>;
  static constexpr int kRows = kTile.rows;
  static constexpr int kColumns = kTile.columns;
  static constexpr int kDepth = kBox;
  static constexpr int kThreads = kTile.warpgroups * kWarpgroup;
  static constexpr int kBlocksPerMultiprocessor = 1;
  static constexpr int kQuads = Stages::kQuads;
  static constexpr int kOldestCapability = 90;
  static constexpr int kSharedBytes = Stages::kSharedBytes;

  /// The row (y) and first column (x) of one of this thread's quads, within the tile.
  __device__ static int2 position(int quad) {
    const int2 within = position_in_strip(quad % Stages::kAcross);
    return {within.x, Stages::strip_row(quad / Stages::kAcross) + within.y};
  }

  template <bool kAligned, class A, class B>
  __device__ __forceinline__ static void accumulate(const A& a, const B& b, int2 corner, int begin, int end,
                                                    float4 (&sums)[kQuads]) {
    Stages reading(1);
    Stages filling(1);
    reading.initialize();
    __syncthreads();

    const TileSide<A, kRows> left(a, corner.y);
    const TileSide<B, kColumns> right(b, corner.x);
    const bool is_first_warp = __shfl_sync(kAllLanes, threadIdx.x / kWarp, 0) == 0;
    int next = begin;
    const auto fill_next = [&] {
      if (is_first_warp && next < end && ptx::is_elected()) filling.fill(left, right, next);
      __syncwarp();
      next += kDepth;
    };
#pragma unroll 1
    for (int stage = 0; stage < kTile.stages; ++stage) fill_next();
    reading.template multiply<A, B>((end - begin + kDepth - 1) / kDepth, sums, fill_next);
    pieces_to_quads(sums);
  }
};

using Wgmma64x64 = WgmmaLoop<WgmmaTile{64, 64, 1, 6}>;
using Wgmma128x128 = WgmmaLoop<WgmmaTile{128, 128, 2, 6}>;

}  // namespace bench::gpu
