// Split-K reduction for large tiles, through the shared memory of a cluster. Unlike ClusterReduction, a block keeps its
// own share in registers, since the network between multiprocessors is slow also for what a block sends to itself.
// Sums are added in a fixed order, so the result repeats exactly.
// Mapping: all sums of warp w belong to block w % splits. That block's warp w adds the others' to its own.
// Limits: needs sm_90, and a cluster along y whose size divides the number of warps.
#pragma once

#include "kernels/backends/cuda/math.cuh"
#include "kernels/matmul/ptx/cluster.cuh"
#include "kernels/matmul/ptx/mbarrier.cuh"

namespace bench::gpu {

template <int kWarps, int kAccumulators>
class StripReduction {
 public:
  __host__ __device__ static int inbox_bytes(int splits) { return kWarps / splits * (splits - 1) * kStripBytes; }

  /// `barrier` and `inbox` are addresses in shared memory. The inbox is [owned warps,other blocks,accumulators,lanes].
  __device__ StripReduction(unsigned barrier, unsigned inbox) : barrier_(barrier), inbox_(inbox) {}

  /// For one thread. The cluster must pass a barrier between this and any `gather`.
  __device__ void initialize() const { ptx::init_barrier(barrier_); }

  /// For each of the block's first kWarps warps. True if `sums` are now the totals, and false if another block has
  /// those.
  __device__ __forceinline__ bool gather(unsigned warp, float4 (&sums)[kAccumulators]) const {
    const unsigned owner = warp % gridDim.y;
    const unsigned others = gridDim.y - 1;
    unsigned strip = inbox_ + warp / gridDim.y * others * kStripBytes + threadIdx.x % kWarp * sizeof(float4);
    if (owner != blockIdx.y) {
      strip += (blockIdx.y - (blockIdx.y > owner ? 1 : 0)) * kStripBytes;
#pragma unroll
      for (int i = 0; i < kAccumulators; ++i) ptx::store_to_peer(owner, strip + i * kFragmentBytes, sums[i], barrier_);
      return false;
    }
    if (threadIdx.x == owner * kWarp) ptx::arrive_expecting(barrier_, inbox_bytes(gridDim.y));
    ptx::wait_for_phase(barrier_, 0);
    for (unsigned other = 0; other < others; ++other, strip += kStripBytes) {
#pragma unroll
      for (int i = 0; i < kAccumulators; ++i) sums[i] = sums[i] + ptx::load_shared<float4>(strip + i * kFragmentBytes);
    }
    return true;
  }

 private:
  static constexpr int kFragmentBytes = kWarp * sizeof(float4);
  static constexpr int kStripBytes = kAccumulators * kFragmentBytes;

  unsigned barrier_, inbox_;
};

}  // namespace bench::gpu
