// Split-K reduction through the shared memory of a cluster, whose blocks each hold partial sums of the same tile. A
// block writes its sums straight into the inbox of the block that owns them, where the bytes complete a barrier. That
// takes one trip between multiprocessors and none to global memory. Sums are added in the order of the blocks' ranks,
// so the result repeats exactly.
// Mapping: the tile is a list of fragments, each with a float4 in every lane of a warp. Fragment i belongs to block
// i % splits, and a block's warps take its fragments in rotation.
// Limits: needs sm_90, and a cluster of two or more blocks along y.
#pragma once

#include "kernels/backends/cuda/math.cuh"
#include "kernels/matmul/ptx/cluster.cuh"
#include "kernels/matmul/ptx/mbarrier.cuh"

namespace bench::gpu {

class ClusterReduction {
 public:
  static constexpr int kFragmentBytes = kWarp * sizeof(float4);

  static int inbox_bytes(int fragments, int splits) { return round_up(fragments, splits) * kFragmentBytes; }

  /// `barrier` and `inbox` are addresses in shared memory. The inbox is [owned fragments,splits,lanes].
  __device__ ClusterReduction(int fragments, unsigned barrier, unsigned inbox)
      : owned_((fragments + gridDim.y - 1 - blockIdx.y) / gridDim.y),
        barrier_(barrier),
        inbox_(inbox + threadIdx.x % kWarp * sizeof(float4)) {}

  /// For one thread. The cluster must pass a barrier between this and any `send`.
  __device__ void initialize() const { ptx::init_barrier(barrier_); }

  /// For a whole warp: sends the fragments from `first` on to their owners.
  template <int kCount>
  __device__ __forceinline__ void send(unsigned first, const float4 (&sums)[kCount]) const {
    unsigned owner = first % gridDim.y;
    unsigned to = inbox_ + (first - owner + blockIdx.y) * kFragmentBytes;
#pragma unroll
    for (const float4& sum : sums) {
      ptx::store_to_peer(owner, to, sum, barrier_);
      if (++owner < gridDim.y) continue;
      owner = 0;
      to += gridDim.y * kFragmentBytes;
    }
  }

  /// For each of the block's first `warps` warps: waits for the inbox, and calls `use(fragment, total)` for the warp's
  /// share of it.
  __device__ __forceinline__ void receive(int warp, int warps, auto use) const {
    if (threadIdx.x == 0) ptx::arrive_expecting(barrier_, owned_ * gridDim.y * kFragmentBytes);
    ptx::wait_for_phase(barrier_, 0);
    for (int i = warp; i < owned_; i += warps) {
      float4 total{};
#pragma unroll 4
      for (unsigned split = 0; split < gridDim.y; ++split)
        total = total + ptx::load_shared<float4>(inbox_ + (i * gridDim.y + split) * kFragmentBytes);
      use(i * gridDim.y + blockIdx.y, total);
    }
  }

 private:
  int owned_;
  unsigned barrier_, inbox_;
};

}  // namespace bench::gpu
