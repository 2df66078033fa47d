// Copies a dense matrix into some of the columns of a wider one, whose rows have any alignment.
// Mapping: a block takes a stretch of one row, and its threads take turns along it.
#pragma once

#include "kernels/backends/cuda/kernel.cuh"

namespace bench::gpu {

inline constexpr int kPlacingThreads = 128;
inline constexpr int kPlacedStretch = 8 * kPlacingThreads;

template <class Element>
__global__ void place_stretches(const Element* __restrict__ from, int columns, Element* __restrict__ to, int stride) {
  const unsigned stretches = (columns - 1) / kPlacedStretch + 1;
  const Index row = blockIdx.x / stretches;
  const Index first = blockIdx.x % stretches * kPlacedStretch + threadIdx.x;
#pragma unroll
  for (int offset = 0; offset < kPlacedStretch; offset += kPlacingThreads) {
    if (const Index column = first + offset; column < columns) to[row * stride + column] = from[row * columns + column];
  }
}

/// Queues the copying of from[rows,columns] into rows that are `stride` apart.
template <class Element>
void place_columns(const Element* from, Index rows, Index columns, Element* to, Index stride, cudaStream_t stream) {
  launch(place_stretches<Element>, {narrow(rows) * blocks_for(columns, kPlacedStretch), kPlacingThreads, stream}, from,
         narrow(columns), to, narrow(stride));
}

}  // namespace bench::gpu
