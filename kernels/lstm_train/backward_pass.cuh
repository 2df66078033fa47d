// The backward arithmetic, in the terms of lstm/recurrence/pass.cuh. Each step is the product d_h = d_sums(next time) ·
// Wh, followed by the cell's derivative. The message is each unit's four d_sums, and its carry is its d_c.
#pragma once

#include "kernels/lstm_train/cuda_backward.cuh"

namespace bench::lstm_train {

using lstm::Place;
using lstm::Site;

template <class Stored>
struct BackwardPass {
  using Element = Stored;
  using Sums = float;
  using Message = gpu::Four<Element>;
  static constexpr const char* kLabel = "back ";
  struct Constants {};
  struct Loaded {
    gpu::Four<Element> gates;
    float old_cell, new_cell;
    Element from_above[2];
  };
  struct Prepared {
    float4 slopes;  ///< Turn d_c into the first three gates' d_sums, and d_h into the last one's.
    float cell_slope, forget, from_above;
  };
  struct Result {
    Message message;
    float carry;
  };

  [[nodiscard]] lstm::WeightMatrix<Element> weights() const { return {layer.parameters, 0, true}; }

  [[nodiscard]] __host__ __device__ lstm::Rows<Element> messages(int step) const {
    if (step == 0) return {};
    const int pitch = kGates * layer.units();
    const int step_size = layer.batch * pitch;
    return {reinterpret_cast<const Element*>(layer.gates) + (layer.steps - step) * step_size, kGates * layer.hidden,
            pitch, (2 * step - 1) * step_size};
  }

  [[nodiscard]] __device__ Place place(const Site& site) const {
    return layer.place(site, site.direction == 0 ? layer.steps - 1 - site.step : site.step, from_above.pitch);
  }
  __device__ static float first_carry(const Site& /*site*/) { return 0; }
  __device__ static Constants constants(int /*direction*/, int /*unit*/) { return {}; }

  [[nodiscard]] __device__ Loaded load(const Place& at) const {
    const int to_earlier = (blockIdx.z == 0 ? -layer.batch : layer.batch) * layer.units();
    return {layer.gates[at.gates],
            layer.cells[at.gates + to_earlier],
            layer.cells[at.gates],
            {from_above.first[at.output], from_above.second == nullptr ? Element{} : from_above.second[at.output]}};
  }

  __device__ static Prepared prepare(const Loaded& loaded, Constants /*none*/) {
    const auto [input, forget, candidate, output] = gpu::widened<Element>(loaded.gates);
    const float squashed = lstm::squash<Element>(loaded.new_cell);
    return {{candidate * input * (1 - input), loaded.old_cell * forget * (1 - forget),
             input * (1 - candidate * candidate), squashed * output * (1 - output)},
            output * (1 - squashed * squashed),
            forget,
            static_cast<float>(loaded.from_above[0]) + static_cast<float>(loaded.from_above[1])};
  }

  __device__ static Result advance(const Prepared& prepared, float from_next, float carried) {
    const float d_hidden = prepared.from_above + from_next;
    const float d_cell = carried + d_hidden * prepared.cell_slope;
    return {gpu::four_of<Element>({d_cell * prepared.slopes.x, d_cell * prepared.slopes.y, d_cell * prepared.slopes.z,
                                   d_hidden * prepared.slopes.w}),
            d_cell * prepared.forget};
  }

  __device__ void store(const Place& at, const Result& result) const { layer.gates[at.gates] = result.message; }
  __device__ static void close(const Site& /*site*/, const Result& /*result*/) {}

  lstm::OwnLayer<Element> layer;
  OutputGradient<Element> from_above;
};

/// Empty on cards other than Hopper.
std::vector<Candidate> pipelined_backward(const Setup& setup, const BackwardPass<float>& pass);

}  // namespace bench::lstm_train
