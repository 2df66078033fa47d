// The ways to launch the tiled product that the tuner chooses among: each main loop with each useful split of the
// depth.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernels/backends/cuda/parts.hpp"
#include "kernels/backends/cuda/shared_workspace.hpp"
#include "kernels/matmul/sizes.hpp"
#include "kernels/matmul/tiled/kernel.cuh"
#include "kernels/sdk/tuning.hpp"

namespace bench::gpu {

template <class... Loops>
struct LoopList {};

struct Split {
  Index count;
  Index depth;
  bool is_clustered;
  Index whole_tiles = 0;  ///< If not zero, only the tiles after so many are split.
  auto operator<=>(const Split&) const = default;
};

inline std::string name_of(const Split& split, Index split_tiles) {
  return (split.whole_tiles > 0 ? " last " + std::to_string(split_tiles) : "") +
         (split.count > 1 ? " split " + std::to_string(split.count) : "") + (split.is_clustered ? " clustered" : "");
}

inline Split split_into(Index wanted, Index depth, Index slice) {
  constexpr Index kLeastDepth = 64;
  const Index each = round_up(std::max(ceil_div(depth, wanted), std::min(depth, kLeastDepth)), slice);
  return {ceil_div(depth, each), each, false};
}

/// Splits the tiles after the last whole wave so that they share out evenly. None if that would gain under a fiftieth.
inline std::optional<Split> split_of_last_wave(Index depth, Index slice, Index tiles, Index wave) {
  constexpr Index kMostSplits = 8;
  constexpr double kWorthIt = 0.98;
  const Index whole = tiles / wave * wave;
  // In tiles, on the busiest multiprocessor.
  const auto work = [&](Index splits) {
    const Index parts =
        whole / multiprocessors() * splits + ceil_div<Index>((tiles - whole) * splits, multiprocessors());
    return static_cast<double>(parts) / static_cast<double>(splits);
  };
  std::optional<Split> best;
  for (Index wanted = 2; wanted <= kMostSplits && whole > 0; ++wanted) {
    const Split split = split_into(wanted, depth, slice);
    if (work(split.count) < (best ? (1 + kWorthIt) / 2 * work(best->count) : kWorthIt * work(1)))
      best = {split.count, split.depth, false, whole};
  }
  return best;
}

/// The splits worth timing: none, and those that give each multiprocessor a few blocks. `one_of_each_kind` keeps one
/// split for each kind of reduction, which is enough to verify the code.
inline std::set<Split> useful_splits(Index depth, Index slice, Index tiles, bool one_of_each_kind) {
  constexpr Index kMostSplits = 64;
  std::set<Split> splits;
  const auto add = [&](Index wanted, bool in_cluster) {
    const Split split = split_into(wanted, depth, slice);
    splits.insert({split.count, split.depth, in_cluster && split.count > 1});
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
void add_candidates(const Setup& setup, const std::string& label, ProductSizes sizes, const A& a, const B& b,
                    const Epilogue& epilogue, std::vector<Candidate>& candidates) {
  const Index down = ceil_div<Index>(sizes.rows, Loop::kRows);
  const Index across = ceil_div<Index>(sizes.columns, Loop::kColumns);
  const Index tiles = down * across * sizes.groups;
  if (is_mostly_padding(sizes, Loop::kRows, Loop::kColumns) && !candidates.empty()) return;
  std::set<Split> splits = useful_splits(sizes.depth, Loop::kDepth, tiles, setup.tries_every_variant);
  // Only in fp32 does a tile take long enough to pay for the sums' trip through memory.
  if (std::is_same_v<typename A::Element, float> && sizes.groups == 1) {
    for (const int blocks : {1, Loop::kBlocksPerMultiprocessor}) {
      if (const auto last = split_of_last_wave(sizes.depth, Loop::kDepth, tiles, Index{blocks} * multiprocessors()))
        splits.insert(*last);
    }
  }
  for (const Split split : splits) {
    const Index split_tiles = split.count > 1 ? tiles - split.whole_tiles : 0;
    const Index sums = split_tiles * split.count * Loop::kAccumulators * Loop::kThreads;
    if (sums * Index{sizeof(float4)} > kPartialSumRoom) continue;
    const auto build = [=] {
      if (kernel_capability() < Loop::kOldestCapability)
        throw Unsupported("the tensor-core kernels need a card and a build for compute capability 8.0");
      const auto kernel = tiled_product<Loop, kAligned, A, B, Epilogue>;
      allow_shared_bytes(kernel, Loop::kSharedBytes);
      const auto partial_sums = scratch<float4>(setup, kPartialSums, sums);
      const Workspace<unsigned> finished(setup, split_tiles);
      const Grid grid{split.whole_tiles > 0 ? dim3(split.whole_tiles + split_tiles * split.count)
                                            : dim3(down * across, split.count, sizes.groups),
                      Loop::kThreads, stream_of(setup), Loop::kSharedBytes,
                      split.is_clustered ? in_clusters(dim3(1, split.count)) : cudaLaunchAttribute{}};
      return [=] {
        launch_early(kernel, grid,
                     {narrow(sizes.rows),
                      narrow(sizes.columns),
                      narrow(sizes.depth),
                      narrow(down),
                      narrow(across),
                      narrow(split.depth),
                      split.is_clustered,
                      {partial_sums.data(), finished.data()},
                      static_cast<unsigned>(split.whole_tiles),
                      static_cast<unsigned>(split.count)},
                     a, b, epilogue);
      };
    };
    candidates.push_back({label + "tile " + by(Loop::kRows, Loop::kColumns) + name_of(split, split_tiles), build});
  }
}

/// Each of `Loops` with each useful split. A loop whose tile would be mostly padding is left out unless it is the
/// first, so the first should be the smallest. Unaligned operands, where they can occur, get `UnalignedLoops`.
template <class A, class B, class Epilogue, class... Loops, class... UnalignedLoops>
std::vector<Candidate> product_candidates(const Setup& setup, const std::string& label, ProductSizes sizes, const A& a,
                                          const B& b, const Epilogue& epilogue, LoopList<Loops...> /*loops*/,
                                          LoopList<UnalignedLoops...> /*unaligned*/ = {}) {
  std::vector<Candidate> candidates;
  if (a.aligned && b.aligned) {
    (add_candidates<Loops, true>(setup, label, sizes, a, b, epilogue, candidates), ...);
  } else {
    (add_candidates<UnalignedLoops, false>(setup, label, sizes, a, b, epilogue, candidates), ...);
  }
  return candidates;
}

}  // namespace bench::gpu
