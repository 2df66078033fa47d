#include "kernels/backends/cuda/tiled/mma_loop.cuh"
#include "kernels/backends/cuda/tiled/product.cuh"
#include "kernels/backends/cuda/tiled/tensor_product.hpp"

namespace bench::gpu {

template <class Element, class Output>
std::vector<Candidate> mma_products(const Setup& setup, const std::string& label,
                                    const TensorProduct<Element, Output>& product) {
  return with_directions(product, [&]<bool kLeftAlongDepth, bool kRightAlongDepth>() {
    using A = std::conditional_t<kLeftAlongDepth, DepthMajor<Element>, LineMajor<Element>>;
    using B = std::conditional_t<kRightAlongDepth, DepthMajor<Element>, LineMajor<Element>>;
    return product_candidates(
        setup, label, {product.m, product.n, product.k}, A(product.a.data, product.a.lines, product.a.depth),
        B(product.b.data, product.b.lines, product.b.depth), StoreRows(product.c, product.n, product.n),
        LoopList<void, Mma64x32, Mma64x64, Mma128x128>{});
  });
}

template std::vector<Candidate> mma_products(const Setup&, const std::string&, const TensorProduct<__half>&);
template std::vector<Candidate> mma_products(const Setup&, const std::string&, const TensorProduct<__nv_bfloat16>&);
template std::vector<Candidate> mma_products(const Setup&, const std::string&, const TensorProduct<__half, float>&);
template std::vector<Candidate> mma_products(const Setup&, const std::string&,
                                             const TensorProduct<__nv_bfloat16, float>&);

}  // namespace bench::gpu
