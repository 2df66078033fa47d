// Training on the own kernels, in fp32. The forward pass is lstm_seq's, keeping its gates and cells. Going back, each
// step is one tiled product, d_h = d_sums(next step) · Wh, that ends in the cell's derivative. The weights' gradients
// are plain products over all steps at once. No weights are repacked.
#include "kernels/api/backend.hpp"
#include "kernels/backends/cuda/tiled/matrix_product.hpp"
#include "kernels/backends/cuda/tiled/product.cuh"
#include "kernels/backends/cuda/tiled/simt_loop.cuh"
#include "kernels/lstm/cuda_layer.cuh"
#include "kernels/lstm_train/head_and_adam.cuh"

namespace bench::lstm_train {
namespace {

using namespace gpu;
using ForwardLayer = lstm::OwnLayer<float>;

/// One step of one layer, backward. All but d_sums are [batch,hidden].
struct CellBackward {
  int hidden;
  const float4* gates;
  const float* old_cells;
  const float* new_cells;
  const float* from_above;  ///< May be null.
  const float* d_cell_in;   ///< Null at the last step.
  float* d_cell_out;
  float* d_sums;  ///< [batch,4,hidden]

  /// Takes up to four units, with their gradients from the next step. Loads come first, so that they overlap.
  __device__ __forceinline__ void operator()(int row, int column, float4 from_next) const {
    float d_hidden[] = {from_next.x, from_next.y, from_next.z, from_next.w};
    float4 gate[4];
    float old_cell[4], new_cell[4], d_cell[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int at = row * hidden + min(column + i, hidden - 1);
      gate[i] = gates[at];
      old_cell[i] = old_cells[at];
      new_cell[i] = new_cells[at];
      d_cell[i] = d_cell_in == nullptr ? 0 : d_cell_in[at];
      if (from_above != nullptr) d_hidden[i] += from_above[at];
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (column + i >= hidden) break;
      const auto [input, forget, candidate, output] = gate[i];
      const float squashed = quick_tanh(new_cell[i]);
      const float total = d_cell[i] + d_hidden[i] * output * (1 - squashed * squashed);
      float* to = d_sums + row * kGates * hidden + column + i;
      to[0] = total * candidate * input * (1 - input);
      to[hidden] = total * old_cell[i] * forget * (1 - forget);
      to[2 * hidden] = total * input * (1 - candidate * candidate);
      to[3 * hidden] = d_hidden[i] * squashed * output * (1 - output);
      d_cell_out[row * hidden + column + i] = total * forget;
    }
  }
};

__global__ void last_step_backward(CellBackward step, int batch) {
  const int quads = ceil_div(step.hidden, 4);
  if (grid_thread() < batch * quads) step(grid_thread() / quads, grid_thread() % quads * 4, {});
}

/// A block takes 32 columns, and each of its warps every 32nd row.
__global__ void sum_columns(const float* matrix, int rows, int columns, float* sums) {
  __shared__ float parts[kWarp][kWarp + 1];
  const int column = blockIdx.x * kWarp + threadIdx.x;
  float sum = 0;
  if (column < columns) {
#pragma unroll 8
    for (int row = threadIdx.y; row < rows; row += kWarp) sum += matrix[row * columns + column];
  }
  parts[threadIdx.y][threadIdx.x] = sum;
  __syncthreads();
  sum = warp_sum(parts[threadIdx.x][threadIdx.y]);
  if (threadIdx.x == 0 && blockIdx.x * kWarp + threadIdx.y < static_cast<unsigned>(columns))
    sums[blockIdx.x * kWarp + threadIdx.y] = sum;
}

class TrainingStep {
 public:
  explicit TrainingStep(const Setup& setup)
      : shape_(shape_of(setup.problem)),
        state_(setup),
        states_(setup, 2 * shape_.layers * states_size()),
        gates_(setup, shape_.layers * shape_.steps * shape_.state()),
        d_hidden_(setup, shape_.steps * shape_.state()),
        d_cell_(setup, shape_.state()),
        d_sums_(setup, shape_.rows() * shape_.gates()) {
    for (Index index = 0; index < shape_.layers; ++index) {
      const Layer layer = shape_.layer(index);
      float* hidden = states_.data() + 2 * index * states_size();
      float* cells = hidden + states_size();
      layers_.push_back(
          {{narrow(layer.input), narrow(shape_.hidden), narrow(shape_.batch), narrow(shape_.steps),
            index == 0 ? setup.tensor<float>(kX) : layers_.back().y, state_.parameters + layer.input_weights,
            state_.parameters + layer.recurrent_weights, state_.parameters + layer.bias, hidden, cells,
            hidden + shape_.state(), nullptr, nullptr, cells + shape_.state(), narrow(shape_.state())},
           gates_.data() + index * shape_.steps * shape_.state(),
           true});
    }
  }

  [[nodiscard]] Launch prepare(Setup setup) const {
    std::vector<Launch> parts;
    // Each part runs once, so that the next is tuned on real values; layers alike reuse the choice by its label.
    const auto add = [&](Launch part) {
      part.run();
      setup.choice.append(kPartSeparator).append(part.algorithm);
      parts.push_back(std::move(part));
    };
    const Index last = (shape_.steps - 1) * shape_.state();
    add(lstm::prepare_layers(setup, layers_, lstm::Technique::any));
    add({prepare_head<float>(setup, layers_.back().y + last, d_hidden_.data() + last, 1)});
    for (Index index = shape_.layers - 1; index >= 0; --index) {
      const ForwardLayer& forward = layers_[index];
      const Layer layer = shape_.layer(index);
      const float* d_sums = d_sums_.data();
      add(through_time(setup, forward, index + 1 == shape_.layers));
      add(prepare_product(setup, "d-recurrent ",
                          {shape_.gates(), shape_.hidden, shape_.rows(), d_sums, true, forward.first_hidden, false,
                           state_.gradients + layer.recurrent_weights}));
      add(prepare_product(setup, index == 0 ? "d-input " : "d-upper ",
                          {shape_.gates(), layer.input, shape_.rows(), d_sums, true, forward.x, false,
                           state_.gradients + layer.input_weights}));
      add({[=, shape = shape_, sums = state_.gradients + layer.bias, stream = stream_of(setup)] {
        launch(sum_columns, {blocks_for(shape.gates(), kWarp), dim3(kWarp, kWarp), stream}, d_sums, shape.rows(),
               shape.gates(), sums);
      }});
      if (index > 0)
        add(prepare_product(setup, "d-below ",
                            {shape_.rows(), shape_.hidden, shape_.gates(), d_sums, false, forward.input_weights, false,
                             d_hidden_.data()}));
    }
    parts.push_back({[workspace = *this, adam = prepare_adam(setup, 0)] { adam(); }});
    return lstm::in_sequence(parts);
  }

 private:
  using Left = DepthMajor<float>;
  using Right = LineMajor<float>;
  using BackProduct = Product<Left, Right, CellBackward>;

  /// Steps + 1 states, of which the first stays zero.
  [[nodiscard]] Index states_size() const { return (shape_.steps + 1) * shape_.state(); }

  [[nodiscard]] Launch through_time(const Setup& setup, const ForwardLayer& layer, bool is_top) const {
    const Right weights(layer.recurrent_weights, shape_.hidden, shape_.gates());
    const auto run = [=, d_hidden = d_hidden_.data(), d_cell = d_cell_.data(), d_sums = d_sums_.data(),
                      stream = stream_of(setup)](const BackProduct& product) {
      for (int step = layer.steps - 1; step >= 0; --step) {
        const bool is_last = step + 1 == layer.steps;
        const int at = step * layer.state();
        const CellBackward finish{layer.hidden,
                                  layer.gates + at,
                                  layer.first_cell + at,
                                  layer.cells + at,
                                  is_last || !is_top ? d_hidden + at : nullptr,
                                  is_last ? nullptr : d_cell,
                                  d_cell,
                                  d_sums + at * kGates};
        if (is_last) {
          launch(last_step_backward, {blocks_for(layer.batch * ceil_div(layer.hidden, 4), kThreads), kThreads, stream},
                 finish, layer.batch);
        } else {
          product(Left(d_sums + (at + layer.state()) * kGates, layer.batch, kGates * layer.hidden), weights, finish);
        }
      }
    };
    const auto variants =
        product_variants<Left, Right, CellBackward>(setup, "back ", {shape_.batch, shape_.hidden, shape_.gates()},
                                                    weights.aligned, LoopList<Simt32x64, Simt32x64, Simt64x128>{});
    const auto tuned = fastest_variant(setup, variants, run);
    return {[run, product = tuned.kernel] { run(product); }, tuned.name};
  }

  Shape shape_;
  State state_;
  Workspace<float> states_;  ///< Each layer's hidden states, then its cells.
  Workspace<float4> gates_;
  Workspace<float> d_hidden_;
  Workspace<float> d_cell_;
  Workspace<float> d_sums_;
  std::vector<ForwardLayer> layers_;
};

const Register kCuda([] {
  return Implementation{
      .name = "cuda", .operations = {"lstm_train"}, .precisions = {Precision::fp32}, .prepare = [](const Setup& setup) {
        return TrainingStep(setup).prepare(setup);
      }};
});

}  // namespace
}  // namespace bench::lstm_train
