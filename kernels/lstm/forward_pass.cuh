// The forward arithmetic, in the terms of recurrence/pass.cuh. A unit's carry is its cell state.
#pragma once

#include "kernels/lstm/cuda_layer.cuh"

namespace bench::lstm {

template <class Stored>
struct ForwardPass {
  using Element = Stored;
  using Sums = float4;
  using Message = Element;
  using Constants = float4;
  using Loaded = gpu::Four<Element>;
  static constexpr const char* kLabel = "";
  struct Result {
    Message message;
    float carry;
    float4 gates;
  };

  [[nodiscard]] WeightMatrix<Element> weights() const { return {layer.parameters}; }

  [[nodiscard]] __host__ __device__ Rows<Element> messages(int step) const {
    if (step == 0) return {layer.first_hidden, layer.hidden, layer.hidden, layer.state()};
    const int step_size = layer.batch * layer.width();
    return {layer.y + (step - 1) * step_size, layer.hidden, layer.width(),
            (layer.steps - 2 * step + 1) * step_size + layer.hidden};
  }

  [[nodiscard]] __device__ Place place(const Site& site) const {
    return layer.place(site, site.direction == 0 ? site.step : layer.steps - 1 - site.step, layer.width());
  }
  [[nodiscard]] __device__ float first_carry(const Site& site) const {
    return layer.first_cell[layer.state_index(site)];
  }
  [[nodiscard]] __device__ Constants constants(int direction, int unit) const {
    return gates_of(layer.parameters, layer.parameters.bias(direction), unit, layer.hidden);
  }
  [[nodiscard]] __device__ Loaded load(const Place& at) const {
    return layer.gates == nullptr ? Loaded{} : layer.gates[at.gates];
  }
  __device__ static float4 prepare(Loaded input_sums, float4 bias) { return gpu::widened<Element>(input_sums) + bias; }

  __device__ static Result advance(float4 prepared, float4 sums, float old_cell) {
    const Cell next = next_cell<Element>(prepared + sums, old_cell);
    return {next.hidden, next.cell, next.gates};
  }

  __device__ void store(const Place& at, const Result& result) const {
    layer.y[at.output] = result.message;
    if (layer.cells == nullptr) return;
    layer.gates[at.gates] = gpu::four_of<Element>(result.gates);
    layer.cells[at.gates] = result.carry;
  }

  __device__ void close(const Site& site, const Result& result) const {
    if (layer.last_cell != nullptr) layer.last_cell[layer.state_index(site)] = result.carry;
    if (layer.last_hidden != nullptr) layer.last_hidden[layer.state_index(site)] = result.message;
  }

  OwnLayer<Element> layer;
};

}  // namespace bench::lstm
