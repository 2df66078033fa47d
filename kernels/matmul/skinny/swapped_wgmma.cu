// Hopper's skinny product, computed as cᵀ = bᵀ · aᵀ. A wgmma always has 64 rows but may have as few as 8 columns, so
// with the operands swapped b fills the rows, and little of the instruction is padding.
// Mapping: a block computes all rows of some columns of c (blockIdx.x), over one split of the depth (blockIdx.y). The
// splits of a tile form a cluster. Each consumer warpgroup takes 64 of the columns, and one more warp only loads.
// Limits: sm_90a; fp16 and bf16 with m up to 128; fp8 with a K-major b and m up to 64.
#include <cuda_fp8.h>

#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/matmul/skinny/candidates.hpp"
#include "kernels/matmul/skinny/swapped_pipeline.cuh"

namespace bench::gpu {
namespace {

constexpr int kMostSplits = 8;     // The largest cluster that every card with clusters has.
constexpr int kMostColumns = 256;  // The most rows that a TMA tile can have.
constexpr int kMostThreads = kMostColumns / kTmaTile * kWarpgroup + kWarp;

template <class Element, class Output, int kRows, bool kBIsKMajor>
__global__ __launch_bounds__(kMostThreads) void swapped_wgmma(SkinnyProduct<Element, Output> in,
                                                              SwappedTile<kRows> tile,
                                                              const __grid_constant__ CUtensorMap a,
                                                              const __grid_constant__ CUtensorMap b) {
  constexpr int kFragments = SwappedTile<kRows>::kFragments;
  const int warp = warp_in_block();
  const int consumer_warps = blockDim.x / kWarp - 1;
  // The last tile is moved back to end with b, since the TMA is slow outside a tensor. It stores only its own columns.
  const int own_column = blockIdx.x * tile.columns;
  const int first_column = max(0, min(own_column, (kBIsKMajor ? in.n : in.b_stride) - tile.columns));
  const int first = tile.slices * blockIdx.y / gridDim.y;
  const int last = tile.slices * (blockIdx.y + 1) / gridDim.y;
  const bool is_split = gridDim.y > 1;

  // Set up the barriers.
  SwappedPipeline<Element, kRows, kBIsKMajor> pipeline(tile);
  const ClusterReduction reduction(tile.fragments(), pipeline.spare_barrier(), pipeline.end());
  if (warp == consumer_warps && ptx::is_elected()) {
    ptx::prefetch_map(b);
    ptx::prefetch_map(a);
  }
  if (threadIdx.x == 0) {
    pipeline.initialize(consumer_warps);
    reduction.initialize();
  }
  __syncthreads();
  if (is_split) ptx::arrive_in_cluster();
  wait_for_earlier_kernels();

  // Load, or multiply.
  if (warp == consumer_warps) {
    if (ptx::is_elected()) pipeline.produce(a, b, in.m, first_column, first, last);
    __syncwarp();
    if (is_split) ptx::wait_in_cluster();
    return;
  }
  float4 sums[kFragments] = {};
  if constexpr (sizeof(Element) == 1) {
    pipeline.consume_promoting(warp / 4, last - first, sums);
#pragma unroll
    for (float4& sum : sums) sum = sum * in.scale;
  } else {
    pipeline.consume(warp / 4, last - first, sums);
  }
  admit_next_kernel();

  // Add up the splits, and store the transpose. A lane has two rows of c, in two columns that lie eight apart.
  const int end_column = min(first_column + tile.columns, in.n);
  const auto store = [&](unsigned fragment, float4 sum) {
    const int row = fragment % kFragments * 8 + threadIdx.x % 4 * 2;
    const int column = first_column + fragment / kFragments * 16 + threadIdx.x % kWarp / 4;
    Output* const to = in.c + Index{row} * in.n + column;
    const auto store_one = [&](int down, int right, float value) {
      if (row + down < in.m && column + right >= own_column && column + right < end_column)
        to[down * in.n + right] = value;
    };
    store_one(0, 0, sum.x);
    store_one(1, 0, sum.y);
    store_one(0, 8, sum.z);
    store_one(1, 8, sum.w);
  };
  if (is_split) {
    ptx::wait_in_cluster();
    if (warp * kFragments < tile.fragments()) reduction.send(warp * kFragments, sums);
    reduction.receive(warp, consumer_warps, store);
  } else {
#pragma unroll
    for (int i = 0; i < kFragments; ++i) store(warp * kFragments + i, sums[i]);
  }
}

template <int kRows, class Element, class Output>
std::function<void()> build(const Setup& setup, const SkinnyProduct<Element, Output>& product, SwappedTile<kRows> tile,
                            int splits) {
  constexpr bool kIsAlwaysKMajor = sizeof(Element) == 1;
  const auto kernel = product.b_is_k_major ? swapped_wgmma<Element, Output, kRows, true>
                                           : swapped_wgmma<Element, Output, kRows, kIsAlwaysKMajor>;
  const Grid grid{dim3(blocks_for(product.n, tile.columns), splits),
                  blocks_for(tile.columns, kTmaTile) * kWarpgroup + kWarp, stream_of(setup),
                  static_cast<std::size_t>(tile.fixed_bytes(splits) + tile.stages * tile.stage_bytes()),
                  splits > 1 ? in_clusters(dim3(1, splits)) : cudaLaunchAttribute{}};
  allow_shared_bytes(kernel, grid.shared_bytes);
  const CUtensorMap a = map_matrix(product.a, sizeof(Element), product.m, product.a_stride, product.m);
  const CUtensorMap b = product.b_is_k_major
                            ? map_matrix(product.b, sizeof(Element), product.n, product.b_stride, tile.columns)
                            : map_matrix(product.b, sizeof(Element), product.k, product.b_stride, kTmaTile);
  return [=] { launch_early(kernel, grid, product, tile, a, b); };
}

/// For each split of the depth, the widths of tile that give about one block for every multiprocessor, for every second
/// one, or two for each. Wider tiles read a less often in all, and narrower ones read b on more multiprocessors.
template <int kRows, class Element, class Output>
std::vector<Candidate> with_rows(const Setup& setup, const SkinnyProduct<Element, Output>& product) {
  const int slices = ceil_div(product.k, SwappedTile<kRows>::kSteps * kTmaDepth<Element>);
  const int whole_bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  const int half_bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / 2 -
                         device_attribute(cudaDevAttrReservedSharedMemoryPerBlock);
  std::vector<Candidate> candidates;
  const auto add = [&](int columns, int splits, int shared_bytes) {
    SwappedTile<kRows> tile{columns, 0, slices};
    const int needed = ceil_div(slices, splits);
    tile.stages =
        std::min({(shared_bytes - tile.fixed_bytes(splits)) / tile.stage_bytes(), needed, kMostSwappedStages});
    const std::string name = "swapped wgmma " + std::to_string(kRows) + "x" + std::to_string(columns) +
                             (splits > 1 ? " split " + std::to_string(splits) : "") + " stages " +
                             std::to_string(tile.stages);
    // A stage is released only once the next is being multiplied, so a single one cannot be reused.
    if (tile.stages >= std::min(needed, 2) && std::ranges::count(candidates, name, &Candidate::name) == 0)
      candidates.push_back({name, [=] { return build(setup, product, tile, splits); }});
  };
  for (int splits = 1; splits <= std::min(slices, kMostSplits); splits *= 2) {
    for (const int blocks : {multiprocessors(), multiprocessors() / 2, 2 * multiprocessors()}) {
      const int columns =
          round_up(ceil_div(product.n, std::max(blocks / splits, 1)), product.b_is_k_major ? 8 : kTmaTile);
      if (columns > kMostColumns && splits > 1) continue;
      add(std::min(columns, kMostColumns), splits, half_bytes);
      if (blocks <= multiprocessors()) add(std::min(columns, kMostColumns), splits, whole_bytes);
    }
  }
  return candidates;
}

}  // namespace

template <class Element, class Output>
std::vector<Candidate> swapped_wgmma_products(const Setup& setup, const SkinnyProduct<Element, Output>& product) {
  if (!is_hopper()) return {};
  if (product.m <= 8) return with_rows<8>(setup, product);
  if (product.m <= 16) return with_rows<16>(setup, product);
  if (product.m <= 32) return with_rows<32>(setup, product);
  if (product.m <= 64) return with_rows<64>(setup, product);
  if constexpr (sizeof(Element) == 2) {
    if (product.m <= 128) return with_rows<128>(setup, product);
  }
  return {};
}

template std::vector<Candidate> swapped_wgmma_products(const Setup&,
                                                       const SkinnyProduct<__nv_fp8_e4m3, __nv_bfloat16>&);
template std::vector<Candidate> swapped_wgmma_products(const Setup&, const SkinnyProduct<__half>&);
template std::vector<Candidate> swapped_wgmma_products(const Setup&, const SkinnyProduct<__nv_bfloat16>&);

}  // namespace bench::gpu
