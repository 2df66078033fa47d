// The grid recurrence whose arithmetic never waits, for groups of several chunks. While one chunk is multiplied, others
// are finished, announced and loaded, each by warps of their own. grid_block.cuh has the terms and the mapping.
// A chunk has a counter, which each block raises when it has sent its part, and two slots. Two suffice: a block can
// send step t + 2 only after all have sent step t + 1, and so have loaded step t. The last step's count clears the
// counter.
// Mapping: two warpgroups multiply, and one finishes. In the last, one warp loads, and three take turns to announce,
// since each announcement waits for the writes before it.
// Limits: sm_90a.
#pragma once

#include "kernels/lstm/recurrence/grid_block.cuh"
#include "kernels/matmul/hopper/stage_ring.cuh"
#include "kernels/matmul/ptx/wgmma.cuh"

namespace bench::lstm {

inline constexpr int kPipelinedThreads = kGridThreads + 2 * gpu::kWarpgroup;
inline constexpr int kCountersApart = 32;  ///< A line of the L2 each.

struct PipelinedPlan {
  Chunking chunking;
  const uint4* weights;
  char* slots;         ///< [direction, group, chunk, 2]
  unsigned* counters;  ///< [direction, group, chunk]
};

/// Byte offsets in shared memory, which starts with the sums.
template <class Multiplier>
struct PipelinedLayout {
  using Ring = gpu::StageRing<2>;
  int slot_bytes, weights, stages, carries, ring, sums_full, sums_free, sent, end;

  __host__ __device__ explicit PipelinedLayout(Chunking chunking)
      : slot_bytes(kGridWarps * Multiplier::part_bytes(chunking.rows)),
        weights(2 * kSumBytes<Multiplier>),
        stages(weights + kGridWarps * Multiplier::Weights::kWarpBytes),
        carries(stages + 2 * slot_bytes),
        ring(carries + chunking.chunks * gpu::kWarpgroup * sizeof(float)),
        sums_full(ring + Ring::kBarrierBytes),
        sums_free(sums_full + 16),
        sent(sums_free + 16),
        end(sent + chunking.chunks * 8) {}
};

/// The roles of a block's warps. Every thread arrives for itself at a barrier that guards shared memory, which costs
/// no measurable time and lets racecheck follow it.
template <class Multiplier, class Pass>
class PipelinedBlock {
 public:
  __device__ PipelinedBlock(const Pass& pass, const PipelinedPlan& plan, unsigned shared)
      : pass_(pass), plan_(plan), layout_(plan.chunking), shared_(shared) {
    if (threadIdx.x == 0) {
      ring().initialize(kGridThreads);
      for (const int buffer : {0, 1}) {
        gpu::ptx::init_barrier(barrier(layout_.sums_full, buffer), kGridThreads);
        gpu::ptx::init_barrier(barrier(layout_.sums_free, buffer), gpu::kWarpgroup);
      }
    }
    for (int chunk = threadIdx.x; chunk < chunks(); chunk += kPipelinedThreads)
      gpu::ptx::init_barrier(barrier(layout_.sent, chunk), gpu::kWarpgroup / gpu::kWarp);
    __syncthreads();
  }

  __device__ __forceinline__ void multiply(int warp) const {
    const auto weights = load_weights<Multiplier>(plan_.weights, shared_ + layout_.weights, warp);
    weights.await();
    auto stages = ring();
#pragma unroll 1
    for (unsigned iteration = 0, count = iterations(); iteration < count; ++iteration) {
      const int buffer = iteration % 2;
      gpu::ptx::wait_for_phase(barrier(layout_.sums_free, buffer), (iteration / 2 + 1) % 2);
      const gpu::FullStage stage = stages.take();
      Multiplier::multiply_staged(weights, stage.address + warp * (layout_.slot_bytes / kGridWarps),
                                  plan_.chunking.rows,
                                  shared_ + buffer * kSumBytes<Multiplier> + warp * kWarpSumBytes<Multiplier>,
                                  [&] { gpu::ptx::arrive(stage.empty_barrier); });
      gpu::ptx::arrive(barrier(layout_.sums_full, buffer));
    }
  }

  __device__ __forceinline__ void finish() const {
    using Message = typename Pass::Message;
    UnitFinisher<Multiplier, Pass, gpu::kWarpgroup> finisher(pass_, plan_.chunking, 0, shared_,
                                                             shared_ + layout_.carries);
    char* const writes = slot(0, 0) + finisher.place_in_slot();
    const auto place = [&](int step, int chunk) {
      return reinterpret_cast<Message*>(writes + (2 * chunk + step % 2) * layout_.slot_bytes);
    };
    for (int chunk = 0; chunk < chunks(); ++chunk) {
      if (chunk < finisher.own_chunks()) *place(0, chunk) = finisher.enter(0, chunk, nullptr);
      arrive_as_warp(barrier(layout_.sent, chunk));
    }
#pragma unroll 1
    for (unsigned iteration = 0, count = iterations(), next_step = 1; iteration < count; ++iteration) {
      const int buffer = iteration % 2;
      const int chunk = finisher.chunk();
      finisher.prepare(iteration + 1 < count);
      gpu::ptx::wait_for_phase(barrier(layout_.sums_full, buffer), iteration / 2 % 2);
      const auto result = finisher.advance(buffer);
      if (finisher.has_row()) *place(next_step, chunk) = result.message;
      arrive_as_warp(barrier(layout_.sent, chunk));
      gpu::ptx::arrive(barrier(layout_.sums_free, buffer));
      if (iteration + chunks() >= count && finisher.has_row()) pass_.close(finisher.site(0, chunk), result);
      finisher.store(result);
      if (finisher.chunk() == 0) ++next_step;
    }
  }

  /// For one thread.
  __device__ __forceinline__ void load() const {
    auto stages = ring();
    for (int step = 0; step < pass_.layer.steps; ++step) {
#pragma unroll 1
      for (int chunk = 0; chunk < chunks(); ++chunk) {
        gpu::ptx::await_count(counter(chunk), (step + 1) * gridDim.x);
        const gpu::ptx::TmaDestination to = stages.reserve();
        gpu::ptx::copy_in_bulk(to.address, slot(step, chunk), layout_.slot_bytes, to.barrier);
      }
    }
  }

  /// For one thread, which takes every `apart`-th chunk.
  __device__ __forceinline__ void announce(int first, int apart) const {
    for (int step = 0; step <= pass_.layer.steps; ++step) {
#pragma unroll 1
      for (int chunk = first; chunk < chunks(); chunk += apart) {
        gpu::ptx::wait_for_phase(barrier(layout_.sent, chunk), step % 2);
        gpu::ptx::count_releasing(counter(chunk), (pass_.layer.steps + 1) * gridDim.x - 1);
      }
    }
  }

 private:
  __device__ __forceinline__ static void arrive_as_warp(unsigned barrier) {
    __syncwarp();
    if (threadIdx.x % gpu::kWarp == 0) gpu::ptx::arrive(barrier);
  }

  [[nodiscard]] __device__ int chunks() const { return plan_.chunking.chunks; }
  [[nodiscard]] __device__ unsigned iterations() const { return pass_.layer.steps * chunks(); }
  [[nodiscard]] __device__ int first_chunk() const { return (blockIdx.z * gridDim.y + blockIdx.y) * chunks(); }
  [[nodiscard]] __device__ unsigned barrier(int offset, int index) const { return shared_ + offset + 8 * index; }
  [[nodiscard]] __device__ unsigned* counter(int chunk) const {
    return plan_.counters + (first_chunk() + chunk) * kCountersApart;
  }
  [[nodiscard]] __device__ char* slot(int step, int chunk) const {
    return plan_.slots + (2 * (first_chunk() + chunk) + step % 2) * layout_.slot_bytes;
  }
  [[nodiscard]] __device__ typename PipelinedLayout<Multiplier>::Ring ring() const {
    return typename PipelinedLayout<Multiplier>::Ring(shared_ + layout_.ring, shared_ + layout_.stages,
                                                      layout_.slot_bytes);
  }

  const Pass& pass_;
  const PipelinedPlan& plan_;
  PipelinedLayout<Multiplier> layout_;
  unsigned shared_;
};

template <class Multiplier, class Pass>
__global__ __launch_bounds__(kPipelinedThreads,
                             1) void pipelined_recurrence(const BENCH_GRID_CONSTANT Pass pass,
                                                          const BENCH_GRID_CONSTANT PipelinedPlan plan) {
  constexpr int kLoader = kGridWarps + 4;
  extern __shared__ __align__(128) uint4 aligned_shared[];
  const PipelinedBlock<Multiplier, Pass> block(pass, plan, gpu::ptx::shared_address(aligned_shared));
  const int warp = gpu::warp_in_block();
  if (warp < kGridWarps) {
    gpu::ptx::take_registers<200>();
    block.multiply(warp);
  } else if (warp < kLoader) {
    gpu::ptx::give_up_registers<80>();
    block.finish();
  } else {
    gpu::ptx::give_up_registers<32>();
    if (gpu::ptx::is_elected()) warp == kLoader ? block.load() : block.announce(warp - kLoader - 1, 3);
  }
}

}  // namespace bench::lstm
