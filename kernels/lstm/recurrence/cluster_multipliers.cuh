// The multipliers of the cluster recurrence. A warp holds kUnits units over the whole message, so their sums never
// leave it, and it takes up to 32 / kUnits batch rows. The messages are [span of 32 units, 8 rows, unit] in shared
// memory. A multiplier gives:
//   unit(), row()   which of the warp's units, and which batch row, this lane gets the sums of
#pragma once

#include "kernels/lstm/recurrence/ptx.cuh"
#include "kernels/lstm/recurrence/simt_span.cuh"
#include "kernels/lstm/recurrence/tensor_span.cuh"

namespace bench::lstm {

inline constexpr int kSpanUnits = 32;

template <class Stored, int kMessageSpans>
class WarpOnTensorCores {
 public:
  using Element = Stored;
  static constexpr int kSpans = kMessageSpans;
  static constexpr int kUnits = 4;
  static constexpr int kVectors = 2 * kSpans;

  static TensorOrder order() { return {1, kSpans}; }
  __device__ static int unit() { return threadIdx.x % gpu::kWarp / 8; }
  __device__ static int row() { return threadIdx.x % 4 * 2 + threadIdx.x / 4 % 2; }

  __device__ explicit WarpOnTensorCores(int rows)
      : reads_(
            gpu::ptx::in_register(min(threadIdx.x % gpu::kWarp / 4, rows - 1U) * kSpanBytes + threadIdx.x % 4 * 16)) {}

  __device__ __forceinline__ float4 operator()(const uint4 (&weights)[kVectors], unsigned inbox) const {
    constexpr int kChains = kSpans < 4 ? kSpans : 4;  // To hide the latency of mma.
    float4 chains[4] = {};
#pragma unroll
    for (int span = 0; span < kSpans; ++span) {
      const auto message = gpu::ptx::load_shared<uint4>(inbox + reads_ + span * kTileRows * kSpanBytes);
      multiply_on_tensor_cores<Element, 1, 1>(
          chains + span % kChains, [&](int i) { return weights[2 * span + i]; }, &message);
    }
    const float4 two = chains[0] + chains[1];
    const float4 sums = kChains > 2 ? two + (kChains == 3 ? chains[2] : chains[2] + chains[3]) : two;
    // A lane has two gates of two rows, and trades one row for the other two gates.
    const bool has_last_gates = threadIdx.x / 4 % 2 == 1;
    const float first = __shfl_xor_sync(gpu::kAllLanes, has_last_gates ? sums.x : sums.y, 4);
    const float second = __shfl_xor_sync(gpu::kAllLanes, has_last_gates ? sums.z : sums.w, 4);
    return has_last_gates ? float4{first, second, sums.y, sums.w} : float4{sums.x, sums.z, first, second};
  }

 private:
  unsigned reads_;
};

template <int kMessageSpans, int kWarpUnits = 4>
class WarpOfMultiplyAdds {
 public:
  using Element = float;
  static constexpr int kSpans = kMessageSpans;
  static constexpr int kUnits = kWarpUnits;
  static constexpr int kVectors = kUnits * kSpans;

  static SimtOrder order() { return {kUnits, 4, kVectors / 4}; }
  __device__ static int unit() { return threadIdx.x % kUnits; }
  __device__ static int row() { return threadIdx.x % gpu::kWarp / kUnits; }

  __device__ explicit WarpOfMultiplyAdds(int rows) : rows_(rows), row_(gpu::ptx::in_register(row())) {}

  __device__ __forceinline__ float4 operator()(const uint4 (&weights)[kVectors], unsigned inbox) const {
    inbox += row_ * 16;
    float4 own{};
    if (rows_ % 2 == 1) own = multiply_rows<1>(weights, inbox + (rows_ - 1) * kRowBytes);
#pragma unroll 1
    for (int pair = 0; pair < rows_ / 2; ++pair) {
      const float4 sums = multiply_rows<2>(weights, inbox + pair * 2 * kRowBytes);
      if (row_ / 2 == pair) own = sums;
    }
    return own;
  }

 private:
  static constexpr int kRowBytes = kSpanUnits * sizeof(float);

  /// The lanes of odd rows take the two rows in the opposite order, so that all keep their first and trade their last.
  template <int kRows>
  __device__ __forceinline__ float4 multiply_rows(const uint4 (&weights)[kVectors], unsigned from) const {
    float sums[kRows][4] = {};
#pragma unroll
    for (int turn = 0; turn < kVectors / 4; ++turn) {
      const int byte = turn * gpu::kWarp / kUnits * 16;
      const int offset = byte / kRowBytes * kTileRows * kRowBytes + byte % kRowBytes;
      multiply_and_add<float>(
          sums, [&](int i) { return weights[4 * turn + i]; },
          [&](int row) {
            return gpu::ptx::load_shared<uint4>(from + (row ^ (row_ & (kRows - 1))) * kRowBytes + offset);
          });
    }
    auto& own = sums[0];
#pragma unroll
    for (int i = 0; i < 4; ++i) own[i] += __shfl_xor_sync(gpu::kAllLanes, sums[kRows - 1][i], kUnits);
    add_across_lanes(own, 2 * kUnits);
    return {own[0], own[1], own[2], own[3]};
  }

  int rows_;
  unsigned row_;
};

}  // namespace bench::lstm
