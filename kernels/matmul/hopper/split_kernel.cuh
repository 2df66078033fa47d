// Hopper's kernel for products with few tiles and much depth. The blocks of a cluster each multiply a part of one
// tile's depth, and add up their sums in each other's shared memory.
// Mapping: a block computes one tile (blockIdx.x) over one split of the depth (blockIdx.y). Each consumer warpgroup
// owns whole rows of the tile, and one more warp only loads.
// Limits: sm_90a; fp16 and bf16; the rows of c are whole 16-byte vectors.
#pragma once

#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/backends/cuda/vector.cuh"
#include "kernels/matmul/hopper/cluster_reduction.cuh"
#include "kernels/matmul/hopper/pipeline.cuh"
#include "kernels/matmul/sizes.hpp"

namespace bench::gpu {

struct SplitSizes {
  int rows, columns, slices;
  unsigned tiles_down;
};

template <class Stages, class Output, class A, class B>
__global__ __launch_bounds__(Stages::kWarps* kWarp + kWarp,
                             1) void split_product(SplitSizes sizes, const __grid_constant__ A a,
                                                   const __grid_constant__ B b, Output* c) {
  static_assert(Stages::kDown == 1);
  const int warp = warp_in_block();
  const int top = blockIdx.x % sizes.tiles_down * Stages::kRows;
  const int left = blockIdx.x / sizes.tiles_down * Stages::kColumns;
  const int first = sizes.slices * blockIdx.y / gridDim.y;
  const int last = sizes.slices * (blockIdx.y + 1) / gridDim.y;

  // Set up, while the kernel before this one ends.
  Stages pipeline(1);
  const ClusterReduction reduction(Stages::kWarps * Stages::kAcross, pipeline.spare_barrier(), pipeline.end());
  if (warp == Stages::kWarps && ptx::is_elected()) {
    ptx::prefetch_map(a.map);
    ptx::prefetch_map(b.map);
    reduction.initialize();
  }
  pipeline.initialize();
  __syncthreads();
  ptx::arrive_in_cluster();
  wait_for_earlier_kernels();
  admit_next_kernel();

  // Load, or multiply.
  if (warp == Stages::kWarps) {
    if (ptx::is_elected()) {
      const TileLoader<A, Stages::kRows> rows(a, top);
      const TileLoader<B, Stages::kColumns> columns(b, left);
#pragma unroll 1
      for (int slice = first; slice < last; ++slice) pipeline.fill(rows, columns, slice * kTmaTile);
    }
    __syncwarp();
    ptx::wait_in_cluster();
    return;
  }
  float4 sums[Stages::kAcross] = {};
  pipeline.template multiply<A, B>(last - first, sums, [] {});

  // Add up the splits, and store this block's share.
  ptx::wait_in_cluster();
  reduction.send(warp * Stages::kAcross, sums);
  reduction.receive(warp, Stages::kWarps, [&](unsigned fragment, float4 sum) {
    const int row = top + fragment / Stages::kAcross * 16 + threadIdx.x % kWarp / 4;
    const int column = left + fragment % Stages::kAcross * 8 + threadIdx.x % 4 * 2;
    if (column >= sizes.columns) return;
    Output* const to = c + Index{row} * sizes.columns + column;
    if (row < sizes.rows) store_pair(to, sum.x, sum.y);
    if (row + 8 < sizes.rows) store_pair(to + Index{8} * sizes.columns, sum.z, sum.w);
  });
}

/// The most splits that give no multiprocessor two blocks, and a few smaller numbers.
template <WgmmaTile kTile, class A, class B, class Output>
void add_splits(const Setup& setup, const std::string& label, ProductSizes sizes, const A& a, const B& b, Output* c,
                std::vector<Candidate>& candidates) {
  using Stages = Pipeline<kTile>;
  constexpr Index kMostSplits = 8;
  const SplitSizes split{narrow(sizes.rows), narrow(sizes.columns), ceil_div(narrow(sizes.depth), kTmaTile),
                         blocks_for(sizes.rows, kTile.rows)};
  const Index tiles = Index{split.tiles_down} * blocks_for(sizes.columns, kTile.columns);
  const int most = narrow(std::min<Index>({multiprocessors() / tiles, split.slices / 2, kMostSplits}));
  if (is_mostly_padding(sizes, kTile.rows, kTile.columns)) return;
  for (int splits = most; splits > std::max(1, most / 3); splits -= std::max(1, splits / 4)) {
    const auto build = [=]() -> std::function<void()> {
      const auto kernel = split_product<Stages, Output, A, B>;
      const Grid grid{dim3(tiles, splits), (Stages::kWarps + 1) * kWarp, stream_of(setup),
                      static_cast<std::size_t>(Stages::kSharedBytes +
                                               ClusterReduction::inbox_bytes(Stages::kWarps * Stages::kAcross, splits)),
                      in_clusters(dim3(1, splits))};
      allow_shared_bytes(kernel, grid.shared_bytes);
      return [=, left = in_shares_of(a, kTile.rows), right = in_shares_of(b, kTile.columns)] {
        launch_early(kernel, grid, split, left, right, c);
      };
    };
    candidates.push_back(
        {label + "cluster split " + std::to_string(splits) + " of " + by(kTile.rows, kTile.columns), build});
  }
}

template <class A, class B, class Output>
std::vector<Candidate> split_candidates(const Setup& setup, const std::string& label, ProductSizes sizes, const A& a,
                                        const B& b, Output* c) {
  std::vector<Candidate> candidates;
  add_splits<WgmmaTile{128, 128, 2, 4}>(setup, label, sizes, a, b, c, candidates);
  add_splits<WgmmaTile{64, 128, 1, 7}>(setup, label, sizes, a, b, c, candidates);
  add_splits<WgmmaTile{64, 192, 1, 5}>(setup, label, sizes, a, b, c, candidates);
  return candidates;
}

}  // namespace bench::gpu
