// The LSTM cell's arithmetic, always in fp32. A float4 holds the input, forget, cell and output gates.
#pragma once

#include "kernels/backends/cuda/math.cuh"
#include "kernels/rnn/problem.hpp"

namespace bench::lstm {

using namespace rnn;

inline constexpr int kGates = kLstmGates;

struct Cell {
  float4 gates;  ///< After their activations.
  float cell;
  float hidden;
};

/// The activations are as precise as a result of this type needs.
template <class Element>
__device__ __forceinline__ float squash(float value) {
  return sizeof(Element) == 2 ? gpu::rough_tanh(value) : gpu::quick_tanh(value);
}

template <class Element>
__device__ __forceinline__ Cell next_cell(float4 sums, float old_cell) {
  const auto gate = [](float sum) {
    return sizeof(Element) == 2 ? 0.5F * gpu::rough_tanh(0.5F * sum) + 0.5F : gpu::sigmoid(sum);
  };
  const float4 gates{gate(sums.x), gate(sums.y), squash<Element>(sums.z), gate(sums.w)};
  const float cell = gates.y * old_cell + gates.x * gates.z;
  return {gates, cell, gates.w * squash<Element>(cell)};
}

/// One unit's four values from an array [4,hidden] that starts at `first`.
__device__ __forceinline__ float4 gates_of(const auto& values, int first, int unit, int hidden) {
  const int at = first + unit;
  return {values[at], values[at + hidden], values[at + 2 * hidden], values[at + 3 * hidden]};
}

}  // namespace bench::lstm
