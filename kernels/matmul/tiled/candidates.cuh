// The ways to launch the tiled product that the tuner chooses among: each main loop with each useful split of the
// depth.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "kernels/matmul/sizes.hpp"
#include "kernels/matmul/tiled/kernel.cuh"
#include "kernels/sdk/tuning.hpp"

namespace bench::gpu {

/// Queues one product, of the sizes and the alignment that it was made for.
template <class A, class B, class Epilogue>
using Product = std::function<void(const A&, const B&, const Epilogue&)>;

template <class... Loops>
struct LoopList {};

struct Split {
  Index count;
  Index depth;
  bool is_clustered;
  auto operator<=>(const Split&) const = default;
};

/// The splits worth timing: none, and those that give each multiprocessor a few blocks. `one_of_each_kind` keeps one
/// split for each kind of reduction, which is enough to verify the code.
inline std::set<Split> useful_splits(Index depth, Index slice, Index tiles, bool one_of_each_kind) {
  constexpr Index kLeastDepth = 64;
  constexpr Index kMostSplits = 64;
  std::set<Split> splits;
  const auto add = [&](Index wanted, bool in_cluster) {
    const Index each = round_up(std::max(ceil_div(depth, wanted), std::min(depth, kLeastDepth)), slice);
    splits.insert({ceil_div(depth, each), each, in_cluster && each < depth});
  };
  add(1, false);
  for (const Index blocks : one_of_each_kind ? std::vector<Index>{3} : std::vector<Index>{1, 2, 3, 4, 6}) {
    const Index wanted = std::clamp<Index>(blocks * multiprocessors() / tiles, 1, kMostSplits);
    add(wanted, false);
    if (has_clusters()) add(std::min<Index>(wanted, kMostClusterSplits), true);
  }
  return splits;
}

template <class Loop, bool kAligned, class A, class B, class Epilogue>
void add_variants(const Setup& setup, const std::string& label, ProductSizes sizes,
                  std::vector<Variant<Product<A, B, Epilogue>>>& variants) {
  const Index down = ceil_div<Index>(sizes.rows, Loop::kRows);
  const Index across = ceil_div<Index>(sizes.columns, Loop::kColumns);
  const Index tiles = down * across * sizes.groups;
  if (is_mostly_padding(sizes, Loop::kRows, Loop::kColumns) && !variants.empty()) return;
  for (const Split split : useful_splits(sizes.depth, Loop::kDepth, tiles, setup.tries_every_variant)) {
    const Index splits = split.count;
    const auto build = [=]() -> Product<A, B, Epilogue> {
      if (kernel_capability() < Loop::kOldestCapability)
        throw Unsupported("the tensor-core kernels need a card and a build for compute capability 8.0");
      const auto kernel = tiled_product<Loop, kAligned, A, B, Epilogue>;
      allow_shared_bytes(kernel, Loop::kSharedBytes);
      const Workspace<float4> partial_sums(setup,
                                           splits > 1 ? tiles * splits * Loop::kAccumulators * Loop::kThreads : 0);
      const Workspace<unsigned> finished(setup, splits > 1 ? tiles : 0);
      const Grid grid{dim3(down * across, splits, sizes.groups), Loop::kThreads, stream_of(setup), Loop::kSharedBytes,
                      split.is_clustered ? in_clusters(dim3(1, splits)) : cudaLaunchAttribute{}};
      return [=](const A& a, const B& b, const Epilogue& epilogue) {
        if (kAligned && !(a.aligned && b.aligned))
          throw std::logic_error("a product tuned for aligned operands got others");
        launch_early(kernel, grid,
                     {narrow(sizes.rows),
                      narrow(sizes.columns),
                      narrow(sizes.depth),
                      narrow(down),
                      narrow(across),
                      narrow(split.depth),
                      split.is_clustered,
                      {partial_sums.data(), finished.data()}},
                     a, b, epilogue);
      };
    };
    variants.push_back({label + "tile " + by(Loop::kRows, Loop::kColumns) +
                            (splits > 1 ? " split " + std::to_string(splits) : "") +
                            (split.is_clustered ? " clustered" : ""),
                        build});
  }
}

/// Each of `Loops` with each useful split. A loop whose tile would be mostly padding is left out unless it is the
/// first, so the first should be the smallest. Unaligned operands get `UnalignedLoop` alone, to keep the build short;
/// it is `void` where they cannot occur.
template <class A, class B, class Epilogue, class UnalignedLoop, class... Loops>
std::vector<Variant<Product<A, B, Epilogue>>> product_variants(const Setup& setup, const std::string& label,
                                                               ProductSizes sizes, bool aligned,
                                                               LoopList<UnalignedLoop, Loops...> /*loops*/) {
  std::vector<Variant<Product<A, B, Epilogue>>> variants;
  if (aligned) {
    (add_variants<Loops, true>(setup, label, sizes, variants), ...);
  } else if constexpr (!std::is_void_v<UnalignedLoop>) {
    add_variants<UnalignedLoop, false>(setup, label, sizes, variants);
  }
  return variants;
}

/// The variants, bound to these operands.
template <class A, class B, class Epilogue>
std::vector<Candidate> product_candidates(const Setup& setup, const std::string& label, ProductSizes sizes, const A& a,
                                          const B& b, const Epilogue& epilogue, auto loops) {
  std::vector<Candidate> candidates;
  for (const auto& variant : product_variants<A, B, Epilogue>(setup, label, sizes, a.aligned && b.aligned, loops)) {
    candidates.push_back({variant.name, [=] { return [=, product = variant.build()] { product(a, b, epilogue); }; }});
  }
  return candidates;
}

}  // namespace bench::gpu
