// The tiled product under GEMM, convolution and the LSTM. It joins two operands (operands.cuh), a main loop that
// multiplies them, and an epilogue that takes the result.
// Mapping: a block computes one tile of c (blockIdx.x), over one split of the depth (blockIdx.y), for one group
// (blockIdx.z). An accumulator is a float4 that holds four neighbouring columns of one row. The main loop decides which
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
};

template <class Loop, bool kAligned, class A, class B, class Epilogue>
__device__ __forceinline__ void compute_tile(const Tiling& tiling, const A& a, const B& b, const Epilogue& epilogue) {
  constexpr int kBand = 8;
  const int2 tile = tile_in_bands(blockIdx.x, tiling.tiles_down, tiling.tiles_across, kBand);
  const int2 corner{tile.x * Loop::kColumns, tile.y * Loop::kRows};
  const int begin = blockIdx.y * tiling.split_depth;
  float4 sums[Loop::kAccumulators] = {};
  Loop::template accumulate<kAligned>(a, b, corner, begin, begin + min(tiling.split_depth, tiling.depth - begin), sums);

  const auto finish = [&](int accumulator, float4 sum) {
    const int2 at = Loop::position(accumulator);
    if (corner.y + at.y < tiling.rows && corner.x + at.x < tiling.columns)
      epilogue(corner.y + at.y, corner.x + at.x, sum);
  };
  if (gridDim.y > 1) {
    const SplitKReduction<Loop::kThreads, Loop::kAccumulators> reduction(tiling.workspace, sums);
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
