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

template <class Element>
__global__ void transpose_squares(const Element* __restrict__ from, int rows, int columns, Element* __restrict__ to) {
  __shared__ float square[kTransposeSide][kTransposeSide + 1];
  const unsigned across = (columns - 1) / kTransposeSide + 1;
  const unsigned down = (rows - 1) / kTransposeSide + 1;
  const unsigned left = blockIdx.x % across * kTransposeSide;
  const unsigned top = blockIdx.x / across % down * kTransposeSide;
  const unsigned matrix = blockIdx.x / across / down * rows * columns;
  const auto inside = [&](int row, int column) { return row < rows && column < columns; };
  wait_for_earlier_kernels();
  admit_next_kernel_if_small();
#pragma unroll
  for (int first = 0; first < kTransposeSide; first += kTransposeRows) {
    if (const unsigned i = first + threadIdx.y; inside(top + i, left + threadIdx.x))
      square[i][threadIdx.x] = from[matrix + (top + i) * columns + left + threadIdx.x];
  }
  __syncthreads();
#pragma unroll
  for (int first = 0; first < kTransposeSide; first += kTransposeRows) {
    if (const unsigned i = first + threadIdx.y; inside(top + threadIdx.x, left + i))
      to[matrix + (left + i) * rows + top + threadIdx.x] = square[threadIdx.x][i];
  }
}

/// A line has `length` elements. `from_steps` and `to_steps` lead to the next line (x), and along a line (y).
template <class Element>
__global__ void transpose_lines(const Element* __restrict__ from, int2 from_steps, Element* __restrict__ to,
                                int2 to_steps, int lines, int length, int threads) {
  wait_for_earlier_kernels();
  admit_next_kernel_if_small();
  if (grid_thread() >= threads) return;
  const int line = static_cast<int>(grid_thread()) % lines;
  const int matrix = (static_cast<int>(grid_thread()) - line) * length;
#pragma unroll 3
  for (int i = 0; i < length; ++i)
    to[matrix + line * to_steps.x + i * to_steps.y] = from[matrix + line * from_steps.x + i * from_steps.y];
}

/// Transposes from[count,rows,columns] into to[count,columns,rows].
template <class Element>
void transpose(const Element* from, Index count, Index rows, Index columns, Element* to, cudaStream_t stream) {
  const int length = narrow(std::min(rows, columns));
  const int lines = narrow(std::max(rows, columns));
  if (length <= kTransposeSide / 3) {
    constexpr int kThreads = 256;
    const int2 packed{length, 1};
    const int2 spread{1, lines};
    const bool rows_are_lines = columns == length;
    launch_early(transpose_lines<Element>, {blocks_for(count * lines, kThreads), kThreads, stream}, from,
                 rows_are_lines ? packed : spread, to, rows_are_lines ? spread : packed, lines, length,
                 narrow(count * lines));
    return;
  }
  const unsigned blocks = count * blocks_for(rows, kTransposeSide) * blocks_for(columns, kTransposeSide);
  launch_early(transpose_squares<Element>, {blocks, dim3(kTransposeSide, kTransposeRows), stream}, from, narrow(rows),
               narrow(columns), to);
}

}  // namespace bench::gpu
