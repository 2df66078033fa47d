#include "kernels/api/backend.hpp"
#include "kernels/backends/cuda/tiled/matrix_product.hpp"
#include "kernels/gemm/problem.hpp"

namespace bench::gemm {
namespace {

Launch prepare(const Setup& setup) {
  const Shape shape = shape_of(setup.problem);
  return gpu::prepare_product(setup, "",
                              {shape.m, shape.n, shape.k, setup.tensor<float>(kA), shape.transpose_a,
                               setup.tensor<float>(kB), shape.transpose_b, setup.tensor<float>(kC)});
}

const Register kCuda([] {
  return Implementation{.name = "cuda", .operations = {"gemm"}, .precisions = {Precision::fp32}, .prepare = prepare};
});

}  // namespace
}  // namespace bench::gemm
