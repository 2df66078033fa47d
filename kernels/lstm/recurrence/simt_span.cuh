// Multiplies one span with ordinary multiply-adds, as strict fp32 must.
// Mapping: lane l has kColumns neighbouring columns, chosen by l % kColumnLanes, and the 16 bytes l / kColumnLanes of
// the span. So neighbouring lanes read the same bytes of a message, which shared memory serves at twice the rate.
#pragma once

#include "kernels/lstm/recurrence/pass.cuh"

namespace bench::lstm {

/// The weights as [block of columns, span, vector, lane]. A lane's vectors hold [depth, column].
struct SimtOrder {
  int column_lanes, columns, spans;

  __device__ int2 operator()(int vector, int element, int size) const {
    const int lane = vector % gpu::kWarp;
    const int own = vector / gpu::kWarp % columns * size + element;
    const int span = vector / (gpu::kWarp * columns);
    return {(span / spans * column_lanes + lane % column_lanes) * columns + own % columns,
            (span % spans * gpu::kWarp + lane) / column_lanes * size + own / columns};
  }
};

/// `weights(i)` gives this lane's vectors of the span, in SimtOrder, and `message(row)` its vector of a batch row.
template <class Element, int kRows, int kColumns>
__device__ __forceinline__ void multiply_and_add(float (&sums)[kRows][kColumns], auto weights, auto message) {
  constexpr int kSize = gpu::Vector<Element>::kSize;
  constexpr int kRowsAtOnce = kRows % 4 == 0 ? 4 : kRows / (1 + kRows / 8);
  static_assert(kRows % kRowsAtOnce == 0);
  gpu::Vector<Element> right[kColumns];
#pragma unroll
  for (int i = 0; i < kColumns; ++i) right[i] = gpu::vector_of<Element>(weights(i));
#pragma unroll
  for (int first = 0; first < kRows; first += kRowsAtOnce) {
    gpu::Vector<Element> left[kRowsAtOnce];
#pragma unroll
    for (int row = 0; row < kRowsAtOnce; ++row) left[row] = gpu::vector_of<Element>(message(first + row));
    // The rows go in alternating directions, so that each multiply-add reuses an operand of the one before.
#pragma unroll
    for (int step = 0; step < kSize * kRowsAtOnce * kColumns; ++step) {
      const int k = step / (kRowsAtOnce * kColumns);
      const int row = step / kColumns % kRowsAtOnce;
      const int column = row % 2 == 0 ? step % kColumns : kColumns - 1 - step % kColumns;
      const int at = k * kColumns + column;
      sums[first + row][column] +=
          static_cast<float>(left[row].at[k]) * static_cast<float>(right[at / kSize].at[at % kSize]);
    }
  }
}

/// Adds up the values of the lanes that differ by `distance`, and by each higher power of two.
template <int kCount>
__device__ __forceinline__ void add_across_lanes(float (&values)[kCount], int distance) {
#pragma unroll
  for (; distance < gpu::kWarp; distance *= 2) {
#pragma unroll
    for (float& value : values) value += __shfl_xor_sync(gpu::kAllLanes, value, distance);
  }
}

}  // namespace bench::lstm
