// Batched matrix transposition. A square passes through shared memory, so that both the reads and the writes of global
// memory run along rows.
// Mapping: a block takes one square of one matrix. A warp reads and writes whole rows of it.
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
  admit_next_kernel();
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

/// Transposes from[count,rows,columns] into to[count,columns,rows].
template <class Element>
void transpose(const Element* from, Index count, Index rows, Index columns, Element* to, cudaStream_t stream) {
  const unsigned blocks = count * blocks_for(rows, kTransposeSide) * blocks_for(columns, kTransposeSide);
  launch_early(transpose_squares<Element>, {blocks, dim3(kTransposeSide, kTransposeRows), stream}, from, narrow(rows),
               narrow(columns), to);
}

}  // namespace bench::gpu
