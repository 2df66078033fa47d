// How a persistent recurrence is laid over the card.
// At each step every batch row's message (h going forward, the gates' gradients going back) is multiplied with the
// recurrent weights. Batch rows are independent, so they are dealt to groups of blocks (blockIdx.y). Within a group
// each block (blockIdx.x) owns some quads of the product: it holds their weights, and needs the group's whole messages.
// A group takes its rows a chunk at a time; a chunk at one step is a turn.
#pragma once

#include "kernels/backends/cuda/ptx.cuh"

namespace bench::lstm {

inline constexpr int kRecurrenceThreads = 256;
inline constexpr int kLargestChunk = 8;
inline constexpr int kSlicesAtOnce = 4;

struct Plan {
  int hidden, batch, steps;
  int message;     ///< Elements in one row's message.
  int quads;       ///< Of one block.
  int slices;      ///< Into which the block cuts a message, each multiplied by its own threads.
  int group_rows;  ///< Batch rows of one group.
  int chunk;       ///< Batch rows multiplied at once.
  int helpers;     ///< Lanes that add up one quad's slices together; a power of two.
  int rounds;      ///< In each of which a helper adds kSlicesAtOnce slices. Those past the last stay zero.
  int pitch;       ///< Elements from one message to the next, padding included.
  int inbox_rows;
  bool looks_ahead;  ///< In a grid: the next chunk travels while this one is multiplied.
  int patience;  ///< In a grid: cycles to let pass before asking for a chunk, since asking too soon slows its writers.

  /// A chunk's sums are [chunk,slices,quads]; the extra one keeps the rows on different banks.
  [[nodiscard]] __host__ __device__ int sums_pitch() const { return rounds * helpers * kSlicesAtOnce * quads + 1; }
};

/// The quad and the chunk's row that a thread finishes.
struct Duty {
  int quad;  ///< Within the block.
  int row;
  int helper;

  __device__ explicit Duty(const Plan& plan) {
    // Helpers are a part of a warp apart, so that neighbouring lanes read neighbouring sums.
    const int per_warp = gpu::kWarp / plan.helpers;
    const int item = threadIdx.x / gpu::kWarp * per_warp + threadIdx.x % per_warp;
    quad = item % plan.quads;
    row = item / plan.quads;
    helper = threadIdx.x % gpu::kWarp / per_warp;
  }
};

/// The 32-bit word that holds this lane's element: its own, or below fp32 the pair that an even lane begins.
template <class Element>
__device__ __forceinline__ unsigned word_of(Element value) {
  unsigned bits = 0;
  memcpy(&bits, &value, sizeof value);
  if constexpr (sizeof(Element) == 2) bits |= __shfl_down_sync(gpu::kAllLanes, bits, 1) << 16U;
  return bits;
}

}  // namespace bench::lstm
