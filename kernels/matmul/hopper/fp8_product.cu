// The fp8 product: the persistent kernel with sums promoted to fp32, and the operands' scales in its epilogue.
#include "kernels/matmul/hopper/persistent_candidates.cuh"
#include "kernels/matmul/hopper/promoting_method.cuh"
#include "kernels/matmul/other_precisions.hpp"

namespace bench::gpu {
namespace {

struct ScaledOutput : TmaOutput<__nv_bfloat16> {
  __device__ float4 finished(float4 sums, int /*row*/, int /*column*/) const { return sums * scale; }

  float scale;
};

}  // namespace

std::vector<Candidate> fp8_products(const Setup& setup, const TensorCoreProduct<__nv_fp8_e4m3, __nv_bfloat16>& product,
                                    float scale) {
  if (!is_hopper() || !rows_are_aligned(product.c, product.n)) return {};
  using Matrix = TmaMatrix<__nv_fp8_e4m3, true>;
  const PersistentProduct<Matrix, Matrix, TmaEpilogue<ScaledOutput>, PromotingMethod<WholeSlice<__nv_fp8_e4m3>>> scaled{
      {product.m, product.n, product.k},
      Matrix(product.a),
      Matrix(product.b),
      {{product.c, product.m, product.n}, scale}};
  return scaled.candidates<kTile128x128, kTile128x192, kTile256x128>(setup, "");
}

}  // namespace bench::gpu
