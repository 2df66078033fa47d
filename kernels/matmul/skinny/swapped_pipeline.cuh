// The main loop of swapped_wgmma.cu. Like ../hopper/stage_ring.cuh it is a circular buffer of stages with `full` and
// `empty` barriers. Here the tile's width and the number of stages are chosen at run time, so that the blocks can
// divide any n evenly among the multiprocessors.
// Mapping: a stage holds kSteps times the tile's lines of b followed by the rows of a. Warpgroup g multiplies the lines
// of b from 64g on.
// Limits: sm_90a; fp16, bf16, and fp8 with a K-major b.
#pragma once

#include "kernels/matmul/hopper/cluster_reduction.cuh"
#include "kernels/matmul/hopper/promoting_method.cuh"

namespace bench::gpu {

inline constexpr int kMostSwappedStages = 8;

/// The sizes of a block's work, and the layout of its shared memory: barriers, stages, and the reduction's inbox.
template <int kRows>
struct SwappedTile {
  static constexpr int kFragments = kRows / 8;  // Of one warp.
  static constexpr int kSteps = 2;              // TMA tiles of each operand in one stage.

  int columns;  ///< A multiple of 8; of 64 if b is stored as [k,n].
  int stages;
  int slices;  ///< The depth of the whole product, in stages.

  [[nodiscard]] __host__ __device__ int step_bytes() const { return (columns + kRows) * kTmaRowBytes; }
  [[nodiscard]] __host__ __device__ int stage_bytes() const { return kSteps * step_bytes(); }
  /// The fragments that hold columns of the tile. A warp has those of 16 columns.
  [[nodiscard]] __host__ __device__ int fragments() const { return (columns + 15) / 16 * kFragments; }

  /// The shared memory that is not stages. The last warpgroup reads 64 lines of b even where the tile has fewer. What
  /// it computes from the excess is dropped, but those lines must lie in shared memory.
  [[nodiscard]] int fixed_bytes(int splits) const {
    const int excess = (round_up(columns, kTmaTile) - columns) * kTmaRowBytes;
    return 2 * static_cast<int>(kSwizzleBytes) +
           std::max(excess, splits > 1 ? ClusterReduction::inbox_bytes(fragments(), splits) : 0);
  }
};

template <class Element, int kRows, bool kBIsKMajor>
class SwappedPipeline {
 public:
  using Tile = SwappedTile<kRows>;

  explicit __device__ SwappedPipeline(const Tile& tile) : tile_(tile), base_(aligned_shared_memory()) {}

  [[nodiscard]] __device__ unsigned spare_barrier() const { return full(kMostSwappedStages); }
  [[nodiscard]] __device__ unsigned end() const { return address(tile_.stages); }

  /// For one thread. Unrolled, because compute-sanitizer counts a kernel's barriers by the instructions that set them
  /// up.
  __device__ void initialize(int consumer_warps) const {
#pragma unroll
    for (int stage = 0; stage < kMostSwappedStages; ++stage) {
      ptx::init_barrier(full(stage));
      ptx::init_barrier(empty(stage), consumer_warps);
    }
  }

  /// For one thread: loads the slices [first, last). Only the `rows` that a has are loaded, since the TMA is slow
  /// outside a tensor. The stage's other rows hold anything, and affect only results that are dropped.
  __device__ __forceinline__ void produce(const CUtensorMap& a, const CUtensorMap& b, int rows, int column, int first,
                                          int last) {
#pragma unroll 1
    for (int slice = first; slice < last; ++slice, advance()) {
      if (slice - first >= tile_.stages) ptx::wait_for_phase(empty(stage_), phase_ ^ 1);
      ptx::arrive_expecting(full(stage_), Tile::kSteps * (tile_.columns + rows) * kTmaRowBytes);
#pragma unroll
      for (int step = 0; step < Tile::kSteps; ++step) {
        const unsigned to = address(stage_) + step * tile_.step_bytes();
        const int k = (slice * Tile::kSteps + step) * kTmaDepth<Element>;
        if constexpr (kBIsKMajor) {
          ptx::tma_load({to, full(stage_)}, b, column, k);
        } else {
          for (int line = 0; line < tile_.columns; line += kTmaTile)
            ptx::tma_load({to + line * kTmaRowBytes, full(stage_)}, b, k, column + line);
        }
        ptx::tma_load({to + tile_.columns * kTmaRowBytes, full(stage_)}, a, 0, k);
      }
    }
  }

  /// For whole warpgroups: multiplies the next `slices` stages.
  __device__ __forceinline__ void consume(int warpgroup, int slices, float4 (&sums)[Tile::kFragments]) {
    int previous = 0;
    ptx::fence_accumulators(sums);
#pragma unroll 1
    for (int slice = 0; slice < slices; ++slice, advance()) {
      ptx::wait_for_phase(full(stage_), phase_);
      ptx::wgmma_fence();
#pragma unroll
      for (int step = 0; step < Tile::kSteps; ++step) {
        const auto [b, a] = descriptors(warpgroup, step);
#pragma unroll
        for (int i = 0; i < kWgmmaSteps; ++i)
          ptx::wgmma<Element, kRows, kBIsKMajor, true>(sums, b + i * kNextStep<kBIsKMajor>, a + i * kNextStep<true>);
      }
      ptx::wgmma_commit();
      ptx::wgmma_wait<1>();
      if (slice > 0 && threadIdx.x % kWarp == 0) ptx::arrive(empty(previous));
      previous = stage_;
    }
    ptx::wgmma_wait<0>();
    ptx::fence_accumulators(sums);
  }

  /// The same for fp8, whose sums have to be promoted; see ../hopper/promoting_method.cuh.
  __device__ __forceinline__ void consume_promoting(int warpgroup, int slices, float4 (&sums)[Tile::kFragments]) {
    float4 product[Tile::kFragments] = {};
#pragma unroll 1
    for (int slice = 0; slice < slices; ++slice, advance()) {
      ptx::wait_for_phase(full(stage_), phase_);
#pragma unroll
      for (int step = 0; step < Tile::kSteps; ++step) {
        const auto [b, a] = descriptors(warpgroup, step);
        multiply_slice<WholeSlice<Element>>(product, b, a);
#pragma unroll
        for (int i = 0; i < Tile::kFragments; ++i) sums[i] = sums[i] + product[i];
      }
      if (threadIdx.x % kWarp == 0) ptx::arrive(empty(stage_));
    }
  }

 private:
  /// Of the warpgroup's lines of b (x) and of a (y), in the current stage.
  [[nodiscard]] __device__ ulonglong2 descriptors(int warpgroup, int step) const {
    const unsigned from = address(stage_) + step * tile_.step_bytes();
    return {ptx::describe_operand(from + warpgroup * kTmaTileBytes, kTmaTileBytes),
            ptx::describe_operand(from + tile_.columns * kTmaRowBytes, kTmaTileBytes)};
  }

  __device__ void advance() {
    if (++stage_ < tile_.stages) return;
    stage_ = 0;
    phase_ ^= 1;
  }

  [[nodiscard]] __device__ unsigned full(int stage) const { return base_ + 16 * stage; }
  [[nodiscard]] __device__ unsigned empty(int stage) const { return full(stage) + 8; }
  [[nodiscard]] __device__ unsigned address(int stage) const {
    return base_ + kSwizzleBytes + stage * tile_.stage_bytes();
  }

  Tile tile_;
  unsigned base_;
  int stage_ = 0;
  int phase_ = 0;
};

}  // namespace bench::gpu
