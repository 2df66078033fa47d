// The dense output layer ("head") with its mean squared error, forward and backward.
// Mapping: one warp for each batch row computes the errors, and then one warp for each unit the gradients.
// Limits: 32-bit indices.
#pragma once

#include "kernels/backends/cuda/math.cuh"
#include "kernels/rnn_train/problem.hpp"

namespace bench::rnn_train {

template <class Element>
struct HeadTensors {
  int batch, hidden, width;
  int last_step;     ///< Where it starts in y.
  const Element* y;  ///< The top layer's.
  Element* d_y;      ///< The gradient with respect to y, times `scale`.
  float scale;
  const float* weights;
  float* gradients;
  const float* targets;
  float* errors;
  float* loss;

  /// The second direction ends at the first step.
  [[nodiscard]] __device__ int at(int row, int unit) const {
    return (unit < hidden ? last_step : 0) + row * width + unit;
  }
};

template <class Element>
__global__ void head_errors(HeadTensors<Element> head) {
  const int row = gpu::grid_thread() / gpu::kWarp;
  const int lane = threadIdx.x % gpu::kWarp;
  if (row >= head.batch) return;
  float sum = 0;
#pragma unroll 8
  for (int unit = lane; unit < head.width; unit += gpu::kWarp)
    sum += head.weights[unit] * static_cast<float>(head.y[head.at(row, unit)]);
  const float error = gpu::warp_sum(sum) + head.weights[head.width] - head.targets[row];
  if (lane == 0) head.errors[row] = error;
}

/// The warp after the last unit's takes the bias and the loss.
template <class Element>
__global__ void head_backward(HeadTensors<Element> head) {
  const int unit = gpu::grid_thread() / gpu::kWarp;
  const int lane = threadIdx.x % gpu::kWarp;
  if (unit > head.width) return;
  float gradient = 0;
  float squares = 0;
  for (int row = lane; row < head.batch; row += gpu::kWarp) {
    const float slope = 2 * head.errors[row] / head.batch;
    squares += head.errors[row] * head.errors[row];
    gradient += unit == head.width ? slope : slope * static_cast<float>(head.y[head.at(row, unit)]);
    if (unit < head.width) head.d_y[head.at(row, unit)] = head.scale * slope * head.weights[unit];
  }
  gradient = gpu::warp_sum(gradient);
  squares = gpu::warp_sum(squares);
  if (lane == 0) head.gradients[unit] = gradient;
  if (lane == 0 && unit == head.width) *head.loss = squares / head.batch;
}

/// Loss scaling, as mixed-precision training uses: the lower layers' gradients would fall below fp16's range.
template <class Element>
float loss_scale(const Shape& shape) {
  return std::is_same_v<Element, __half> ? std::min<float>(32 * shape.batch, 2048) : 1;
}

/// From the top layer's y to the loss, the head's gradients, and the gradient by the parts of y that it reads.
template <class Element>
std::function<void()> prepare_head(const Setup& setup, const Element* y, Element* d_y, float scale) {
  constexpr int kHeadThreads = 256;
  const Shape shape = shape_of(setup.problem);
  const State state(setup);
  const gpu::Workspace<float> errors(setup, shape.batch);
  return [=, stream = gpu::stream_of(setup)] {
    const HeadTensors<Element> head{gpu::narrow(shape.batch),
                                    gpu::narrow(shape.hidden),
                                    gpu::narrow(shape.width()),
                                    gpu::narrow(head_input(shape, 0, 0)),
                                    y,
                                    d_y,
                                    scale,
                                    state.parameters + shape.weight_count(),
                                    state.gradients + shape.weight_count(),
                                    state.targets,
                                    errors.data(),
                                    state.loss};
    gpu::launch(head_errors<Element>, {gpu::blocks_for(shape.batch * gpu::kWarp, kHeadThreads), kHeadThreads, stream},
                head);
    gpu::launch(head_backward<Element>,
                {gpu::blocks_for((shape.width() + 1) * gpu::kWarp, kHeadThreads), kHeadThreads, stream}, head);
  };
}

}  // namespace bench::rnn_train
