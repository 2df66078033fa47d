// Split-K reduction. Where a product has too few tiles to fill the card, or a last wave that leaves much of it idle,
// several blocks each multiply one part of a tile's depth. They write their partial sums to global memory, and add them
// up in the same launch and in a fixed order, so the result repeats exactly.
// Mapping: a thread reads back the same accumulators that it wrote, from every split. Either the last block to finish
// adds up all of them or, if the blocks form a cluster and so may wait for each other, each adds up a share.
// Limits: a cluster holds at most kMostClusterSplits splits.
#pragma once

#include "kernels/backends/cuda/last_block.cuh"
#include "kernels/backends/cuda/math.cuh"
#include "kernels/matmul/ptx/cluster.cuh"

namespace bench::gpu {

/// Its sums are [groups,tiles,splits,accumulators,threads].
using SplitKWorkspace = SplitWorkspace<float4>;

inline constexpr unsigned kMostClusterSplits = 8;

/// A block's place among those that split a tile.
struct SplitShare {
  Index tile;  ///< Among those that are split.
  unsigned split, splits;
};

/// One thread's part in the reduction of one tile. The constructor writes its partial sums.
template <int kThreads, int kAccumulators>
class SplitKReduction {
 public:
  __device__ SplitKReduction(const SplitKWorkspace& workspace, SplitShare share, const float4 (&sums)[kAccumulators])
      : share_(share),
        parts_(workspace.partial_sums + share.tile * share.splits * kAccumulators * kThreads + threadIdx.x) {
#pragma unroll
    for (int accumulator = 0; accumulator < kAccumulators; ++accumulator)
      *part(share_.split, accumulator) = sums[accumulator];
  }

  /// Returns true in the block that arrives last, whose `sums` then hold the totals.
  __device__ __forceinline__ bool add_up_if_last(const SplitKWorkspace& workspace,
                                                 float4 (&sums)[kAccumulators]) const {
    if (!is_last_to_arrive(workspace.finished + share_.tile, share_.splits)) return false;
#pragma unroll
    for (int accumulator = 0; accumulator < kAccumulators; ++accumulator) sums[accumulator] = {};
#pragma unroll(kAccumulators < 16 ? 16 / kAccumulators : 1)
    for (unsigned split = 0; split < share_.splits; ++split) {
#pragma unroll
      for (int accumulator = 0; accumulator < kAccumulators; ++accumulator)
        sums[accumulator] = sums[accumulator] + __ldcg(part(split, accumulator));
    }
    return true;
  }

  /// Calls `use(accumulator, total)` for this block's share of the accumulators.
  __device__ __forceinline__ void add_up_in_cluster(auto use) const {
    ptx::sync_cluster();
#pragma unroll 1
    for (int accumulator = share_.split; accumulator < kAccumulators; accumulator += share_.splits) {
      float4 loaded[kMostClusterSplits] = {};
#pragma unroll
      for (unsigned split = 0; split < kMostClusterSplits; ++split) {
        if (split < share_.splits) loaded[split] = __ldcg(part(split, accumulator));
      }
      use(accumulator,
          ((loaded[0] + loaded[1]) + (loaded[2] + loaded[3])) + ((loaded[4] + loaded[5]) + (loaded[6] + loaded[7])));
    }
  }

 private:
  __device__ float4* part(unsigned split, int accumulator) const {
    return parts_ + (split * kAccumulators + accumulator) * kThreads;
  }

  SplitShare share_;
  float4* parts_;
};

}  // namespace bench::gpu
