#include "kernels/api/backend.hpp"
#include "kernels/backends/cudnn/graph.hpp"

namespace bench::add {
namespace {

Launch prepare(const Setup& setup) {
  return fastest_of(setup, cudnn::pointwise_candidates(setup, CUDNN_POINTWISE_ADD, setup.problem.size("n")));
}

const Register kCudnn([] {
  return Implementation{
      .name = "cudnn", .operations = {"add"}, .precisions = {Precision::fp32, Precision::fp16}, .prepare = prepare};
});

}  // namespace
}  // namespace bench::add
