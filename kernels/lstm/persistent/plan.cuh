// How a persistent recurrence is laid over the card.
// Batch rows are independent, so they are dealt to groups of blocks (blockIdx.y). Within a group each block
// (blockIdx.x) owns some units: it holds their weights, and needs the whole group's h at every step. A group takes its
// rows a chunk at a time.
#pragma once

#include "kernels/lstm/cuda_layer.cuh"

namespace bench::lstm {

inline constexpr int kRecurrenceThreads = 256;
inline constexpr int kLargestChunk = 8;

struct Plan {
  int units;       ///< Of one block.
  int slices;      ///< Into which the block cuts h, each multiplied by its own threads.
  int group_rows;  ///< Batch rows of one group.
  int chunk;       ///< Batch rows multiplied at once.
  int helpers;     ///< Lanes that add up one unit's slices together: 1, 2 or 4.
  int pitch;       ///< Elements from one row of h to the next, padding included.
  int inbox_rows;

  /// A chunk's sums are [chunk,slices,units]; the extra one keeps the rows on different banks.
  [[nodiscard]] __host__ __device__ int sums_pitch() const { return slices * units + 1; }
};

/// A chunk at one step.
struct Turn {
  int step;
  int row;  ///< The first.
  int rows;
};

/// The unit and the chunk's row that a thread finishes.
struct Duty {
  int unit;  ///< Within the block.
  int row;
  int helper;

  __device__ explicit Duty(const Plan& plan) {
    // Helpers are a part of a warp apart, so that neighbouring lanes read neighbouring sums.
    const int per_warp = gpu::kWarp / plan.helpers;
    const int item = threadIdx.x / gpu::kWarp * per_warp + threadIdx.x % per_warp;
    unit = item % plan.units;
    row = item / plan.units;
    helper = threadIdx.x % gpu::kWarp / per_warp;
  }
};

/// The 32-bit word that holds this lane's h: its own, or below fp32 the pair that an even lane begins.
template <class Element>
__device__ __forceinline__ unsigned word_of(Element hidden) {
  unsigned bits = 0;
  memcpy(&bits, &hidden, sizeof hidden);
  if constexpr (sizeof(Element) == 2) bits |= __shfl_down_sync(gpu::kAllLanes, bits, 1) << 16U;
  return bits;
}

}  // namespace bench::lstm
