// Convolution on Hopper with the main loop of shifted rows. The outputs that fall on padding are computed and dropped.
// Mapping: persistent blocks take tiles. Where there are too few tiles, the blocks of a cluster (blockIdx.y) each take
// a part of one tile's channels, and add up their sums in each other's shared memory.
// Limits: sm_90a; fp16 and bf16; NHWC; one group; stride and dilation 1; padding smaller than the filter; images narrow
// enough that two stretches fit in shared memory.
#include <bit>

#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/conv/cuda_convolution.cuh"
#include "kernels/conv/cuda_shifted_loop.cuh"
#include "kernels/matmul/hopper/strip_reduction.cuh"
#include "kernels/matmul/sizes.hpp"
#include "kernels/matmul/tiled/fragment_layout.cuh"
#include "kernels/matmul/tiled/store_rows.cuh"

namespace bench::conv {
namespace {

using namespace gpu;

/// Stores a warp's strip of 16 positions, but for those that are padding.
template <int kAcross, class Element>
__device__ __forceinline__ void store_strip(const PaddedRun& run, const StoreRows<Element>& y, const float4* sums,
                                            int position, int first_filter) {
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const int row = run.output_at(position + position_in_strip(half).y);
    if (row < 0) continue;
#pragma unroll
    for (int i = half; i < kAcross; i += 2) {
      if (const int filter = first_filter + position_in_strip(i).x; filter < y.columns)
        y.store_whole(row, filter, sums[i]);
    }
  }
}

template <class Tile, class Element>
__device__ __forceinline__ void store_tile(const PaddedRun& run, const StoreRows<Element>& y,
                                           float4 (&sums)[Tile::kAccumulators], int position, int filter) {
  fragments_to_accumulators(sums);
#pragma unroll
  for (int strip = 0; strip < Tile::kDown; ++strip)
    store_strip<Tile::kAcross>(run, y, sums + strip * Tile::kAcross, position + Tile::strip_row(strip), filter);
}

/// Calls `work` with the first position and the first filter of each of this block's tiles.
template <class Tile>
__device__ __forceinline__ void for_each_tile(const PaddedRun& run, auto work) {
  for (int tile = blockIdx.x; tile < run.tiles; tile += gridDim.x) {
    const auto [down, across] = run.by_tiles_across.split(tile);
    work(down * Tile::kRows, across * Tile::kColumns);
  }
}

template <class Tile>
using ReductionOf = StripReduction<Tile::kWarps, Tile::kAccumulators>;

template <class Element, class Loop, bool kIsSplit>
__global__ __launch_bounds__((Loop::Tile::kWarps + 2) * kWarp,
                             1) void convolve_shifted_rows(const __grid_constant__ PaddedRun run,
                                                           const __grid_constant__ CUtensorMap x,
                                                           const __grid_constant__ CUtensorMap filters,
                                                           StoreRows<Element> y) {
  using Tile = typename Loop::Tile;
  const int warp = warp_in_block();
  Loop loop(run, kIsSplit ? blockIdx.y : 0, kIsSplit ? gridDim.y : 1);
  const ReductionOf<Tile> reduction(loop.spare_barrier(), loop.end());
  if (warp >= Tile::kWarps && ptx::is_elected()) ptx::prefetch_map(warp == Tile::kWarps ? x : filters);
  if (threadIdx.x == 0) loop.initialize();
  if (kIsSplit && threadIdx.x == kWarp) reduction.initialize();
  __syncthreads();
  if (kIsSplit) ptx::arrive_in_cluster();
  wait_for_earlier_kernels();
  admit_next_kernel();

  if (warp < Tile::kWarps) {
    for_each_tile<Tile>(run, [&](int position, int filter) {
      float4 sums[Tile::kAccumulators] = {};
      loop.multiply(sums);
      if (kIsSplit) {
        ptx::wait_in_cluster();
        if (!reduction.gather(warp, sums)) return;
      }
      store_tile<Tile>(run, y, sums, position, filter);
    });
    return;
  }
  if (warp == Tile::kWarps) {
    if (ptx::is_elected())
      for_each_tile<Tile>(run, [&](int position, int /*filter*/) { loop.load_stretches(x, position); });
  } else if (ptx::is_elected()) {
    for_each_tile<Tile>(run, [&](int /*position*/, int filter) { loop.load_taps(filters, filter); });
  }
  __syncwarp();
  if (kIsSplit) ptx::wait_in_cluster();
}

/// The TMA walks over the padded images as it would for a filter that reaches as far as the padding.
Im2colShape walk_of(const Shape& shape) { return {shape.n, shape.h, shape.w, shape.c, {1, 1}, shape.pad, shape.pad}; }

/// If `kIsSplit`, the channels are split by the largest power of two that gives no multiprocessor two blocks.
template <WgmmaTile kTile, bool kIsSplit = false, class Element>
void add_tile(const Setup& setup, const Convolution<Element>& convolution, std::vector<Candidate>& candidates) {
  using Loop = ShiftedRows<Element, kTile>;
  const Shape& shape = convolution.shape;
  const Index width = shape.w + shape.pad.width;
  const Index height = shape.h + shape.pad.height;
  const Index positions = shape.n * height * width;
  const Index across = ceil_div<Index>(shape.k, kTile.columns);
  const Index tiles = ceil_div<Index>(positions, kTile.rows) * across;
  const Index most =
      std::min<Index>({multiprocessors() / tiles, ceil_div<Index>(shape.c, kTmaTile), Loop::Tile::kWarps});
  const int splits = kIsSplit ? narrow(std::bit_floor(static_cast<unsigned>(most))) : 1;
  if (kIsSplit && splits < 2) return;
  const Index loads = ceil_div<Index>(kTile.rows + (shape.r - 1) * width + shape.s - 1, kTmaTile);
  const Index bytes = 2 * kSwizzleBytes + 2 * loads * kTmaTileBytes + kTile.stages * Loop::kTapBytes +
                      (kIsSplit ? ReductionOf<typename Loop::Tile>::inbox_bytes(splits) : 0);
  if (bytes > device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) ||
      (is_mostly_padding({positions, shape.k}, kTile.rows, kTile.columns) && !candidates.empty()))
    return;
  const auto build = [=]() -> std::function<void()> {
    const PaddedRun run{Divisor(width),    Divisor(height), Divisor(across), narrow(width),   xy(shape.pad),
                        narrow(shape.n),   narrow(shape.c), narrow(shape.r), narrow(shape.s), narrow(shape.p()),
                        narrow(shape.q()), narrow(tiles),   narrow(loads)};
    const auto kernel = convolve_shifted_rows<Element, Loop, kIsSplit>;
    allow_shared_bytes(kernel, bytes);
    const Grid grid{dim3(std::min<Index>(tiles, multiprocessors()), splits), kTile.warpgroups * kWarpgroup + 2 * kWarp,
                    stream_of(setup), static_cast<std::size_t>(bytes),
                    kIsSplit ? in_clusters(dim3(1, splits)) : cudaLaunchAttribute{}};
    const CUtensorMap x = map_im2col(convolution.x, walk_of(shape), kTmaTile);
    const CUtensorMap filters = map_matrix(convolution.filter, sizeof(Element), shape.k, shape.depth(), kTile.columns);
    return [=] { launch_early(kernel, grid, run, x, filters, {convolution.y, shape.k, shape.k}); };
  };
  candidates.push_back(
      {"shifted rows " + by(kTile.rows, kTile.columns) + (kIsSplit ? " split " + std::to_string(splits) : ""), build});
}

}  // namespace

template <class Element>
std::vector<Candidate> shifted_rows(const Setup& setup, const Convolution<Element>& convolution) {
  const Shape& shape = convolution.shape;
  std::vector<Candidate> candidates;
  if (!is_hopper() || shape.r * shape.s == 1 || shape.stride != Extent{1, 1} || shape.dilation != Extent{1, 1} ||
      shape.pad.height >= shape.r || shape.pad.width >= shape.s || !walk_of(shape).can_be_mapped() ||
      shape.k % 4 != 0 ||
      shape.n * (shape.h + shape.pad.height) * (shape.w + shape.pad.width) > std::numeric_limits<int>::max() / 2)
    return candidates;
  add_tile<WgmmaTile{128, 64, 2, 12}>(setup, convolution, candidates);
  add_tile<WgmmaTile{256, 64, 2, 9}>(setup, convolution, candidates);
  add_tile<WgmmaTile{256, 96, 2, 8}>(setup, convolution, candidates);
  add_tile<WgmmaTile{128, 128, 2, 7}>(setup, convolution, candidates);
  add_tile<WgmmaTile{256, 128, 2, 6}>(setup, convolution, candidates);
  add_tile<WgmmaTile{128, 64, 2, 12}, true>(setup, convolution, candidates);
  add_tile<WgmmaTile{256, 64, 2, 9}, true>(setup, convolution, candidates);
  add_tile<WgmmaTile{128, 128, 2, 7}, true>(setup, convolution, candidates);
  return candidates;
}

template std::vector<Candidate> shifted_rows(const Setup&, const Convolution<__half>&);
template std::vector<Candidate> shifted_rows(const Setup&, const Convolution<__nv_bfloat16>&);

}  // namespace bench::conv
