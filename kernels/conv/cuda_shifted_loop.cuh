// A main loop for convolution on Hopper that loads each input pixel once for all filter taps. The padded images, laid
// end to end, form one long run of pixels, in which a tap's inputs are those of the first tap, moved along by a fixed
// distance. So a block loads its stretch of the run into shared memory, and each tap's wgmma starts a few rows further
// in. Neighbouring image rows share their padding.
// Mapping: a tile is consecutive positions by filters, and each consumer warpgroup owns whole rows of it. One producer
// thread loads stretches of the image, 64 channels at a time, and another loads the filter's taps.
// Limits: sm_90a; fp16 and bf16.
#pragma once

#include "kernels/backends/cuda/divisor.cuh"
#include "kernels/matmul/hopper/pipeline.cuh"

namespace bench::gpu {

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

  /// A position's row of y, or -1 where it is padding.
  [[nodiscard]] __device__ int output_at(int position) const {
    const int3 place = at(position);
    return place.x < q && place.y < p && place.z < n ? (place.z * p + place.y) * q + place.x : -1;
  }
};

template <class Element, WgmmaTile kTile>
class ShiftedRows {
 public:
  using Tile = Pipeline<kTile>;  // For its sizes.
  static constexpr int kTapBytes = kTile.columns * kTmaRowBytes;

  /// Takes part `part` of the channels' `parts`.
  __device__ ShiftedRows(const PaddedRun& run, unsigned part, unsigned parts)
      : run_(run),
        first_(ceil_div(run.c, kTmaTile) * part / parts * kTmaTile),
        last_(ceil_div(run.c, kTmaTile) * (part + 1) / parts * kTmaTile),
        stretches_(aligned_shared_memory(), aligned_shared_memory() + kSwizzleBytes, run.loads * kTmaTileBytes),
        taps_(stretches_, kTapBytes) {}

  __device__ void initialize() const {
    stretches_.initialize(Tile::kWarps);
    taps_.initialize(Tile::kWarps);
  }

  /// Addresses in shared memory: room for one more barrier, and the first byte after the stages.
  [[nodiscard]] __device__ unsigned spare_barrier() const { return taps_.barriers_end(); }
  [[nodiscard]] __device__ unsigned end() const { return taps_.end(); }

  __device__ __forceinline__ void load_stretches(const CUtensorMap& x, int position) {
    for (int channel = first_; channel < last_; channel += kTmaTile) {
      ptx::TmaDestination to = stretches_.reserve();
      for (int i = 0; i < run_.loads; ++i, to.address += kTmaTileBytes) {
        const int3 first = run_.at(position + i * kTmaTile);
        ptx::tma_load_im2col(to, x, {first.x - run_.pad.x, first.y - run_.pad.y, first.z}, {0, 0}, channel);
      }
    }
  }

  __device__ __forceinline__ void load_taps(const CUtensorMap& filters, int first_filter) {
    for (int channel = first_; channel < last_; channel += kTmaTile) {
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
    for (int channel = first_; channel < last_; channel += kTmaTile) {
      const FullStage stretch = stretches_.take();
      const int halves = run_.c - channel > kTmaTile / 2 ? 2 : 1;
#pragma unroll 1
      for (int tap = 0, s = 0, shift = 0; tap < run_.r * run_.s; ++tap) {
        const FullStage weights = taps_.take();
        issue(stretch.address + Tile::own_rows() + (shift + s) * kTmaRowBytes, weights.address, halves, sums);
        ptx::wgmma_wait<1>();
        if (tap > 0 || channel > first_) previous_tap.release();
        if (tap == 0 && channel > first_) previous_stretch.release();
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
  int first_, last_;  // Channels.
  StageRing<2> stretches_;
  StageRing<kTile.stages> taps_;
};

}  // namespace bench::gpu
