// Splits fp32 operands into two fp16 pieces each, and decides whether that is accurate enough for this data.
// A line is scaled by a power of two, so that its largest element lies just below fp16's largest. An element is then
// its high piece plus its low piece to 23 bits, unless it is so small that the low piece underflows. That leaves an
// error of at most 2⁻³⁹ of the line's largest element. Call an element small if it is under 2⁻⁷ of that. If a row of a
// and a column of b have at most 2k/3 small ones between them, then k/3 of their products are over 2⁻¹⁴ of the largest
// possible, and the underflow is within 2⁻²⁴ of the sum of the products' sizes: one rounding in fp32.
// Mapping: a block takes kBlockLines lines, and reads them twice. A thread takes runs of 16 along the depth of one
// line.
// Limits: the pieces are K-major. Each 128 bytes hold 32 high pieces and then their 32 low ones.
#pragma once

#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/backends/cuda/last_block.cuh"
#include "kernels/backends/cuda/vector.cuh"

namespace bench::gpu::emulated {

inline constexpr int kBlockLines = 32;
inline constexpr int kSplitThreads = 1024;
inline constexpr int kPieceGroup = 32;
inline constexpr int kRun = 16;

struct SplitOperand {
  const float* data;
  int lines;
  bool is_k_major;
  __half* pieces;  ///< [lines, 2 × the depth, filled up to whole groups]
  float* scales;   ///< For each line, what its pieces have to be multiplied by.
};

/// The purposes of the operands' scratch memory.
inline constexpr const char* kLeftPieces = "left pieces";
inline constexpr const char* kRightPieces = "right pieces";

/// Starts as zeros. Only `needs_strict` outlasts a launch.
struct Verdict {
  int most_small[2];  ///< In any line of a, and of b.
  unsigned finished_blocks;
  int needs_strict;
};

__device__ __forceinline__ void load_run(const SplitOperand& from, int depth, int line, int k, float (&run)[kRun]) {
  const Index step = from.is_k_major ? 1 : from.lines;
  const float* first = from.data + (from.is_k_major ? Index{line} * depth : line) + k * step;
  if (from.is_k_major && depth % 4 == 0 && k + kRun <= depth) {
#pragma unroll
    for (int i = 0; i < kRun; i += 4) {
      const Vector<float> four = load_vector(first + i);
      memcpy(run + i, &four, sizeof four);
    }
  } else {
#pragma unroll
    for (int i = 0; i < kRun; ++i) run[i] = k + i < depth ? first[i * step] : 0;
  }
}

__device__ __forceinline__ void store_pieces(const float (&run)[kRun], float scale, __half* to) {
#pragma unroll
  for (int first = 0; first < kRun; first += Vector<__half>::kSize) {
    Vector<__half> high;
    Vector<__half> low;
#pragma unroll
    for (int i = 0; i < Vector<__half>::kSize; ++i) {
      high.at[i] = run[first + i] * scale;
      low.at[i] = run[first + i] * scale - __half2float(high.at[i]);
    }
    store_vector(to + first, high);
    store_vector(to + first + kPieceGroup, low);
  }
}

/// Adds the run's small elements to `small`. In a line that is out of range, all count.
__device__ __forceinline__ void count_small(const float (&run)[kRun], int k, int depth, bool is_in_range, float largest,
                                            int& small) {
#pragma unroll
  for (int i = 0; i < kRun; ++i) small += k + i < depth && (!is_in_range || fabsf(run[i]) < largest / 128) ? 1 : 0;
}

static __global__ __launch_bounds__(kSplitThreads) void split_operands(SplitOperand a, SplitOperand b, int depth,
                                                                       Verdict* verdict) {
  constexpr int kLineThreads = kSplitThreads / kBlockLines;
  constexpr int kMostExponent = 40;  // Within this, no scale and no scaled sum leaves fp32's range.
  __shared__ int largest_bits[kBlockLines];
  __shared__ int small_counts[kBlockLines];
  const unsigned blocks_of_a = ceil_div(a.lines, kBlockLines);
  const bool is_b = blockIdx.x >= blocks_of_a;
  const SplitOperand operand = is_b ? b : a;
  const int own = operand.is_k_major ? threadIdx.x / kLineThreads : threadIdx.x % kBlockLines;
  const int start = (operand.is_k_major ? threadIdx.x % kLineThreads : threadIdx.x / kBlockLines) * kRun;
  const int line = (blockIdx.x - (is_b ? blocks_of_a : 0)) * kBlockLines + own;
  const int padded_depth = line < operand.lines ? round_up(depth, kPieceGroup) : 0;
  if (threadIdx.x < kBlockLines) largest_bits[threadIdx.x] = small_counts[threadIdx.x] = 0;
  __syncthreads();
  wait_for_earlier_kernels();

  // Find each line's largest size. As bits, sizes keep their order, and NaN is the largest.
  float run[kRun];
  int bits = 0;
  for (int k = start; k < padded_depth; k += kLineThreads * kRun) {
    load_run(operand, depth, line, k, run);
#pragma unroll
    for (const float value : run) bits = max(bits, __float_as_int(value) & std::numeric_limits<int>::max());
  }
  atomicMax(&largest_bits[own], bits);
  __syncthreads();
  const float largest = __int_as_float(largest_bits[own]);
  const int exponent = largest == 0 ? 0 : (largest_bits[own] >> 23) - 127;
  const bool is_in_range = abs(exponent) <= kMostExponent;
  const float scale = is_in_range ? ldexpf(1, 14 - exponent) : 0;

  // Split, and count the small elements. A line of zeros has none.
  int small = 0;
  for (int k = start; k < padded_depth; k += kLineThreads * kRun) {
    load_run(operand, depth, line, k, run);
    store_pieces(run, scale,
                 operand.pieces + Index{line} * 2 * padded_depth + (k + Index{k} / kPieceGroup * kPieceGroup));
    count_small(run, k, depth, is_in_range, largest, small);
  }
  if (start == 0 && line < operand.lines) operand.scales[line] = 1 / scale;
  atomicAdd(&small_counts[own], small);
  __syncthreads();

  // The last block gives the verdict.
  if (threadIdx.x < kWarp) {
    const int most = __reduce_max_sync(kAllLanes, small_counts[threadIdx.x]);
    if (threadIdx.x == 0) atomicMax(&verdict->most_small[is_b ? 1 : 0], most);
  }
  if (!is_last_to_arrive(&verdict->finished_blocks, gridDim.x) || threadIdx.x > 0) return;
  const Index together = Index{atomicExch(&verdict->most_small[0], 0)} + atomicExch(&verdict->most_small[1], 0);
  verdict->needs_strict = 3 * together > Index{2} * depth ? 1 : 0;
}

}  // namespace bench::gpu::emulated
