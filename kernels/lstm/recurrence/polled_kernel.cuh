// The grid recurrence with the shortest step, for few batch rows. The multiplying warps poll for their messages
// themselves (polling.cuh), so every iteration has a slot of its own. grid_block.cuh has the terms and the mapping.
#pragma once

#include <cooperative_groups.h>

#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/lstm/recurrence/grid_block.cuh"
#include "kernels/matmul/ptx/architecture.cuh"

namespace bench::lstm {

struct PolledPlan {
  Chunking chunking;
  unsigned poll_delay;  ///< Clock cycles from a multiplication to the next poll. Polling too early slows the writers.
  int window;           ///< The steps that the slots have room for.
  int first_step, steps;
  const uint4* weights;
  char* slots;     ///< [direction, group, iteration]
  float* carries;  ///< Between launches.
};

/// Byte offsets in shared memory, which starts with the sums.
template <class Multiplier>
struct PolledLayout {
  int weights, inboxes, inbox_bytes, carries, end;

  __host__ __device__ explicit PolledLayout(Chunking chunking)
      : weights(2 * kSumBytes<Multiplier>),
        inboxes(weights + kGridWarps * Multiplier::Weights::kWarpBytes),
        inbox_bytes(Multiplier::kInboxes * Multiplier::part_bytes(chunking.rows)),
        carries(inboxes + kGridWarps * inbox_bytes),
        end(carries + chunking.chunks * kGridThreads * sizeof(float)) {}
};

template <class Multiplier, class Pass>
__global__ __launch_bounds__(kGridThreads, 1) void polled_recurrence(const BENCH_GRID_CONSTANT Pass pass,
                                                                     const BENCH_GRID_CONSTANT PolledPlan plan) {
  using namespace gpu::ptx;
  extern __shared__ __align__(128) uint4 aligned_shared[];
  const auto [rows, chunks] = plan.chunking;
  const PolledLayout<Multiplier> layout(plan.chunking);
  const unsigned shared = shared_address(aligned_shared);
  const int warp = threadIdx.x / gpu::kWarp;
  const auto weights = load_weights<Multiplier>(plan.weights, shared + layout.weights, warp);
  UnitFinisher<Multiplier, Pass, kGridThreads> finisher(pass, plan.chunking, plan.first_step, shared,
                                                        shared + layout.carries);
  const bool finishes = __any_sync(gpu::kAllLanes, finisher.own_chunks() > 0) != 0;

  // Each thread sends its first messages, and marks its places in the later slots as not written.
  const int slot_bytes = kGridWarps * Multiplier::part_bytes(rows);
  const int iterations = plan.steps * chunks;
  const int first_slot = (blockIdx.z * gridDim.y + blockIdx.y) * plan.window * chunks * slot_bytes;
  char* writes = plan.slots + first_slot + finisher.place_in_slot();
  for (int chunk = 0; chunk < finisher.own_chunks(); ++chunk) {
    for (int later = chunk + chunks; later < iterations; later += chunks)
      store_relaxed(writes + later * slot_bytes, not_written<typename Pass::Message>());
    store_relaxed(writes + chunk * slot_bytes, finisher.enter(plan.first_step, chunk, plan.carries));
  }
  weights.await();
  cooperative_groups::this_grid().sync();
  gpu::admit_next_kernel();  // Only now, when all blocks have their place.

  writes += chunks * slot_bytes;
  const char* reads = plan.slots + first_slot + warp * Multiplier::part_bytes(rows) + threadIdx.x % gpu::kWarp * 16;
  const unsigned inbox = in_register(shared + layout.inboxes + warp * layout.inbox_bytes);
  const unsigned sums = in_register(shared + warp * kWarpSumBytes<Multiplier>);
  unsigned multiplied_at = static_cast<unsigned>(clock()) - plan.poll_delay;
#pragma unroll 1
  for (int left = iterations; left > 0; --left, reads += slot_bytes, writes += slot_bytes) {
    const int buffer = left & 1;
    if (finishes) finisher.prepare(left > 1);
    while (__any_sync(gpu::kAllLanes, static_cast<unsigned>(clock()) - multiplied_at < plan.poll_delay) != 0) {
    }
    Multiplier::multiply_polled(weights, reads, rows, inbox, sums + buffer * kSumBytes<Multiplier>);
    __syncthreads();
    multiplied_at = clock();
    if (!finishes) continue;
    const auto result = finisher.advance(buffer);
    if (finisher.has_row() && left > chunks) store_relaxed(writes, result.message);
    if (left <= chunks && finisher.has_row()) {
      const Site site = finisher.site(0, finisher.chunk());
      plan.carries[pass.layer.state_index(site)] = result.carry;
      if (plan.first_step + plan.steps == pass.layer.steps) pass.close(site, result);
    }
    finisher.store(result);
  }
}

}  // namespace bench::lstm
