// The multipliers of the grid recurrences. Each of a block's warps holds all the block's columns over its own slice of
// the message's length, so it needs that slice alone and waits for no other warp. A multiplier gives:
//   kColumns, kSlice   the block's columns, and the elements of a warp's slice
//   part_bytes(rows)   the size of a warp's part of a slot
//   place(row, k)      where in that part an element is
//   multiply_polled    multiplies a part as it arrives in global memory, and writes the sums as floats [row,kPitch]
//   multiply_staged    the same for a part in shared memory; it calls `release` when it has read that
#pragma once

#include "kernels/lstm/recurrence/polling.cuh"
#include "kernels/lstm/recurrence/simt_span.cuh"
#include "kernels/lstm/recurrence/tensor_span.cuh"
#include "kernels/matmul/ptx/async_copy.cuh"

namespace bench::lstm {

inline constexpr int kGridWarps = 8;
inline constexpr int kGridThreads = kGridWarps * gpu::kWarp;

/// A lane's kCount vectors of weights, kept for the whole launch. Those that the registers cannot hold are in shared
/// memory, spread evenly among the others.
template <int kCount>
class HeldWeights {
  static constexpr int kMostInRegisters = 36;
  static constexpr int kInShared = kCount > kMostInRegisters ? kCount - kMostInRegisters : 0;

 public:
  static constexpr int kWarpBytes = kInShared * kWarpVectorBytes;

  /// `packed` and `shared` are the lane's own.
  __device__ HeldWeights(const uint4* packed, unsigned shared) : shared_(shared) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if (is_shared(i)) {
        gpu::ptx::copy_async(shared_ + shared_before(i) * kWarpVectorBytes, packed + i * gpu::kWarp);
      } else {
        registers_[i - shared_before(i)] = packed[i * gpu::kWarp];
      }
    }
    gpu::ptx::commit_copies();
  }

  /// Must come before their first use.
  __device__ static void await() { gpu::ptx::wait_for_copies<0>(); }

  __device__ __forceinline__ uint4 operator[](int i) const {
    return is_shared(i) ? gpu::ptx::load_shared<uint4>(shared_ + shared_before(i) * kWarpVectorBytes)
                        : registers_[i - shared_before(i)];
  }

 private:
  __device__ static constexpr int shared_before(int i) { return (i * kInShared + kCount - 1) / kCount; }
  __device__ static constexpr bool is_shared(int i) { return shared_before(i + 1) > shared_before(i); }

  unsigned shared_;
  uint4 registers_[kCount - kInShared];
};

/// A part is [span, 8 rows, 64 bytes], so the vectors that a lane receives are its operands.
template <class Stored, int kTiles, int kSpans>
struct TensorMultiplier {
  using Element = Stored;
  using Weights = HeldWeights<2 * kTiles * kSpans>;
  static constexpr int kColumns = kTiles * kTileColumns;
  static constexpr int kPitch = kColumns + 4;
  static constexpr int kSlice = kSpans * kSpanBytes / sizeof(Element);
  static constexpr int kInboxes = 0;
  static constexpr bool kUsesTensorCores = true;

  static TensorOrder order() { return {kTiles, kGridWarps * kSpans}; }
  __host__ __device__ static int part_bytes(int /*rows*/) { return kSpans * kWarpVectorBytes; }
  __device__ static int place(int row, int k) {
    const int byte = k * sizeof(Element);
    return byte / kSpanBytes * kWarpVectorBytes + row * kSpanBytes + byte % kSpanBytes;
  }

  /// `from` is the lane's first vector.
  __device__ __forceinline__ static void multiply_polled(const Weights& weights, const char* from, int rows,
                                                         unsigned /*inbox*/, unsigned to) {
    uint4 messages[kSpans];
    poll<Element>(messages, from, [&](int) { return static_cast<int>(threadIdx.x % gpu::kWarp) < 4 * rows; });
    multiply(weights, messages, to);
  }

  __device__ __forceinline__ static void multiply_staged(const Weights& weights, unsigned part, int /*rows*/,
                                                         unsigned to, auto release) {
    uint4 messages[kSpans];
#pragma unroll
    for (int i = 0; i < kSpans; ++i)
      messages[i] = gpu::ptx::load_shared<uint4>(part + i * kWarpVectorBytes + threadIdx.x % gpu::kWarp * 16);
    release();
    multiply(weights, messages, to);
  }

 private:
  __device__ __forceinline__ static void multiply(const Weights& weights, const uint4 (&messages)[kSpans],
                                                  unsigned to) {
    constexpr int kChains = sizeof(Element) == 2 ? ceil_div(4, kTiles) : 1;  // To hide the latency of mma.
    float4 sums[kChains][kTiles] = {};
#pragma unroll
    for (int span = 0; span < kSpans; ++span) {
      multiply_on_tensor_cores<Element, kTiles, 1>(
          sums[span % kChains], [&](int at) { return weights[span * 2 * kTiles + at]; }, messages + span);
    }
#pragma unroll
    for (int tile = 0; tile < kTiles; ++tile) {
#pragma unroll
      for (int chain = 1; chain < kChains; ++chain) sums[0][tile] = sums[0][tile] + sums[chain][tile];
      store_tile<kPitch>(to + tile * kTileColumns * sizeof(float), sums[0][tile]);
    }
  }
};

/// A part is [row, slice]. The lanes share its vectors through an inbox in shared memory, and take two rows at a time.
template <int kColumnLanes, int kLaneColumns, int kSpans>
struct SimtMultiplier {
  using Element = float;
  using Weights = HeldWeights<kLaneColumns * kSpans>;
  static constexpr int kColumns = kColumnLanes * kLaneColumns;
  static constexpr int kPitch = kColumns + 4;
  static constexpr int kSlice = kSpans * gpu::kWarp / kColumnLanes * 4;
  static constexpr int kInboxes = 1;
  static constexpr bool kUsesTensorCores = false;

  static SimtOrder order() { return {kColumnLanes, kLaneColumns, kGridWarps * kSpans}; }
  __host__ __device__ static int part_bytes(int rows) { return round_up(rows * kRowBytes, 128); }
  __device__ static int place(int row, int k) { return row * kRowBytes + k * sizeof(float); }

  __device__ __forceinline__ static void multiply_polled(const Weights& weights, const char* from, int rows,
                                                         unsigned inbox, unsigned to) {
    constexpr int kForTwoRows = ceil_div(2 * kRowBytes, kWarpVectorBytes);
    constexpr int kAtOnce = kRowBytes < 512 ? kTileRows * kRowBytes / kWarpVectorBytes : 8;
    if (rows <= 2) {
      receive<kForTwoRows>(from, rows * kRowBytes, inbox);
    } else {
#pragma unroll 1
      for (int at = 0; at < rows * kRowBytes; at += kAtOnce * kWarpVectorBytes)
        receive<kAtOnce>(from + at, rows * kRowBytes - at, inbox + at);
    }
    __syncwarp();
    multiply_staged(weights, inbox, rows, to, [] {});
  }

  __device__ __forceinline__ static void multiply_staged(const Weights& weights, unsigned part, int rows, unsigned to,
                                                         auto release) {
    if (rows % 2 == 1)
      multiply_rows<1>(weights, part + (rows - 1) * kRowBytes, to + (rows - 1) * kPitch * sizeof(float));
#pragma unroll 1
    for (; rows > 1; rows -= 2, part += 2 * kRowBytes, to += 2 * kPitch * sizeof(float))
      multiply_rows<2>(weights, part, to);
    release();
  }

 private:
  static constexpr int kRowBytes = kSlice * sizeof(float);
  static constexpr int kHalf = kLaneColumns / 2;

  template <int kCount>
  __device__ __forceinline__ static void receive(const char* from, int bytes, unsigned inbox) {
    const int own = threadIdx.x % gpu::kWarp * 16;
    const auto is_wanted = [left = bytes - own](int i) { return i * kWarpVectorBytes < left; };
    uint4 vectors[kCount];
    poll<float>(vectors, from, is_wanted);
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      if (is_wanted(i)) gpu::ptx::store_shared(inbox + i * kWarpVectorBytes + own, vectors[i]);
    }
  }

  /// The lanes add up their sums by trading halves: first a row, and then half the columns. Every other lane along the
  /// depth takes the two rows in the opposite order, so that all trade their last.
  template <int kRows>
  __device__ __forceinline__ static void multiply_rows(const Weights& weights, unsigned inbox, unsigned to) {
    const int lane = threadIdx.x % gpu::kWarp;
    const int along = lane / kColumnLanes;
    const int own_row = along % kRows;
    const bool has_upper_half = along / 2 % 2 == 1;
    float sums[kRows][kLaneColumns] = {};
#pragma unroll
    for (int span = 0; span < kSpans; ++span) {
      multiply_and_add<float>(
          sums, [&](int at) { return weights[span * kLaneColumns + at]; },
          [&](int row) {
            return gpu::ptx::load_shared<uint4>(inbox + (row ^ own_row) * kRowBytes + along * 16 +
                                                span * (kRowBytes / kSpans));
          });
    }
#pragma unroll
    for (int i = 0; i < kLaneColumns; ++i)
      sums[0][i] += __shfl_xor_sync(gpu::kAllLanes, sums[kRows - 1][i], kColumnLanes);
    float half[kHalf];
#pragma unroll
    for (int i = 0; i < kHalf; ++i) {
      const float lower = sums[0][i];
      const float upper = sums[0][kHalf + i];
      half[i] = (has_upper_half ? upper : lower) +
                __shfl_xor_sync(gpu::kAllLanes, has_upper_half ? lower : upper, 2 * kColumnLanes);
    }
    add_across_lanes(half, 4 * kColumnLanes);
    to += (own_row * kPitch + lane % kColumnLanes * kLaneColumns + (has_upper_half ? kHalf : 0)) * sizeof(float);
    const bool stores = along < 4 && along % 2 == own_row;
#pragma unroll
    for (int i = 0; i < kHalf; ++i) {
      if (stores) gpu::ptx::store_shared(to + i * sizeof(float), half[i]);
    }
  }
};

}  // namespace bench::lstm
