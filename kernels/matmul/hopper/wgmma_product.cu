// Compiles Hopper's kernels for plain matrices.
#include "kernels/matmul/hopper/persistent_candidates.cuh"
#include "kernels/matmul/hopper/split_kernel.cuh"
#include "kernels/matmul/hopper/wgmma_loop.cuh"
#include "kernels/matmul/tiled/candidates.cuh"
#include "kernels/matmul/tiled/store_rows.cuh"

namespace bench::gpu {

template <class Element>
std::vector<Candidate> wgmma_products(const Setup& setup, const std::string& label,
                                      const TensorCoreProduct<Element>& product) {
  if (!is_hopper()) return {};
  return with_layouts(product, [&]<bool kLeftIsKMajor, bool kRightIsKMajor>() {
    return product_candidates(
        setup, label + "wgmma ", {product.m, product.n, product.k}, TmaMatrix<Element, kLeftIsKMajor>(product.a),
        TmaMatrix<Element, kRightIsKMajor>(product.b),
        StoreRows(product.c, product.n, product.n, nullptr, product.admits_next), LoopList<Wgmma64x64, Wgmma128x128>{});
  });
}

template <class Element>
std::vector<Candidate> persistent_products(const Setup& setup, const std::string& label,
                                           const TensorCoreProduct<Element>& product, bool in_clusters) {
  if (!is_hopper() || !rows_are_aligned(product.c, product.n)) return {};
  return with_layouts(product, [&]<bool kLeftIsKMajor, bool kRightIsKMajor>() {
    const ProductSizes sizes{product.m, product.n, product.k};
    const std::conditional_t<kLeftIsKMajor, TmaBands<Element>, TmaMatrix<Element, false>> a(product.a);
    const std::conditional_t<kRightIsKMajor, TmaBands<Element>, TmaMatrix<Element, false>> b(product.b);
    const auto plain = persistent(sizes, a, b, product.c);
    std::vector<Candidate> candidates = joined(
        {plain.template candidates<kTile128x64, kTile128x128, kTile128x192, kTile128x256>(setup, label, in_clusters),
         plain.template stream_k<kTile128x256>(setup, label, in_clusters)});
    const auto add = [&](const std::vector<Candidate>& more) { candidates = joined({candidates, more}); };
    // Flat tiles serve a c that would not give every multiprocessor a large one.
    const bool is_small = product.m * product.n < Index{multiprocessors()} * kTile128x256.rows * kTile128x256.columns;
    if (is_small) add(plain.template candidates<kTile64x128>(setup, label, in_clusters));
    // To keep the build short, only the layout of a model's linear layers gets the kernels for awkward sizes.
    if constexpr (kLeftIsKMajor && kRightIsKMajor) {
      if (is_small) add(plain.template candidates<kTile64x160, kTile64x192>(setup, label, in_clusters));
      add(plain.template candidates<kTile128x112, kTile128x144, kTile128x160, kTile128x176, kTile128x208, kTile128x224>(
          setup, label, in_clusters));
      if (in_clusters) add(split_candidates(setup, label, sizes, a, b, product.c));
    }
    return candidates;
  });
}

#define BENCH_INSTANTIATE(Element)                                                                                     \
  template std::vector<Candidate> wgmma_products(const Setup&, const std::string&, const TensorCoreProduct<Element>&); \
  template std::vector<Candidate> persistent_products(const Setup&, const std::string&,                                \
                                                      const TensorCoreProduct<Element>&, bool)

BENCH_INSTANTIATE(__half);
BENCH_INSTANTIATE(__nv_bfloat16);
#undef BENCH_INSTANTIATE

}  // namespace bench::gpu
