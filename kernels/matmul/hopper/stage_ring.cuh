// A circular buffer of stages in shared memory, which the TMA fills and warps use up. A stage has two barriers. `full`
// completes when its bytes have arrived, and `empty` when all its consumers have released it.
// Mapping: every thread tracks its own position in the buffer, either as the producer or as a consumer.
// Limits: sm_90a.
#pragma once

#include "kernels/matmul/ptx/mbarrier.cuh"
#include "kernels/matmul/ptx/tma.cuh"

namespace bench::gpu {

inline constexpr int kWarpgroup = 4 * kWarp;
/// The period of the TMA's swizzle, to which stages are aligned. A kernel's shared memory starts with two of these: one
/// for the alignment, and one for barriers.
inline constexpr unsigned kSwizzleBytes = 1024;

__device__ __forceinline__ unsigned aligned_shared_memory() {
  extern __shared__ uint4 shared[];
  return round_up(ptx::shared_address(shared), kSwizzleBytes);
}

/// The warp's number, in a form that tells the compiler that its lanes agree.
__device__ __forceinline__ int warp_in_block() { return __shfl_sync(kAllLanes, threadIdx.x / kWarp, 0); }

struct FullStage {
  unsigned address, empty_barrier;

  /// For a whole warp, which counts as one consumer.
  __device__ void release() const {
    if (threadIdx.x % kWarp == 0) ptx::arrive(empty_barrier);
  }
};

template <int kStages>
class StageRing {
 public:
  static constexpr int kBarrierBytes = 16 * kStages;

  /// `barriers` and `stages` are addresses in shared memory.
  __device__ StageRing(unsigned barriers, unsigned stages, unsigned stage_bytes)
      : barriers_(barriers), stages_(stages), stage_bytes_(stage_bytes) {}

  /// A ring that lies behind another.
  template <int kOthers>
  __device__ StageRing(const StageRing<kOthers>& before, unsigned stage_bytes)
      : StageRing(before.barriers_end(), before.end(), stage_bytes) {}

  /// For one thread. The block must pass a barrier before it uses the ring.
  __device__ void initialize(int consumers) const {
#pragma unroll
    for (int stage = 0; stage < kStages; ++stage) initialize_stage(stage, consumers);
  }

  __device__ void initialize_stage(int stage, int consumers) const {
    ptx::init_barrier(full(stage));
    ptx::init_barrier(empty(stage), consumers);
  }

  /// For the producer: waits until the next stage is free. Loads of exactly the stage's bytes must follow.
  __device__ __forceinline__ ptx::TmaDestination reserve() {
    ptx::wait_for_phase(empty(stage_), phase_ ^ 1);
    ptx::arrive_expecting(full(stage_), stage_bytes_);
    const ptx::TmaDestination to{address(stage_), full(stage_), 0};
    advance();
    return to;
  }

  /// For the producer: waits until every stage is free.
  __device__ void drain() {
#pragma unroll 1
    for (int i = 0; i < kStages; ++i, advance()) ptx::wait_for_phase(empty(stage_), phase_ ^ 1);
  }

  /// For a consumer: waits until the next stage has arrived.
  __device__ __forceinline__ FullStage take() {
    ptx::wait_for_phase(full(stage_), phase_);
    const FullStage stage{address(stage_), empty(stage_)};
    advance();
    return stage;
  }

  [[nodiscard]] __device__ unsigned barriers_end() const { return full(kStages); }
  [[nodiscard]] __device__ unsigned end() const { return address(kStages); }

 private:
  __device__ void advance() {
    if (++stage_ < kStages) return;
    stage_ = 0;
    phase_ ^= 1;
  }

  [[nodiscard]] __device__ unsigned full(int stage) const { return barriers_ + 16 * stage; }
  [[nodiscard]] __device__ unsigned empty(int stage) const { return full(stage) + 8; }
  [[nodiscard]] __device__ unsigned address(int stage) const { return stages_ + stage * stage_bytes_; }

  unsigned barriers_, stages_, stage_bytes_;
  int stage_ = 0;
  int phase_ = 0;
};

}  // namespace bench::gpu
