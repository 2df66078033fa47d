// Hopper's main loop for the tiled product: wgmma over a pipeline that the TMA fills. Unlike the persistent kernel, it
// works with split-K and with any epilogue.
// Mapping: each warpgroup owns whole rows of the tile. All warps multiply, and one thread of the first also refills the
// pipeline.
// Limits: sm_90a; fp16 and bf16.
#pragma once

#include "kernels/matmul/hopper/pipeline.cuh"
#include "kernels/matmul/tiled/fragment_layout.cuh"

namespace bench::gpu {

template <WgmmaTile kTile>
struct WgmmaLoop {
  using Stages = Pipeline<kTile>;
  static constexpr int kRows = kTile.rows;
  static constexpr int kColumns = kTile.columns;
  static constexpr int kDepth = kTmaTile;
  static constexpr int kThreads = kTile.warpgroups * kWarpgroup;
  static constexpr int kBlocksPerMultiprocessor = 1;
  static constexpr int kAccumulators = Stages::kAccumulators;
  static constexpr int kOldestCapability = 90;
  static constexpr int kSharedBytes = Stages::kSharedBytes;

  /// The row (y) and first column (x) of one of this thread's accumulators, within the tile.
  __device__ static int2 position(int accumulator) {
    const int2 within = position_in_strip(accumulator % Stages::kAcross);
    return {within.x, Stages::strip_row(accumulator / Stages::kAcross) + within.y};
  }

  template <bool kAligned, class A, class B>
  __device__ __forceinline__ static void accumulate(const A& a, const B& b, int2 corner, int begin, int end,
                                                    float4 (&sums)[kAccumulators]) {
    Stages consumer(1);
    Stages producer(1);
    consumer.initialize();
    __syncthreads();

    const TileLoader<A, kRows> left(a, corner.y);
    const TileLoader<B, kColumns> right(b, corner.x);
    const bool is_first_warp = warp_in_block() == 0;
    int next = begin;
    const auto fill_next = [&] {
      if (is_first_warp && next < end && ptx::is_elected()) producer.fill(left, right, next);
      __syncwarp();
      next += kDepth;
    };
#pragma unroll 1
    for (int stage = 0; stage < kTile.stages; ++stage) fill_next();
    consumer.template multiply<A, B>((end - begin + kDepth - 1) / kDepth, sums, fill_next);
    fragments_to_accumulators(sums);
  }
};

using Wgmma64x64 = WgmmaLoop<WgmmaTile{64, 64, 1, 6}>;
using Wgmma128x128 = WgmmaLoop<WgmmaTile{128, 128, 2, 6}>;

}  // namespace bench::gpu
