// A block's recurrent weights, held in registers for the whole sequence, and their product with a chunk of h.
// Each core writes one float4 of gate sums for every row, slice and unit. kDepth is the length of one slice.
#pragma once

#include "kernels/backends/cuda/ptx.cuh"
#include "kernels/lstm/persistent/plan.cuh"

namespace bench::lstm {

/// A vector of one unit's weights for one gate; zeros for a unit past the last.
template <class Element>
__device__ __forceinline__ gpu::Vector<Element> load_weights(const OwnLayer<Element>& layer, int gate, int unit,
                                                             int k) {
  const Element* row = layer.recurrent_weights + (gate * layer.hidden + min(unit, layer.hidden - 1)) * layer.hidden;
  return gpu::load_in_row(row, k, unit < layer.hidden ? layer.hidden : 0,
                          gpu::rows_are_aligned(layer.recurrent_weights, layer.hidden));
}

/// fp32: a thread has one unit's four gates over one slice. Neighbouring lanes share the slice, so h is broadcast.
template <int kSliceDepth>
class SimtCore {
 public:
  using Element = float;
  static constexpr int kDepth = kSliceDepth;
  static constexpr int kUnitsTogether = 1;
  static constexpr int kThreadsTogether = 1;
  static constexpr int kSharedVectors = 0;

  static int pitch(int length) { return round_up(length, 4); }
  static int inbox_rows(int chunk) { return chunk; }

  __device__ SimtCore(const OwnLayer<float>& layer, const Plan& plan, uint4* /*shared*/)
      : slice_(threadIdx.x / plan.units) {
    const int unit = blockIdx.x * plan.units + threadIdx.x % plan.units;
#pragma unroll
    for (int i = 0; i < kVectors; ++i) {
#pragma unroll
      for (int gate = 0; gate < kGates; ++gate)
        weights_[i][gate] = load_weights(layer, gate, unit, (i * plan.slices + slice_) * 4);
    }
  }

  __device__ __forceinline__ void multiply(const Plan& plan, const float* hidden, int rows, float4* sums) const {
    if (slice_ >= plan.slices) return;
    for (int row = 0; row < rows; ++row) {
      float4 sum{};
#pragma unroll
      for (int i = 0; i < kVectors; ++i) {
        const gpu::Vector<float> h = gpu::load_vector(hidden + row * plan.pitch + (i * plan.slices + slice_) * 4);
#pragma unroll
        for (int j = 0; j < 4; ++j) {
          sum.x += weights_[i][0].at[j] * h.at[j];
          sum.y += weights_[i][1].at[j] * h.at[j];
          sum.z += weights_[i][2].at[j] * h.at[j];
          sum.w += weights_[i][3].at[j] * h.at[j];
        }
      }
      sums[row * plan.sums_pitch() + threadIdx.x] = sum;
    }
  }

 private:
  static constexpr int kVectors = kDepth / 4;

  int slice_;
  gpu::Vector<float> weights_[kVectors][kGates];
};

/// fp16 and bf16: a warp has eight units over one slice, as the left operands of mma, with the chunk's rows as its
/// eight columns. Two 16-row operands hold the gates (input, forget) and (cell, output), so a lane ends with all four.
/// A slice is made of spans 32 deep; those that the registers cannot take stay in shared memory.
template <class Stored, int kRegisterSpans, int kSharedSpans = 0>
class MmaCore {
 public:
  using Element = Stored;
  static constexpr int kDepth = 32 * (kRegisterSpans + kSharedSpans);
  static constexpr int kUnitsTogether = 8;
  static constexpr int kThreadsTogether = gpu::kWarp;
  static constexpr int kSharedVectors = kSharedSpans * 4 * kRecurrenceThreads;

  /// Two rows that are read together then cover all the banks.
  static int pitch(int length) { return round_up(length, 64) + 32; }
  static int inbox_rows(int /*chunk*/) { return kLargestChunk; }

  __device__ MmaCore(const OwnLayer<Element>& layer, const Plan& plan, uint4* shared)
      : unit_(threadIdx.x / gpu::kWarp * 8 % plan.units + threadIdx.x % gpu::kWarp / 4),
        slice_(threadIdx.x / gpu::kWarp * 8 / plan.units),
        shared_(shared + threadIdx.x) {
#pragma unroll
    for (int span = 0; span < kRegisterSpans + kSharedSpans; ++span) {
#pragma unroll
      for (int pair = 0; pair < 2; ++pair) {
        // The order along the depth is free as long as h has the same, so one 16-byte read serves two mma.
        const int unit = blockIdx.x * plan.units + unit_;
        const uint4 upper = gpu::bits_of(load_weights(layer, 2 * pair, unit, depth_of(plan, span)));
        const uint4 lower = gpu::bits_of(load_weights(layer, 2 * pair + 1, unit, depth_of(plan, span)));
        keep(span, 2 * pair, {upper.x, lower.x, upper.y, lower.y});
        keep(span, 2 * pair + 1, {upper.z, lower.z, upper.w, lower.w});
      }
    }
  }

  __device__ __forceinline__ void multiply(const Plan& plan, const Element* hidden, int rows, float4* sums) const {
    if (slice_ >= plan.slices) return;
    const int lane = threadIdx.x % gpu::kWarp;
    float4 chains[4] = {};  // Independent, to hide the latency of mma.
#pragma unroll
    for (int span = 0; span < kRegisterSpans + kSharedSpans; ++span) {
      const uint4 h = *reinterpret_cast<const uint4*>(hidden + lane / 4 * plan.pitch + depth_of(plan, span));
#pragma unroll
      for (int i = 0; i < 4; ++i)
        gpu::ptx::mma<Element>(chains[i], kept(span, i), i % 2 == 0 ? uint2{h.x, h.y} : uint2{h.z, h.w});
    }
    const float4 first = chains[0] + chains[1];
    const float4 second = chains[2] + chains[3];
    const int row = lane % 4 * 2;
    float4* to = sums + row * plan.sums_pitch() + slice_ * plan.units + unit_;
    if (row < rows) to[0] = {first.x, first.z, second.x, second.z};
    if (row + 1 < rows) to[plan.sums_pitch()] = {first.y, first.w, second.y, second.w};
  }

 private:
  __device__ int depth_of(const Plan& /*plan*/, int span) const {
    return slice_ * kDepth + span * 32 + threadIdx.x % 4 * 8;
  }

  __device__ __forceinline__ void keep(int span, int i, uint4 operand) {
    if (span < kRegisterSpans) {
      registers_[span][i] = operand;
    } else {
      shared_[((span - kRegisterSpans) * 4 + i) * kRecurrenceThreads] = operand;
    }
  }
  __device__ __forceinline__ uint4 kept(int span, int i) const {
    return span < kRegisterSpans ? registers_[span][i]
                                 : shared_[((span - kRegisterSpans) * 4 + i) * kRecurrenceThreads];
  }

  int unit_;
  int slice_;
  uint4* shared_;
  uint4 registers_[kRegisterSpans][4];
};

}  // namespace bench::lstm
