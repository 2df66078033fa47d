// The gradients of one direction of one layer, and their update. All of them are one product over all steps, of the
// gradient by the gates' sums with each row's [x, h before it, 1].
// Mapping: a thread gathers one vector of those rows; the update is that of rnn_train/adam.cuh.
// Limits: 32-bit indices.
#pragma once

#include "kernels/backends/cuda/divisor.cuh"
#include "kernels/lstm/plain_product.cuh"
#include "kernels/lstm_train/cuda_backward.cuh"
#include "kernels/rnn_train/adam.cuh"

namespace bench::lstm_train {

template <class Element>
__global__ void gather_factors(lstm::LayerTensors<Element> layer, int direction, int row_vectors, Element* factors) {
  constexpr int kSize = gpu::Vector<Element>::kSize;
  if (gpu::grid_thread() >= layer.rows() * row_vectors) return;
  const int index = gpu::grid_thread();
  const int row = index / row_vectors;
  const int before = direction == 0 ? row - layer.batch : row + layer.batch;
  gpu::Vector<Element> vector{};
#pragma unroll
  for (int i = 0; i < kSize; ++i) {
    const int unit = index % row_vectors * kSize + i - layer.input;
    if (unit < 0) {
      vector.at[i] = layer.x[(row + 1) * layer.input + unit];
    } else if (unit == layer.hidden) {
      vector.at[i] = 1.0F;
    } else if (unit < layer.hidden && before >= 0 && before < layer.rows()) {
      vector.at[i] = layer.y[before * layer.width() + direction * layer.hidden + unit];
    }
  }
  gpu::store_vector(factors + index * kSize, vector);
}

/// Finds a parameter's gradient in the product, whose rows go unit by unit.
template <class Element>
struct ProductGradients {
  const Element* product;
  int pitch, input, hidden;
  gpu::Divisor by_input, by_hidden;
  float scale;

  __device__ float operator()(Index parameter) const {
    const int recurrent = gpu::narrow(parameter) - kGates * hidden * input;
    const int bias = recurrent - kGates * hidden * hidden;
    gpu::Divisor::Parts at{bias, input + hidden};
    if (recurrent < 0) {
      at = by_input.split(gpu::narrow(parameter));
    } else if (bias < 0) {
      at = by_hidden.split(recurrent);
      at.remainder += input;
    }
    const auto [gate, unit] = by_hidden.split(at.quotient);
    return static_cast<float>(product[(unit * kGates + gate) * pitch + at.remainder]) * scale;
  }
};

template <class Element>
__global__ void adam_on_product(State state, Index first, Index count, ProductGradients<Element> gradients) {
  Adam::update(state, first, count, gradients, state.gradients);
}

/// Owns the workspace, which all layers share.
template <class Element>
class Updates {
 public:
  /// `scale` is the loss's.
  Updates(const Setup& setup, int columns, float scale)
      : shape_(shape_of(setup.problem)), columns_(columns), scale_(scale) {
    const Index longest = pitch(std::max(shape_.input, shape_.layer(shape_.layers - 1).input));
    factors_ = {setup, gpu::indexable({shape_.rows(), longest})};
    product_ = {setup, gpu::indexable({columns, longest})};
  }

  /// `d_sums` is that of the direction.
  [[nodiscard]] Launch prepare(const Setup& setup, const lstm::OwnLayer<Element>& layer, Index index, int direction,
                               const Element* d_sums) const {
    const int length = pitch(layer.input);
    const int row_vectors = length / gpu::Vector<Element>::kSize;
    cudaStream_t stream = gpu::stream_of(setup);
    Sequence sequence(setup);
    sequence.add({[=, factors = factors_] {
      gpu::launch(gather_factors<Element>, {gpu::blocks_for(layer.rows() * row_vectors, kThreads), kThreads, stream},
                  layer, direction, row_vectors, factors.data());
    }});
    sequence.add(lstm::prepare_plain<Element>(setup, std::string("d-") + lstm::layer_label(index),
                                              {columns_,
                                               length,
                                               layer.rows(),
                                               {d_sums, columns_, layer.rows(), false},
                                               {factors_.data(), length, layer.rows(), false},
                                               product_.data()},
                                              lstm::Spread::wide));
    const Index count = layer.parameters.input_weights(1);
    sequence.add({[=, *this, state = State(setup), first = shape_.layer(index, direction).input_weights] {
      gpu::launch(adam_on_product<Element>, {Adam::blocks_for(count), kThreads, stream}, state, first, count,
                  {product_.data(), length, layer.input, layer.hidden, gpu::Divisor(layer.input),
                   gpu::Divisor(layer.hidden), 1 / scale_});
    }});
    return sequence.launch();
  }

 private:
  [[nodiscard]] int pitch(Index input) const {
    return gpu::narrow(round_up<Index>(input + shape_.hidden + 1, gpu::Vector<Element>::kSize));
  }

  Shape shape_;
  int columns_;
  float scale_;
  gpu::Workspace<Element> factors_, product_;
};

}  // namespace bench::lstm_train
