#pragma once

#include "kernels/lstm/cuda_layer.cuh"
#include "kernels/rnn_train/problem.hpp"

namespace bench::lstm_train {

using namespace rnn_train;
using lstm::kGates;

/// The gradient by a layer's y, as the sum of one or two matrices [steps × batch, pitch].
template <class Element>
struct OutputGradient {
  const Element* first;
  const Element* second;  ///< May be null.
  int pitch;
};

/// Backpropagation through one layer. It replaces the layer's gates with `d_sums`, the gradient by their sums.
template <class Element>
Launch prepare_backward(const Setup& setup, const lstm::OwnLayer<Element>& layer, OutputGradient<Element> from_above);

}  // namespace bench::lstm_train
