// The classic pooling call against the graph API's resampling engines.
#include "kernels/backends/cudnn/graph.hpp"
#include "kernels/pool/problem.hpp"
#include "kernels/sdk/backend.hpp"

namespace bench::pool {
namespace {

using cudnn::check;

std::function<void()> classic_call(const Setup& setup, const Shape& shape) {
  const auto pooling = gpu::own(cudnnDestroyPoolingDescriptor, [](cudnnPoolingDescriptor_t* created) {
    check(cudnnCreatePoolingDescriptor(created), "cudnnCreatePoolingDescriptor");
  });
  const auto narrow = [](Index value) { return static_cast<int>(value); };
  check(cudnnSetPooling2dDescriptor(
            pooling.get(), shape.average ? CUDNN_POOLING_AVERAGE_COUNT_INCLUDE_PADDING : CUDNN_POOLING_MAX,
            CUDNN_NOT_PROPAGATE_NAN, narrow(shape.window.height), narrow(shape.window.width), narrow(shape.pad.height),
            narrow(shape.pad.width), narrow(shape.stride.height), narrow(shape.stride.width)),
        "cudnnSetPooling2dDescriptor");
  const auto in = cudnn::nhwc_tensor(setup.problem.type(), shape.n, shape.c, shape.h, shape.w);
  const auto out = cudnn::nhwc_tensor(setup.problem.type(), shape.n, shape.c, shape.p(), shape.q());
  return [=, handle = cudnn::handle(setup), x = setup.tensors[kX], y = setup.tensors[kY]] {
    check(cudnnPoolingForward(handle, pooling.get(), &cudnn::kOne, in.get(), x, &cudnn::kZero, out.get(), y),
          "cudnnPoolingForward");
  };
}

Launch prepare(const Setup& setup) {
  const Shape shape = shape_of(setup.problem);
  // In bf16, an engine of cuDNN 9.14 gives wrong values on padded images.
  if (setup.problem.precision == Precision::bf16) return {classic_call(setup, shape), "classic call"};
  const auto images = [&](void* data, Index h, Index w) {
    return cudnn::Layout{data, {shape.n, shape.c, h, w}, {h * w * shape.c, 1, w * shape.c, shape.c}};
  };
  std::vector<Candidate> candidates = cudnn::pooling_candidates(
      setup, {images(setup.tensors[kX], shape.h, shape.w), images(setup.tensors[kY], shape.p(), shape.q()),
              shape.window, shape.stride, shape.pad, shape.average});
  candidates.insert(candidates.begin(), {"classic call", [&setup, shape] { return classic_call(setup, shape); }});
  return fastest_of(setup, candidates);
}

const Register kCudnn([] {
  return Implementation{.name = "cudnn",
                        .operations = {"pool"},
                        .precisions = {Precision::fp32, Precision::fp16, Precision::bf16},
                        .prepare = prepare};
});

}  // namespace
}  // namespace bench::pool
