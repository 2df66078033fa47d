#include "kernels/attention/problem.hpp"
#include "kernels/backends/cudnn/graph.hpp"
#include "kernels/sdk/backend.hpp"

namespace bench::attention {
namespace {

/// Up to cuDNN 9.15.0, a backward pass over a ragged last tile of keys needs each batch entry's lengths. The frontend
/// would copy them from a temporary at each call, which a CUDA graph then reads after it has been freed.
bool needs_lengths(const Shape& shape) { return shape.keys % 128 != 0 && cudnnGetVersion() <= 91500; }

gpu::Workspace<std::int32_t> repeated(const Setup& setup, Index value, Index count) {
  const std::vector values(count, static_cast<std::int32_t>(value));
  gpu::Workspace<std::int32_t> copy(setup, count);
  setup.device->copy(copy.data(), values.data(), count * static_cast<Index>(sizeof(std::int32_t)));
  setup.device->synchronize();
  return copy;
}

Launch prepare(const Setup& setup) {
  if (gpu::compute_capability() < 80) throw Unsupported("cuDNN's attention needs compute capability 8.0");
  const Shape shape = shape_of(setup.problem);
  const auto layout_of = [&](Tensor tensor, Index heads, Index length) {
    return cudnn::Layout{setup.tensors[tensor],
                         {shape.batch, heads, length, shape.dim},
                         {heads * length * shape.dim, length * shape.dim, shape.dim, 1}};
  };
  cudnn::Attention attention{layout_of(kQ, shape.heads, shape.queries), layout_of(kK, shape.kv_heads, shape.keys),
                             layout_of(kV, shape.kv_heads, shape.keys), shape.is_causal, setup.tensors[kO]};
  if (!shape.is_backward) return fastest_of(setup, cudnn::attention_candidates(setup, attention));

  const gpu::Workspace<char> o(setup, setup.spec(kO).bytes());
  const gpu::Workspace<float> statistics(setup, shape.planes() * shape.rows());
  attention.o = o.data();
  attention.statistics = statistics.data();
  // The forward pass is not timed, so the first engine that works will do.
  const Launch forward = fastest_of(setup, cudnn::attention_candidates(setup, attention), 0);
  forward.run();
  setup.device->synchronize();
  gpu::Workspace<std::int32_t> queries;
  gpu::Workspace<std::int32_t> keys;
  if (needs_lengths(shape)) {
    queries = repeated(setup, shape.queries, shape.batch);
    keys = repeated(setup, shape.keys, shape.batch);
    attention.query_counts = queries.data();
    attention.key_counts = keys.data();
  }
  const Launch backward = fastest_of(
      setup, cudnn::attention_backward_candidates(
                 setup, attention, {setup.tensors[kO], setup.tensors[kDQ], setup.tensors[kDK], setup.tensors[kDV]}));
  return {[o, statistics, queries, keys, run = backward.run] { run(); }, backward.algorithm};
}

const Register kCudnn([] {
  using enum Precision;
  return Implementation{
      .name = "cudnn",
      .operations = {"attention"},
      .precisions = {fp32, fp16, bf16},
      .supports =
          [](const Problem& problem) { return problem.precision == fp32 ? "cuDNN's attention has no fp32" : ""; },
      .prepare = prepare,
      .extensions = {"pass"}};
});

}  // namespace
}  // namespace bench::attention
