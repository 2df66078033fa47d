// The dense head with its loss, and Adam's update, for both GPU paths: cuDNN has neither.
#pragma once

#include "kernels/backends/cuda/kernel.cuh"
#include "kernels/lstm_train/problem.hpp"

namespace bench::lstm_train {

inline constexpr int kThreads = 256;

template <class Element>
struct HeadTensors {
  int batch, hidden;
  const Element* last;  ///< [batch,hidden]
  Element* d_last;      ///< Times `scale`.
  float scale;
  const float* weights;
  float* gradients;
  const float* targets;
  float* errors;
  float* loss;
};

/// A warp a batch row.
template <class Element>
__global__ void head_errors(HeadTensors<Element> head) {
  const int row = gpu::grid_thread() / gpu::kWarp;
  const int lane = threadIdx.x % gpu::kWarp;
  if (row >= head.batch) return;
  float sum = 0;
#pragma unroll 8
  for (int unit = lane; unit < head.hidden; unit += gpu::kWarp)
    sum += head.weights[unit] * static_cast<float>(head.last[row * head.hidden + unit]);
  const float error = gpu::warp_sum(sum) + head.weights[head.hidden] - head.targets[row];
  if (lane == 0) head.errors[row] = error;
}

/// A warp a unit; the one after the last takes the bias and the loss.
template <class Element>
__global__ void head_backward(HeadTensors<Element> head) {
  const int unit = gpu::grid_thread() / gpu::kWarp;
  const int lane = threadIdx.x % gpu::kWarp;
  if (unit > head.hidden) return;
  float gradient = 0;
  float squares = 0;
  for (int row = lane; row < head.batch; row += gpu::kWarp) {
    const float slope = 2 * head.errors[row] / head.batch;
    squares += head.errors[row] * head.errors[row];
    gradient += unit == head.hidden ? slope : slope * static_cast<float>(head.last[row * head.hidden + unit]);
    if (unit < head.hidden) head.d_last[row * head.hidden + unit] = head.scale * slope * head.weights[unit];
  }
  gradient = gpu::warp_sum(gradient);
  squares = gpu::warp_sum(squares);
  if (lane == 0) head.gradients[unit] = gradient;
  if (lane == 0 && unit == head.hidden) *head.loss = squares / head.batch;
}

/// From the top layer's last outputs to the loss, the head's gradients, and the gradient by those outputs.
template <class Element>
std::function<void()> prepare_head(const Setup& setup, const Element* last, Element* d_last, float scale) {
  const Shape shape = shape_of(setup.problem);
  const State state(setup);
  const gpu::Workspace<float> errors(setup, shape.batch);
  return [=, stream = gpu::stream_of(setup)] {
    const HeadTensors<Element> head{gpu::narrow(shape.batch),
                                    gpu::narrow(shape.hidden),
                                    last,
                                    d_last,
                                    scale,
                                    state.parameters + shape.weight_count(),
                                    state.gradients + shape.weight_count(),
                                    state.targets,
                                    errors.data(),
                                    state.loss};
    gpu::launch(head_errors<Element>, {gpu::blocks_for(shape.batch * gpu::kWarp, kThreads), kThreads, stream}, head);
    gpu::launch(head_backward<Element>, {gpu::blocks_for((shape.hidden + 1) * gpu::kWarp, kThreads), kThreads, stream},
                head);
  };
}

/// Updates parameters whose gradients the caller has in hand.
class Adam {
 public:
  static constexpr int kPerThread = 4;  ///< Loads in flight, to fill the memory's pipeline.

  /// Takes every kThreads-th of the parameters [first, first + count), from this thread's place in the grid's row.
  /// `gradient_of` gets a position within that stretch; `gradients_out`, if given, keeps what it returned.
  __device__ static void update(const State& state, Index first, Index count, auto gradient_of,
                                float* gradients_out = nullptr) {
    const Index start = static_cast<Index>(blockIdx.x) * kThreads * kPerThread + threadIdx.x;
    float4 loaded[kPerThread];
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
      const Index at = start + i * kThreads;
      if (at < count)
        loaded[i] = {gradient_of(at), state.first_moments[first + at], state.second_moments[first + at],
                     state.parameters[first + at]};
    }
    // 1 - decay^step, without the cancellation.
    const float rate = float{kLearningRate} / -expm1f(*state.step_number * log1pf(float{kFirstDecay - 1}));
    const float second_scale = 1 / -expm1f(*state.step_number * log1pf(float{kSecondDecay - 1}));
#pragma unroll
    for (int i = 0; i < kPerThread; ++i) {
      if (start + i * kThreads >= count) break;
      const Index at = first + start + i * kThreads;
      const auto [gradient, old_first, old_second, parameter] = loaded[i];
      const float first_moment = float{kFirstDecay} * old_first + float{1 - kFirstDecay} * gradient;
      const float second_moment = float{kSecondDecay} * old_second + float{1 - kSecondDecay} * gradient * gradient;
      if (gradients_out != nullptr) gradients_out[at] = gradient;
      state.next_first_moments[at] = first_moment;
      state.next_second_moments[at] = second_moment;
      state.next_parameters[at] =
          parameter - rate * first_moment / (sqrtf(second_moment * second_scale) + float{kEpsilon});
    }
  }

  static unsigned blocks_for(Index count) { return gpu::blocks_for(count, kThreads * kPerThread); }
};

static __global__ void adam_on_gradients(State state, Index first, Index count) {
  Adam::update(state, first, count, [&](Index i) { return state.gradients[first + i]; });
}

/// Updates the parameters from `first` to the end, from the gradients tensor.
inline std::function<void()> prepare_adam(const Setup& setup, Index first) {
  const Index count = parameter_count(shape_of(setup.problem)) - first;
  return [=, state = State(setup), stream = gpu::stream_of(setup)] {
    gpu::launch(adam_on_gradients, {Adam::blocks_for(count), kThreads, stream}, state, first, count);
  };
}

}  // namespace bench::lstm_train
