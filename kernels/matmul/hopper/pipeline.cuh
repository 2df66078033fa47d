// The pipeline between the TMA and wgmma: a ring of stages, each of which holds one slice of both operands. A stage is
// free again when all consumer warps, in every block of the cluster, have finished with it.
// Mapping: one producer thread fills the stages. Each consumer warpgroup multiplies its own rows of a with all of b.
// Limits: sm_90a.
#pragma once

#include "kernels/matmul/hopper/stage_ring.cuh"
#include "kernels/matmul/hopper/tma_operands.cuh"
#include "kernels/matmul/ptx/cluster.cuh"
#include "kernels/matmul/ptx/wgmma.cuh"

namespace bench::gpu {

struct WgmmaTile {
  int rows, columns;
  int warpgroups;  ///< The consumers. Each takes whole rows of the tile.
  int stages;
};

// Descriptors count in units of 16 bytes.
inline constexpr int kWgmmaSteps = 4;                    ///< The wgmmas along the depth of a slice.
inline constexpr int kNext64Lines = kTmaTileBytes / 16;  ///< From a descriptor to that of the next 64 lines.
template <bool kIsKMajor>
inline constexpr int kNextStep = kIsKMajor ? 2 : kTmaRowBytes;  ///< To the next step: 32 bytes, or else 16 rows.

template <WgmmaTile kTile>
class Pipeline {
 public:
  static constexpr int kRows = kTile.rows;
  static constexpr int kColumns = kTile.columns;
  static constexpr int kWarps = kTile.warpgroups * kWarpgroup / kWarp;
  static constexpr int kDown = kTile.rows / kTmaTile / kTile.warpgroups;  // A warpgroup's blocks of 64 rows.
  static constexpr int kAcross = kTile.columns / 8;                       // The 16×8 fragments in a warp's strip.
  static constexpr int kAccumulators = kDown * kAcross;
  static constexpr int kLeftBytes = kTile.rows * kTmaRowBytes;
  static constexpr int kStageBytes = kLeftBytes + kTile.columns * kTmaRowBytes;
  static constexpr int kSharedBytes = 2 * kSwizzleBytes + kTile.stages * kStageBytes;

  explicit __device__ Pipeline(int cluster_blocks)
      : cluster_blocks_(cluster_blocks),
        ring_(aligned_shared_memory(), aligned_shared_memory() + kSwizzleBytes, kStageBytes) {}

  /// All threads call it, and then meet at a barrier of their block or cluster.
  __device__ void initialize() const {
    if (threadIdx.x < kTile.stages) ring_.initialize_stage(threadIdx.x, kWarps * cluster_blocks_);
  }

  /// Addresses in shared memory: room for one more barrier, and the first byte after the pipeline.
  [[nodiscard]] __device__ unsigned spare_barrier() const { return ring_.barriers_end(); }
  [[nodiscard]] __device__ unsigned end() const { return ring_.end(); }

  /// The first row, within the tile, of one of this warp's strips of 16.
  __device__ static int strip_row(int strip) {
    return (threadIdx.x / kWarpgroup * kDown + strip) * kTmaTile + threadIdx.x / kWarp % 4 * 16;
  }

  /// Where this warpgroup's rows of a start within a stage.
  __device__ static unsigned own_rows() { return warp_in_block() / 4 * kDown * kTmaTileBytes; }

  /// For the producer thread: waits until the next stage is free, and starts to load the slice at depth `k` into it.
  __device__ __forceinline__ void fill(const auto& left, const auto& right, int k) {
    const ptx::TmaDestination to = ring_.reserve();
    left.load(to.address, to.barrier, k);
    right.load(to.address + kLeftBytes, to.barrier, k);
  }

  /// For the producer thread, at its end. It keeps the block alive while the cluster's others can still signal it.
  __device__ void drain() { ring_.drain(); }

  /// For a consumer warp, which must release each stage that it takes.
  __device__ __forceinline__ FullStage take() { return ring_.take(); }

  __device__ void release(FullStage stage) const {
    const int lane = threadIdx.x % kWarp;
    // A pipeline that is not shared may still run in a cluster, whose blocks split the depth. It signals its own block.
    if (lane < cluster_blocks_)
      ptx::arrive_at_peer(cluster_blocks_ == 1 ? ptx::rank_in_cluster() : lane, stage.empty_barrier);
  }

  /// For whole consumer warpgroups: multiplies the next `slices` stages. While one stage's wgmma is in flight the stage
  /// before is released to the producer, and `on_release()` is called.
  template <class A, class B>
  __device__ __forceinline__ void multiply(int slices, float4 (&sums)[kAccumulators], auto on_release) {
    const unsigned left = own_rows();
    FullStage previous{};
    ptx::fence_accumulators(sums);
#pragma unroll 1
    for (int slice = 0; slice < slices; ++slice) {
      const FullStage stage = take();
      issue_wgmmas<A, B>(stage.address + left, stage.address + kLeftBytes, sums);
      ptx::wgmma_wait<1>();
      if (slice > 0) {
        release(previous);
        on_release();
      }
      previous = stage;
    }
    ptx::wgmma_wait<0>();
    ptx::fence_accumulators(sums);
    release(previous);
  }

 private:
  template <class A, class B>
  __device__ __forceinline__ static void issue_wgmmas(unsigned left, unsigned right, float4 (&sums)[kAccumulators]) {
    const std::uint64_t a = ptx::describe_operand(left, kTmaTileBytes);
    const std::uint64_t b = ptx::describe_operand(right, kTmaTileBytes);
    ptx::wgmma_fence();
#pragma unroll
    for (int step = 0; step < kWgmmaSteps; ++step) {
#pragma unroll
      for (int block = 0; block < kDown; ++block) {
        ptx::wgmma<typename A::Element, kTile.columns, A::kIsKMajor, B::kIsKMajor>(
            sums + block * kAcross, a + (block * kNext64Lines + step * kNextStep<A::kIsKMajor>),
            b + step * kNextStep<B::kIsKMajor>);
      }
    }
    ptx::wgmma_commit();
  }

  int cluster_blocks_;
  StageRing<kTile.stages> ring_;
};

}  // namespace bench::gpu
