// Batched matrix transposition. A square passes through shared memory, so that both the reads and the writes of global
// memory run along rows.
// Mapping: a block takes one square of one matrix. A warp reads and writes whole rows of it. Where a side is much
// shorter than a square, a thread takes one line of that side instead.
// Limits: 32-bit indices.
#pragma once

#include "kernels/backends/cuda/early_launch.cuh"

namespace bench::gpu {

inline constexpr int kTransposeSide = 32;
inline constexpr int kTransposeRows = 4;

/// The matrices of a transposition may be some columns of wider ones. Source columns that lie outside are zeros.
struct Columns {
  explicit Columns(Index width, Index first = 0) : width(width), first(first) {}

  unsigned width;
  unsigned first;  ///< A negative one wraps around.
};

/// Rows and columns are those of the source.
struct Transposition {
  [[nodiscard]] __device__ bool is_stored(unsigned column) const { return from.first + column < from.width; }
  [[nodiscard]] __device__ unsigned source(unsigned matrix, unsigned row, unsigned column) const {
    return (matrix * rows + row) * from.width + from.first + column;
  }
  [[nodiscard]] __device__ unsigned target(unsigned matrix, unsigned row, unsigned column) const {
    return (matrix * columns + column) * to.width + to.first + row;
  }

  unsigned rows, columns;
  Columns from, to;
};

template <class Element>
__global__ void transpose_squares(Transposition sizes, const Element* __restrict__ from, Element* __restrict__ to) {
  __shared__ float square[kTransposeSide][kTransposeSide + 1];
  const unsigned across = (sizes.columns - 1) / kTransposeSide + 1;
  const unsigned down = (sizes.rows - 1) / kTransposeSide + 1;
  const unsigned left = blockIdx.x % across * kTransposeSide;
  const unsigned top = blockIdx.x / across % down * kTransposeSide;
  const unsigned matrix = blockIdx.x / across / down;
  const auto inside = [&](unsigned row, unsigned column) { return row < sizes.rows && column < sizes.columns; };
  wait_for_earlier_kernels();
  admit_next_kernel_if_small();
#pragma unroll
  for (int first = 0; first < kTransposeSide; first += kTransposeRows) {
    const unsigned i = first + threadIdx.y;
    const unsigned column = left + threadIdx.x;
    square[i][threadIdx.x] =
        inside(top + i, column) && sizes.is_stored(column) ? from[sizes.source(matrix, top + i, column)] : Element{};
  }
  __syncthreads();
#pragma unroll
  for (int first = 0; first < kTransposeSide; first += kTransposeRows) {
    if (const unsigned i = first + threadIdx.y; inside(top + threadIdx.x, left + i))
      to[sizes.target(matrix, top + threadIdx.x, left + i)] = square[threadIdx.x][i];
  }
}

template <class Element, bool kRowsAreLines>
__global__ void transpose_lines(Transposition sizes, int threads, const Element* __restrict__ from,
                                Element* __restrict__ to) {
  wait_for_earlier_kernels();
  admit_next_kernel_if_small();
  if (grid_thread() >= threads) return;
  const unsigned lines = kRowsAreLines ? sizes.rows : sizes.columns;
  const unsigned line = static_cast<unsigned>(grid_thread()) % lines;
  const unsigned matrix = static_cast<unsigned>(grid_thread()) / lines;
#pragma unroll 3
  for (unsigned i = 0; i < (kRowsAreLines ? sizes.columns : sizes.rows); ++i) {
    const unsigned row = kRowsAreLines ? line : i;
    const unsigned column = kRowsAreLines ? i : line;
    to[sizes.target(matrix, row, column)] =
        sizes.is_stored(column) ? from[sizes.source(matrix, row, column)] : Element{};
  }
}

/// Transposes from[count,rows,columns] into to[count,columns,rows], each of which lies within its `Columns`.
template <class Element>
void transpose(const Element* from, Columns source, Index count, Index rows, Index columns, Element* to, Columns target,
               cudaStream_t stream) {
  const Transposition sizes{static_cast<unsigned>(rows), static_cast<unsigned>(columns), source, target};
  if (std::min(rows, columns) <= kTransposeSide / 3) {
    constexpr int kThreads = 256;
    const Index threads = count * std::max(rows, columns);
    launch_early(columns <= rows ? transpose_lines<Element, true> : transpose_lines<Element, false>,
                 {blocks_for(threads, kThreads), kThreads, stream}, sizes, narrow(threads), from, to);
    return;
  }
  const unsigned blocks = count * blocks_for(rows, kTransposeSide) * blocks_for(columns, kTransposeSide);
  launch_early(transpose_squares<Element>, {blocks, dim3(kTransposeSide, kTransposeRows), stream}, sizes, from, to);
}

}  // namespace bench::gpu
