// The batched GEMM on Hopper. One tensor map covers all matrices of an operand, as one tall matrix. So a tile at a
// matrix's edge reaches into the next one. Beyond the lines, those sums are never stored. Beyond the depth, they are
// multiplied by the zeros with which the TMA pads a K-major operand.
// Mapping: that of the persistent kernel or of the wgmma main loop, with blockIdx.z as the product.
// Limits: sm_90a; fp16 and bf16; one operand is K-major, or the depth is whole tiles.
#include "kernels/gemm/cuda_batched.cuh"
#include "kernels/matmul/hopper/persistent_candidates.cuh"
#include "kernels/matmul/hopper/wgmma_loop.cuh"
#include "kernels/matmul/tiled/candidates.cuh"

namespace bench::gemm {
namespace {

using namespace gpu;

template <class Element, bool kKMajor>
struct TmaBatch : TmaMatrix<Element, kKMajor> {
  TmaBatch(const MatrixOperand<Element>& first, Index count)
      : TmaMatrix<Element, kKMajor>(
            {first.data, first.lines * (kKMajor ? count : 1), first.depth * (kKMajor ? 1 : count), kKMajor}),
        rows(narrow(kKMajor ? first.lines : first.depth)) {}
  __device__ void load(ptx::TmaDestination to, int line, int k) const {
    ptx::tma_load(to, this->map, blockIdx.z * rows + (kKMajor ? line : k), kKMajor ? k : line);
  }

  int rows;  ///< Of one matrix, as it is stored.
};

}  // namespace

template <class Element>
std::vector<Candidate> hopper_batches(const Setup& setup, const TensorCoreProduct<Element>& first, Index count) {
  if (!is_hopper() || (!first.a.is_k_major && !first.b.is_k_major && first.k % kTmaTile != 0)) return {};
  return with_layouts(first, [&]<bool kLeftIsKMajor, bool kRightIsKMajor>() {
    const ProductSizes sizes{first.m, first.n, first.k, count};
    const TmaBatch<Element, kLeftIsKMajor> a(first.a, count);
    const TmaBatch<Element, kRightIsKMajor> b(first.b, count);
    std::vector<Candidate> large;  // NOLINT(misc-const-correctness): it is filled for one layout of a.
    if constexpr (kLeftIsKMajor) {
      if (rows_are_aligned(first.c, first.n))
        large = persistent(sizes, a, b, first.c).template candidates<kTile128x256>(setup, "");
    }
    // Few stages, so that several blocks share a multiprocessor, and one stores while another multiplies.
    return joined({large, product_candidates(setup, "wgmma ", sizes, a, b, StoreBatch(first.c, first.m, first.n),
                                             LoopList<WgmmaLoop<WgmmaTile{128, 128, 2, 3}>>{})});
  });
}

template std::vector<Candidate> hopper_batches(const Setup&, const TensorCoreProduct<__half>&, Index);
template std::vector<Candidate> hopper_batches(const Setup&, const TensorCoreProduct<__nv_bfloat16>&, Index);

}  // namespace bench::gemm
