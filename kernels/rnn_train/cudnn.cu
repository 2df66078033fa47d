// Training through cuDNN: the fp32 master weights are copied into its layout and type, it runs forward and backward,
// and Adam reads the gradients back from its layout. blockIdx.y picks a segment of the weights.
#include <algorithm>

#include "kernels/rnn/cudnn_rnn.hpp"
#include "kernels/rnn_train/adam.cuh"
#include "kernels/rnn_train/head.cuh"
#include "kernels/sdk/backend.hpp"

namespace bench::rnn_train {
namespace {

using namespace gpu;
using rnn::Segment;

template <class Element>
__global__ void copy_weights(const Segment* segments, const float* __restrict__ ours, Element* __restrict__ theirs) {
  const Segment segment = segments[blockIdx.y];
#pragma unroll
  for (int i = 0; i < Adam::kPerThread; ++i) {
    const Index at = (static_cast<Index>(blockIdx.x) * Adam::kPerThread + i) * kThreads + threadIdx.x;
    if (at < segment.count) theirs[segment.theirs + at] = ours[segment.ours + at];
  }
}

template <class Element>
__global__ void adam_on_segments(const Segment* segments, State state, const Element* gradients, float scale) {
  const Segment segment = segments[blockIdx.y];
  if (static_cast<Index>(blockIdx.x) * kThreads * Adam::kPerThread >= segment.count) return;
  Adam::update(
      state, segment.ours, segment.count,
      [&](Index i) { return static_cast<float>(gradients[segment.theirs + i]) * scale; }, state.gradients);
}

template <class Element>
std::function<void()> build_step(const Setup& setup, const rnn::CudnnRnn& rnn) {
  const Shape shape = shape_of(setup.problem);
  const State state(setup);
  const void* x = setup.tensors[kX];
  const Workspace<Element> y(setup, shape.rows() * shape.width());
  const Workspace<Element> d_y(setup, shape.rows() * shape.width());  // Zero but for what the head reads.
  const Workspace<Element> d_x(setup, shape.rows() * shape.input);
  const Workspace<Element> d_weights(setup, rnn.weight_bytes / sizeof(Element));
  const Workspace<Segment> segments(setup, std::ssize(rnn.segments));
  if (rnn.segments.size() > kMostGridRows) throw Unsupported("too many layers");
  setup.device->copy(segments.data(), rnn.segments.data(), std::ssize(rnn.segments) * sizeof(Segment));
  setup.device->synchronize();

  const float scale = loss_scale<Element>(shape);
  const auto head = prepare_head(setup, y.data(), d_y.data(), scale);
  const auto update_head = prepare_adam(setup, shape.weight_count());
  const Grid grid{
      dim3(Adam::blocks_for(std::ranges::max(rnn.segments, {}, &Segment::count).count), rnn.segments.size()), kThreads,
      stream_of(setup)};
  return [=] {
    launch(copy_weights<Element>, grid, segments.data(), state.parameters,
           reinterpret_cast<Element*>(rnn.weights.data()));
    rnn.forward(x, nullptr, nullptr, y.data(), nullptr, nullptr);
    head();
    cudnn::check(
        cudnnRNNBackwardData_v8(rnn.handle, rnn.rnn.get(), rnn.lengths.data(), rnn.y_layout.get(), y.data(), d_y.data(),
                                rnn.x_layout.get(), d_x.data(), rnn.state_layout.get(), nullptr, nullptr, nullptr,
                                rnn.state_layout.get(), nullptr, nullptr, nullptr, rnn.weight_bytes, rnn.weights.data(),
                                rnn.work_bytes, rnn.work.data(), rnn.reserve_bytes, rnn.reserve.data()),
        "cudnnRNNBackwardData_v8");
    check(cudaMemsetAsync(d_weights.data(), 0, rnn.weight_bytes, grid.stream),
          "cudaMemsetAsync");  // cuDNN can only add to them.
    cudnn::check(cudnnRNNBackwardWeights_v8(rnn.handle, rnn.rnn.get(), CUDNN_WGRAD_MODE_ADD, rnn.lengths.data(),
                                            rnn.x_layout.get(), x, rnn.state_layout.get(), nullptr, rnn.y_layout.get(),
                                            y.data(), rnn.weight_bytes, d_weights.data(), rnn.work_bytes,
                                            rnn.work.data(), rnn.reserve_bytes, rnn.reserve.data()),
                 "cudnnRNNBackwardWeights_v8");
    launch(adam_on_segments<Element>, grid, segments.data(), state, d_weights.data(), 1 / scale);
    update_head();
  };
}

Launch prepare(const Setup& setup) {
  return with_element(setup.problem, [&]<class Element>() {
    return rnn::fastest_rnn(setup, CUDNN_FWD_MODE_TRAINING,
                            [&](const rnn::CudnnRnn& rnn) { return build_step<Element>(setup, rnn); });
  });
}

const Register kCudnn([] {
  using enum Precision;
  return Implementation{.name = "cudnn",
                        .operations = {"lstm_train", "gru_train"},
                        .precisions = {fp32, fp32e, tf32, fp16, bf16},
                        .prepare = prepare,
                        .extensions = {"directions"}};
});

}  // namespace
}  // namespace bench::rnn_train
