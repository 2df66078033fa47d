#include "kernels/backends/cublas/matmul.hpp"
#include "kernels/gemm/problem.hpp"
#include "kernels/gemm/size_limit.hpp"
#include "kernels/sdk/backend.hpp"

namespace bench::gemm {
namespace {

std::string supports(const Problem& problem) {
  const Shape shape = shape_of(problem);
  if (problem.precision == Precision::fp8 &&
      (shape.a_stride() % 16 != 0 || shape.b_stride() % 16 != 0 || shape.n % 8 != 0))
    return "cuBLAS has fp8 only for rows of whole 16-byte vectors";
  return sizes_fit_32_bits(problem);
}

Launch prepare(const Setup& setup) {
  const Shape shape = shape_of(setup.problem);
  const void* a = setup.tensors[kA];
  const void* b = setup.tensors[kB];
  void* c = setup.tensors[kC];
  const cublas::Matmul matmul(setup, "",
                              {shape.m, shape.n, shape.k, shape.transpose_a, shape.transpose_b, shape.batch,
                               setup.spec(kA).scale.value_or(1), setup.spec(kB).scale.value_or(1)},
                              a, b, c);
  return {[=] { matmul(a, b, c); }, matmul.algorithm()};
}

const Register kCublas([] {
  using enum Precision;
  return Implementation{.name = "cublas",
                        .operations = {"gemm"},
                        .precisions = {fp64, fp32, fp32e, tf32, fp16, bf16, fp8},
                        .supports = supports,
                        .prepare = prepare,
                        .has_64_bit_indices = true,
                        .extensions = {"batch"}};
});

}  // namespace
}  // namespace bench::gemm
