// The tensors of an lstm_step or lstm_seq problem on the GPU, layer by layer.
#pragma once

#include "kernels/lstm/cell.cuh"
#include "kernels/rnn/tensors.hpp"

namespace bench::lstm {

/// The shapes are those of kernels/rnn/problem.hpp, for one layer.
template <class Element>
struct LayerTensors {
  int input, hidden, batch, steps, directions;
  const Element* x;
  const Element* first_hidden;
  const Element* first_cell;
  Element* y;
  Element* last_cell;    ///< May be null.
  Element* last_hidden;  ///< May be null.

  [[nodiscard]] __host__ __device__ int state() const { return batch * hidden; }
  [[nodiscard]] __host__ __device__ int width() const { return directions * hidden; }
  [[nodiscard]] __host__ __device__ int rows() const { return steps * batch; }
};

/// Owns the workspace between the layers.
template <class Element>
class Stack {
 public:
  explicit Stack(const Setup& setup)
      : shape_(shape_of(setup.problem)),
        tensors_(setup),
        between_(setup, shape_.layers > 1 ? shape_.rows() * shape_.width() : 0) {}

  [[nodiscard]] LayerTensors<Element> layer(Index index) const {
    const Index state = index * shape_.directions * shape_.state();
    return {gpu::narrow(shape_.layer(index).input),
            gpu::narrow(shape_.hidden),
            gpu::narrow(shape_.batch),
            gpu::narrow(shape_.steps),
            gpu::narrow(shape_.directions),
            index == 0 ? tensors_.x : output(index - 1),
            tensors_.first_hidden + state,
            tensors_.first_cell + state,
            output(index),
            tensors_.last_cell + state,
            tensors_.last_hidden == nullptr ? nullptr : tensors_.last_hidden + state};
  }

  /// Of all layers.
  [[nodiscard]] const Element* weights() const { return tensors_.weights; }

 private:
  [[nodiscard]] Element* output(Index index) const { return shape_.writes_y(index) ? tensors_.y : between_.data(); }

  Shape shape_;
  Tensors<Element> tensors_;
  gpu::Workspace<Element> between_;
};

}  // namespace bench::lstm
