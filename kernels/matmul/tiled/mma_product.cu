// Compiles the tiled product with the mma.sync main loop for plain matrices.
#include "kernels/matmul/tensor_core_product.hpp"
#include "kernels/matmul/tiled/candidates.cuh"
#include "kernels/matmul/tiled/mma_loop.cuh"
#include "kernels/matmul/tiled/store_rows.cuh"

namespace bench::gpu {
namespace {

template <class Offset, class Element>
std::vector<Candidate> candidates_of(const Setup& setup, const std::string& label,
                                     const TensorCoreProduct<Element>& product, auto... loops) {
  return with_layouts(product, [&]<bool kLeftIsKMajor, bool kRightIsKMajor>() {
    using A = std::conditional_t<kLeftIsKMajor, KMajor<Element, Offset>, MnMajor<Element, Offset>>;
    using B = std::conditional_t<kRightIsKMajor, KMajor<Element, Offset>, MnMajor<Element, Offset>>;
    return product_candidates(setup, label, {product.m, product.n, product.k},
                              A(product.a.data, product.a.lines, product.a.depth),
                              B(product.b.data, product.b.lines, product.b.depth),
                              StoreRows(product.c, product.n, product.n, nullptr, product.admits_next), loops...);
  });
}

}  // namespace

template <class Element>
std::vector<Candidate> mma_products(const Setup& setup, const std::string& label,
                                    const TensorCoreProduct<Element>& product) {
  // Huge and unaligned operands are rare, so they get one tile size, which keeps the build short.
  const auto is_rare = [](const MatrixOperand<Element>& operand) {
    return needs_64_bit_offsets(operand.lines, operand.depth) || !rows_are_aligned(operand.data, operand.stride());
  };
  if (is_rare(product.a) || is_rare(product.b))
    return candidates_of<Index>(setup, label, product, LoopList<Mma64x64>{}, LoopList<Mma64x64>{});
  return candidates_of<int>(setup, label, product, LoopList<Mma64x32, Mma64x64, Mma128x128>{});
}

template std::vector<Candidate> mma_products(const Setup&, const std::string&, const TensorCoreProduct<__half>&);
template std::vector<Candidate> mma_products(const Setup&, const std::string&, const TensorCoreProduct<__nv_bfloat16>&);

}  // namespace bench::gpu
