// The tiled product under GEMM and convolution. It joins two operands (operands.cuh), a main loop that
// multiplies them, and an epilogue that takes the result.
// Mapping: a block computes one tile of c (blockIdx.x), over one split of the depth (blockIdx.y), for one group
// (blockIdx.z). If only the last tiles are split, their blocks follow the others in blockIdx.x.
// An accumulator is a float4 that holds four neighbouring columns of one row. The main loop decides which
// accumulators a thread has, and each ends in a call of `epilogue(row, column, sums)`.
// Limits: rows, columns and depth are 32-bit.
//
// A main loop (simt_loop.cuh, mma_loop.cuh, ../hopper/wgmma_loop.cuh) gives:
//   kRows, kColumns   the size of its tile
//   kDepth            the depth of a slice, which is what it loads and multiplies in one iteration
//   accumulate        adds the product over the depths [begin, end) to a thread's kAccumulators accumulators
//   position          where an accumulator lies in the tile
#pragma once

#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/matmul/ptx/architecture.cuh"
#include "kernels/matmul/tile_order.cuh"
#include "kernels/matmul/tiled/split_k.cuh"

namespace bench::gpu {

struct Tiling {
  int rows, columns, depth;
  int tiles_down, tiles_across;
  int split_depth;    ///< The depth that one block multiplies.
  bool is_clustered;  ///< Whether the blocks that split a tile form a cluster.
  SplitKWorkspace workspace;
  unsigned whole_tiles = 0;  ///< If not zero, so many are not split, and the rest `last_splits` times.
  unsigned last_splits = 1;

  [[nodiscard]] __device__ __forceinline__ SplitShare share() const {
    if (whole_tiles == 0) return {static_cast<Index>(blockIdx.z) * gridDim.x + blockIdx.x, blockIdx.y, gridDim.y};
    if (blockIdx.x < whole_tiles) return {0, 0, 1};
    return {(blockIdx.x - whole_tiles) / last_splits, (blockIdx.x - whole_tiles) % last_splits, last_splits};
  }
};

template <class Loop, bool kAligned, class A, class B, class Epilogue>
__device__ __forceinline__ void compute_tile(const Tiling& tiling, const A& a, const B& b, const Epilogue& epilogue) {
  constexpr int kBand = 8;
  const SplitShare share = tiling.share();
  const bool is_of_last = tiling.whole_tiles > 0 && share.splits > 1;
  const int2 tile = tile_in_bands(is_of_last ? tiling.whole_tiles + narrow(share.tile) : blockIdx.x, tiling.tiles_down,
                                  tiling.tiles_across, kBand);
  const int2 corner{tile.x * Loop::kColumns, tile.y * Loop::kRows};
  const int begin = share.split * tiling.split_depth;
  const int end = share.splits == 1 ? tiling.depth : begin + min(tiling.split_depth, tiling.depth - begin);
  float4 sums[Loop::kAccumulators] = {};
  Loop::template accumulate<kAligned>(a, b, corner, begin, end, sums);

  const auto finish = [&](int accumulator, float4 sum) {
    const int2 at = Loop::position(accumulator);
    if (corner.y + at.y < tiling.rows && corner.x + at.x < tiling.columns)
      epilogue(corner.y + at.y, corner.x + at.x, sum);
  };
  if (share.splits > 1) {
    const SplitKReduction<Loop::kThreads, Loop::kAccumulators> reduction(tiling.workspace, share, sums);
    if (tiling.is_clustered) return reduction.add_up_in_cluster(finish);
    if (!reduction.add_up_if_last(tiling.workspace, sums)) return;
  }
#pragma unroll
  for (int accumulator = 0; accumulator < Loop::kAccumulators; ++accumulator) finish(accumulator, sums[accumulator]);
}

template <class Loop, bool kAligned, class A, class B, class Epilogue>
__global__ __launch_bounds__(Loop::kThreads, Loop::kBlocksPerMultiprocessor) void tiled_product(
    Tiling tiling, const BENCH_GRID_CONSTANT A a, const BENCH_GRID_CONSTANT B b, Epilogue epilogue) {
  wait_for_earlier_kernels();
  if constexpr (requires { epilogue.only_if; }) {
    if (epilogue.only_if != nullptr && *epilogue.only_if == 0) return;
    if (epilogue.admits_next) admit_next_kernel();
  }
  // Not `if constexpr`, after which nvcc would warn of the operands' unused members.
  if (kCompiledCapability >= Loop::kOldestCapability) {
    compute_tile<Loop, kAligned>(tiling, a, b, epilogue);
  } else {
    __trap();
  }
}

}  // namespace bench::gpu
