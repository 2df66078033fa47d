// Copies a range of columns between two row-major matrices of any alignment.
// Mapping: a block takes a stretch of one row, and its threads take turns along it.
#pragma once

#include "kernels/backends/cuda/kernel.cuh"

namespace bench::gpu {

/// A matrix of `width` columns, from its column `first` on.
template <class Element>
struct Columns {
  Element* data;
  Index width;
  Index first = 0;
};

inline constexpr int kCopyThreads = 128;
inline constexpr int kCopiesPerThread = 8;

template <class Element>
__global__ void copy_stretches(Columns<const Element> from, Columns<Element> to, Index count, unsigned stretches) {
  const Index row = blockIdx.x / stretches;
  const Index start = Index{blockIdx.x % stretches} * kCopyThreads * kCopiesPerThread + threadIdx.x;
  Element values[kCopiesPerThread];
#pragma unroll
  for (int i = 0; i < kCopiesPerThread; ++i) {
    const Index column = from.first + start + Index{i} * kCopyThreads;
    values[i] = column >= 0 && column < from.width ? from.data[row * from.width + column] : Element{};
  }
#pragma unroll
  for (int i = 0; i < kCopiesPerThread; ++i) {
    const Index column = start + Index{i} * kCopyThreads;
    if (column < count) to.data[row * to.width + to.first + column] = values[i];
  }
}

/// Queues the copying of `count` columns. Those that lie outside the source are zeros.
template <class Element>
void copy_columns(Columns<const Element> from, Columns<Element> to, Index rows, Index count, cudaStream_t stream) {
  const unsigned stretches = blocks_for(count, kCopyThreads * kCopiesPerThread);
  launch(copy_stretches<Element>, {narrow(rows) * stretches, kCopyThreads, stream}, from, to, count, stretches);
}

}  // namespace bench::gpu
