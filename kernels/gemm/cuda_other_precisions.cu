#include "kernels/gemm/cuda_other_precisions.hpp"
#include "kernels/gemm/cuda_parts.cuh"
#include "kernels/gemm/problem.hpp"
#include "kernels/matmul/hopper/tensor_map.hpp"
#include "kernels/matmul/other_precisions.hpp"
#include "kernels/matmul/skinny/candidates.hpp"

namespace bench::gemm {
namespace {

using namespace gpu;
using Fp8 = __nv_fp8_e4m3;

Launch prepare_fp8(const Setup& setup) {
  const Shape shape = shape_of(setup.problem);
  if (!is_hopper() || shape.batch > 1 || shape.n % Vector<__nv_bfloat16>::kSize != 0)
    throw Unsupported("the own fp8 needs compute capability 9.0, no batch, and an n that is a multiple of 8");
  auto stored = stored_product<Fp8, __nv_bfloat16>(setup);
  stored.a.must_be_k_major = stored.b.must_be_k_major = true;
  if (!copies_fit(stored))
    throw Unsupported("at this depth the own fp8 needs trans:nt, and a k that is a multiple of 16");
  const auto scale = static_cast<float>(setup.spec(kA).scale.value_or(1) * setup.spec(kB).scale.value_or(1));
  return prepare_in_parts(setup, stored, [&](const TensorCoreProduct<Fp8, __nv_bfloat16>& product) {
    const auto& [m, n, k, a, b, c, admits_next] = product;
    const SkinnyProduct<Fp8, __nv_bfloat16> skinny{narrow(m), narrow(n),       narrow(k),       a.data, b.data,
                                                   c,         narrow(a.depth), narrow(b.depth), true,   scale};
    return joined({swapped_wgmma_products(setup, skinny), fp8_products(setup, product, scale)});
  });
}

Launch prepare_tf32(const Setup& setup, const StoredProduct<float>& stored) {
  return prepare_in_parts(setup, stored,
                          [&](const TensorCoreProduct<float>& product) { return tf32_products(setup, product); });
}

}  // namespace

MatrixProduct fp32_product_of(const Setup& setup) {
  const auto [m, n, k, transpose_a, transpose_b, batch] = shape_of(setup.problem);
  MatrixProduct product{
      m, n, k, setup.tensor<float>(kA), transpose_a, setup.tensor<float>(kB), transpose_b, setup.tensor<float>(kC)};
  // fp32e may err twice as much as any strict product, and one that splits its depth errs far less than one long sum.
  product.sums_in_runs = setup.problem.precision == Precision::fp32e;
  return product;
}

Launch prepare_other_precision(const Setup& setup, const std::function<Launch(const Setup&)>& strict) {
  if (setup.problem.precision == Precision::fp8) return prepare_fp8(setup);
  const auto [m, n, k, transpose_a, transpose_b, batch] = shape_of(setup.problem);
  const MatrixProduct product = fp32_product_of(setup);
  std::vector<Variant<Launch>> ways;
  if (setup.problem.precision == Precision::tf32) {
    if (!is_hopper() || batch > 1) throw Unsupported("the own tf32 needs compute capability 9.0, and no batch");
    auto stored = stored_product<float>(setup);
    stored.a.must_be_k_major = true;
    if (rows_are_aligned(product.c, n) && copies_fit(stored))
      ways.push_back({"on tensor cores", [&setup, stored] { return prepare_tf32(setup, stored); }});
  } else if (batch == 1 && can_emulate(product)) {
    ways.push_back({"in fp16 pieces", [&] { return prepare_emulated(setup, "", product); }});
  }
  // With a tile for every multiprocessor and a long depth, the strict product has no chance, and takes long to try.
  constexpr Index kTile = 128;
  const bool is_large = std::min(m, n) >= kTile && k >= 8 * kTile && m * n >= multiprocessors() * kTile * kTile;
  if (ways.empty() || !is_large) ways.push_back({"strict", [&] { return strict(setup); }});
  return fastest_way(setup, ways);
}

}  // namespace bench::gemm
