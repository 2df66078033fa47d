#include "kernels/backends/cuda/tiled/product.cuh"
#include "kernels/backends/cuda/tiled/simt_loop.cuh"
#include "kernels/backends/cuda/tiled/simt_product.hpp"

namespace bench::gpu {

Launch prepare_product(const Setup& setup, const std::string& label, const MatrixProduct& product) {
  const auto tune = [&](auto left, auto right) {
    return fastest_of(
        setup, product_candidates(setup, label, {product.m, product.n, product.k}, left, right,
                                  StoreRows(product.c, product.n, product.n),
                                  LoopList<Simt64x128, Simt32x64, Simt128x64, Simt64x128, Simt128x128, Simt256x128>{}));
  };
  const auto with_left = [&](auto right) {
    return product.transpose_a ? tune(LineMajor(product.a, product.m, product.k), right)
                               : tune(DepthMajor(product.a, product.m, product.k), right);
  };
  return product.transpose_b ? with_left(DepthMajor(product.b, product.n, product.k))
                             : with_left(LineMajor(product.b, product.n, product.k));
}

}  // namespace bench::gpu
