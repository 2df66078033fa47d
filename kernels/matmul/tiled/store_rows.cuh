// The plain epilogue of the tiled product.
#pragma once

#include "kernels/backends/cuda/vector.cuh"

namespace bench::gpu {

/// Writes an accumulator to four neighbouring columns of a row-major matrix.
template <class Element>
struct StoreRows {
  StoreRows(Element* data, Index columns, Index stride, const int* only_if = nullptr, bool admits_next = false)
      : data(data),
        columns(columns),
        stride(stride),
        aligned(rows_are_aligned(data, 0) && (columns | stride) % 4 == 0),
        only_if(only_if),
        admits_next(admits_next) {}

  __device__ void operator()(int row, int column, float4 sums) const {
    if (aligned) return store_whole(row, column, sums);
    Element* to = data + static_cast<Index>(row) * stride + column;
    to[0] = sums.x;
    if (column + 1 < columns) to[1] = sums.y;
    if (column + 2 < columns) to[2] = sums.z;
    if (column + 3 < columns) to[3] = sums.w;
  }

  /// Only if `aligned`.
  __device__ void store_whole(int row, int column, float4 sums) const {
    store_four(data + static_cast<Index>(row) * stride + column, sums);
  }

  Element* data;
  int columns, stride;
  bool aligned;
  const int* only_if;  ///< If this points to a zero in device memory, the whole launch does nothing.
  bool admits_next;    ///< The next kernel may set itself up from the start of this one.
};

}  // namespace bench::gpu
