// Convolution on Hopper that loads each input pixel once for all filter taps. The padded images, laid end to end, form
// one long run of pixels, in which a tap's inputs are those of the first tap, moved along by a fixed distance. So a
// block loads its stretch of the run into shared memory, and each tap's wgmma starts a few rows further in.
// Neighbouring image rows share their padding. The outputs that fall on padding are computed and dropped.
// Mapping: persistent blocks take tiles of consecutive positions by filters, and each consumer warpgroup owns whole
// rows of a tile. One producer warp loads stretches of the image, 64 channels at a time, and another loads the filter's
// taps.
// Limits: sm_90a; fp16 and bf16; NHWC; one group; stride and dilation 1; padding smaller than the filter; images narrow
// enough that two stretches fit in shared memory.
#include "kernels/backends/cuda/divisor.cuh"
#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/conv/cuda_convolution.cuh"
#include "kernels/matmul/hopper/pipeline.cuh"
#include "kernels/matmul/sizes.hpp"
#include "kernels/matmul/tiled/fragment_layout.cuh"
#include "kernels/matmul/tiled/store_rows.cuh"

namespace bench::conv {
namespace {

using namespace gpu;

struct PaddedRun {
  Divisor by_width, by_height, by_tiles_across;
  int width;  ///< With the padding on one side.
  int2 pad;
  int n, c, r, s, p, q;
  int tiles;
  int loads;  ///< The TMA tiles of a stretch.

  /// The column (x), row (y) and image (z) of a position.
  [[nodiscard]] __device__ int3 at(int position) const {
    const auto [rows, column] = by_width.split(position);
    const auto [image, row] = by_height.split(rows);
    return {column, row, image};
  }
};

template <class Element, WgmmaTile kTile>
class ShiftedRows {
 public:
  using Tile = Pipeline<kTile>;  // For its sizes.
  static constexpr int kTapBytes = kTile.columns * kTmaRowBytes;

  explicit __device__ ShiftedRows(const PaddedRun& run)
      : run_(run),
        stretches_(aligned_shared_memory(), aligned_shared_memory() + kSwizzleBytes, run.loads * kTmaTileBytes),
        taps_(stretches_, kTapBytes) {}

  __device__ void initialize() const {
    stretches_.initialize(Tile::kWarps);
    taps_.initialize(Tile::kWarps);
  }

  __device__ __forceinline__ void load_stretches(const CUtensorMap& x, int position) {
    for (int channel = 0; channel < run_.c; channel += kTmaTile) {
      ptx::TmaDestination to = stretches_.reserve();
      for (int i = 0; i < run_.loads; ++i, to.address += kTmaTileBytes) {
        const int3 first = run_.at(position + i * kTmaTile);
        ptx::tma_load_im2col(to, x, {first.x - run_.pad.x, first.y - run_.pad.y, first.z}, {0, 0}, channel);
      }
    }
  }

  __device__ __forceinline__ void load_taps(const CUtensorMap& filters, int first_filter) {
    for (int channel = 0; channel < run_.c; channel += kTmaTile) {
      for (int tap = 0; tap < run_.r * run_.s; ++tap)
        ptx::tma_load(taps_.reserve(), filters, first_filter, tap * run_.c + channel);
    }
  }

  /// While one tap's wgmma is in flight, what the tap before has finished with is released.
  __device__ __forceinline__ void multiply(float4 (&sums)[Tile::kAccumulators]) {
    FullStage previous_stretch{};
    FullStage previous_tap{};
    ptx::fence_accumulators(sums);
#pragma unroll 1
    for (int channel = 0; channel < run_.c; channel += kTmaTile) {
      const FullStage stretch = stretches_.take();
      const int halves = run_.c - channel > kTmaTile / 2 ? 2 : 1;
#pragma unroll 1
      for (int tap = 0, s = 0, shift = 0; tap < run_.r * run_.s; ++tap) {
        const FullStage weights = taps_.take();
        issue(stretch.address + Tile::own_rows() + (shift + s) * kTmaRowBytes, weights.address, halves, sums);
        ptx::wgmma_wait<1>();
        if (tap > 0 || channel > 0) previous_tap.release();
        if (tap == 0 && channel > 0) previous_stretch.release();
        previous_tap = weights;
        if (++s < run_.s) continue;
        s = 0;
        shift += run_.width;
      }
      previous_stretch = stretch;
    }
    ptx::wgmma_wait<0>();
    ptx::fence_accumulators(sums);
    previous_tap.release();
    previous_stretch.release();
  }

 private:
  /// The swizzle depends on the address alone, so an operand may start at any row.
  __device__ __forceinline__ static void issue(unsigned left, unsigned right, int halves,
                                               float4 (&sums)[Tile::kAccumulators]) {
    const std::uint64_t a = ptx::describe_operand(left, kTmaTileBytes);
    const std::uint64_t b = ptx::describe_operand(right, kTmaTileBytes);
    const auto steps = [&]<int kCount>() {
      ptx::wgmma_fence();
#pragma unroll
      for (int step = 0; step < kCount; ++step) {
#pragma unroll
        for (int block = 0; block < Tile::kDown; ++block) {
          ptx::wgmma<Element, kTile.columns, true, true>(sums + block * Tile::kAcross,
                                                         a + (block * kNext64Lines + step * kNextStep<true>),
                                                         b + step * kNextStep<true>);
        }
      }
      ptx::wgmma_commit();
    };
    if (halves == 2) {
      steps.template operator()<kWgmmaSteps>();
    } else {
      steps.template operator()<kWgmmaSteps / 2>();
    }
  }

  const PaddedRun& run_;
  StageRing<2> stretches_;
  StageRing<kTile.stages> taps_;
};

/// Stores a warp's strip of 16 positions, but for those that are padding.
template <int kAcross, class Element>
__device__ __forceinline__ void store_strip(const PaddedRun& run, const StoreRows<Element>& y, const float4* sums,
                                            int position, int first_filter) {
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const int3 at = run.at(position + position_in_strip(half).y);
    if (at.x >= run.q || at.y >= run.p || at.z >= run.n) continue;
#pragma unroll
    for (int i = half; i < kAcross; i += 2) {
      if (const int filter = first_filter + position_in_strip(i).x; filter < y.columns)
        y.store_whole((at.z * run.p + at.y) * run.q + at.x, filter, sums[i]);
    }
  }
}

template <class Element, class Loop>
__global__ __launch_bounds__((Loop::Tile::kWarps + 2) * kWarp,
                             1) void convolve_shifted_rows(const __grid_constant__ PaddedRun run,
                                                           const __grid_constant__ CUtensorMap x,
                                                           const __grid_constant__ CUtensorMap filters,
                                                           StoreRows<Element> y) {
  using Tile = typename Loop::Tile;
  const auto for_each_tile = [&](auto work) {
    for (int tile = blockIdx.x; tile < run.tiles; tile += gridDim.x) {
      const auto [down, across] = run.by_tiles_across.split(tile);
      work(down * Tile::kRows, across * Tile::kColumns);
    }
  };
  const int warp = warp_in_block();
  Loop loop(run);
  if (warp >= Tile::kWarps && ptx::is_elected()) ptx::prefetch_map(warp == Tile::kWarps ? x : filters);
  if (threadIdx.x == 0) loop.initialize();
  __syncthreads();
  wait_for_earlier_kernels();
  admit_next_kernel();

  if (warp < Tile::kWarps) {
    for_each_tile([&](int position, int filter) {
      float4 sums[Tile::kAccumulators] = {};
      loop.multiply(sums);
      fragments_to_accumulators(sums);
#pragma unroll
      for (int strip = 0; strip < Tile::kDown; ++strip)
        store_strip<Tile::kAcross>(run, y, sums + strip * Tile::kAcross, position + Tile::strip_row(strip), filter);
    });
  } else if (warp == Tile::kWarps) {
    if (ptx::is_elected()) for_each_tile([&](int position, int /*filter*/) { loop.load_stretches(x, position); });
  } else if (ptx::is_elected()) {
    for_each_tile([&](int /*position*/, int filter) { loop.load_taps(filters, filter); });
  }
}

/// The TMA walks over the padded images as it would for a filter that reaches as far as the padding.
Im2colShape walk_of(const Shape& shape) { return {shape.n, shape.h, shape.w, shape.c, {1, 1}, shape.pad, shape.pad}; }

template <WgmmaTile kTile, class Element>
void add_tile(const Setup& setup, const Convolution<Element>& convolution, std::vector<Candidate>& candidates) {
  const Shape& shape = convolution.shape;
  const Index width = shape.w + shape.pad.width;
  const Index height = shape.h + shape.pad.height;
  const Index positions = shape.n * height * width;
  const Index across = ceil_div<Index>(shape.k, kTile.columns);
  const Index tiles = ceil_div<Index>(positions, kTile.rows) * across;
  const Index loads = ceil_div<Index>(kTile.rows + (shape.r - 1) * width + shape.s - 1, kTmaTile);
  const Index bytes =
      2 * kSwizzleBytes + 2 * loads * kTmaTileBytes + kTile.stages * ShiftedRows<Element, kTile>::kTapBytes;
  if (bytes > device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) ||
      (is_mostly_padding({positions, shape.k}, kTile.rows, kTile.columns) && !candidates.empty()))
    return;
  const auto build = [=]() -> std::function<void()> {
    const PaddedRun run{Divisor(width),    Divisor(height), Divisor(across), narrow(width),   xy(shape.pad),
                        narrow(shape.n),   narrow(shape.c), narrow(shape.r), narrow(shape.s), narrow(shape.p()),
                        narrow(shape.q()), narrow(tiles),   narrow(loads)};
    const auto kernel = convolve_shifted_rows<Element, ShiftedRows<Element, kTile>>;
    allow_shared_bytes(kernel, bytes);
    const Grid grid{std::min<Index>(tiles, multiprocessors()), kTile.warpgroups * kWarpgroup + 2 * kWarp,
                    stream_of(setup), static_cast<std::size_t>(bytes)};
    const CUtensorMap x = map_im2col(convolution.x, walk_of(shape), kTmaTile);
    const CUtensorMap filters = map_matrix(convolution.filter, sizeof(Element), shape.k, shape.depth(), kTile.columns);
    return [=] { launch_early(kernel, grid, run, x, filters, {convolution.y, shape.k, shape.k}); };
  };
  candidates.push_back({"shifted rows " + by(kTile.rows, kTile.columns), build});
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
  return candidates;
}

template std::vector<Candidate> shifted_rows(const Setup&, const Convolution<__half>&);
template std::vector<Candidate> shifted_rows(const Setup&, const Convolution<__nv_bfloat16>&);

}  // namespace bench::conv
