#include "kernels/backends/cuda/hopper/persistent.cuh"
#include "kernels/backends/cuda/hopper/wgmma_loop.cuh"

namespace bench::gpu {

template <class Element, class Output>
std::vector<Candidate> wgmma_products(const Setup& setup, const std::string& label,
                                      const TensorProduct<Element, Output>& product) {
  if (!is_hopper()) return {};
  return with_directions(product, [&]<bool kLeftAlongDepth, bool kRightAlongDepth>() {
    return product_candidates(setup, label + "wgmma ", {product.m, product.n, product.k},
                              MatrixBoxes<Element, kLeftAlongDepth>(product.a),
                              MatrixBoxes<Element, kRightAlongDepth>(product.b),
                              StoreRows(product.c, product.n, product.n), LoopList<void, Wgmma64x64, Wgmma128x128>{});
  });
}

template <class Element, class Output>
std::vector<Candidate> persistent_products(const Setup& setup, const std::string& label,
                                           const TensorProduct<Element, Output>& product, bool in_clusters) {
  if (!is_hopper()) return {};
  return with_directions(product, [&]<bool kLeftAlongDepth, bool kRightAlongDepth>() {
    return persistent_candidates<kTile128x64, kTile128x128, kTile128x256>(
        setup, label, {product.m, product.n, product.k}, MatrixBoxes<Element, kLeftAlongDepth>(product.a),
        MatrixBoxes<Element, kRightAlongDepth>(product.b), product.c, in_clusters);
  });
}

#define BENCH_INSTANTIATE(...)                                                                                         \
  template std::vector<Candidate> wgmma_products(const Setup&, const std::string&, const TensorProduct<__VA_ARGS__>&); \
  template std::vector<Candidate> persistent_products(const Setup&, const std::string&,                                \
                                                      const TensorProduct<__VA_ARGS__>&, bool)

BENCH_INSTANTIATE(__half);
BENCH_INSTANTIATE(__nv_bfloat16);
BENCH_INSTANTIATE(__half, float);
BENCH_INSTANTIATE(__nv_bfloat16, float);

}  // namespace bench::gpu
