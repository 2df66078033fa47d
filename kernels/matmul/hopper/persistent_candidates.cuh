// The ways to launch the persistent kernel that the tuner chooses among: tile sizes and cluster shapes.
#pragma once

#include <string>
#include <vector>

#include "kernels/backends/cuda/candidates.hpp"
#include "kernels/backends/cuda/shared_workspace.hpp"
#include "kernels/matmul/hopper/persistent_kernel.cuh"
#include "kernels/matmul/sizes.hpp"
#include "kernels/sdk/tuning.hpp"

namespace bench::gpu {

/// A product for the persistent kernel. `sizes.groups` are independent products, one for each blockIdx.z.
template <class A, class B, class Epilogue, class Method = PlainMethod>
struct PersistentProduct {
  ProductSizes sizes;
  A a;
  B b;
  typename Epilogue::Destination c;
  const int* unless = nullptr;  ///< As in TileSchedule.

  /// Each of kTiles, in each shape of cluster if `in_clusters` and else in single blocks. A tile that would be mostly
  /// padding is left out unless it is the first, so the first should be the smallest.
  template <WgmmaTile... kTiles>
  [[nodiscard]] std::vector<Candidate> candidates(const Setup& setup, const std::string& label,
                                                  bool in_clusters) const {
    std::vector<Candidate> all;
    std::vector<int2> clusters = in_clusters ? std::vector<int2>{{1, 2}, {2, 1}, {2, 2}} : std::vector<int2>{{1, 1}};
    // Only a band can be cut into four shares.
    if (in_clusters && std::is_same_v<B, TmaBands<typename B::Element>>) clusters.push_back({1, 4});
    for (const int2 cluster : clusters) (add<kTiles>(setup, label, cluster, all), ...);
    return all;
  }

  /// Both in clusters and in single blocks.
  template <WgmmaTile... kTiles>
  [[nodiscard]] std::vector<Candidate> candidates(const Setup& setup, const std::string& label) const {
    return joined({candidates<kTiles...>(setup, label, true), candidates<kTiles...>(setup, label, false)});
  }

  /// With stream-K, in pairs of blocks if `in_clusters`. Empty where that could save under a fiftieth.
  template <WgmmaTile kTile>
  [[nodiscard]] std::vector<Candidate> stream_k(const Setup& setup, const std::string& label, bool in_clusters) const {
    constexpr Index kLeastSlices = 8;
    const int2 cluster{1, in_clusters ? 2 : 1};
    const Index tiles = ceil_div<Index>(sizes.rows, kTile.rows) * ceil_div<Index>(sizes.columns, kTile.columns);
    const Index places = round_up<Index>(tiles, multiprocessors());
    if (sizes.groups > 1 || 50 * (places - tiles) < places ||
        sizes.depth < kLeastSlices * kTmaDepth<typename A::Element> ||
        is_mostly_padding(sizes, cluster.y * kTile.rows, kTile.columns))
      return {};
    return {{name(label, kTile, cluster) + " stream-K",
             [=, *this] { return build<Pipeline<kTile>, true>(setup, cluster); }}};
  }

 private:
  static std::string name(const std::string& label, WgmmaTile tile, int2 cluster) {
    return label + "persistent " + by(tile.rows, tile.columns) +
           (cluster.x * cluster.y > 1 ? " cluster " + by(cluster.y, cluster.x) : "");
  }

  template <WgmmaTile kTile>
  void add(const Setup& setup, const std::string& label, int2 cluster, std::vector<Candidate>& all) const {
    const bool is_cluster = cluster.x * cluster.y > 1;
    if (kTile.columns % (kSwizzledLines * cluster.y) != 0) return;
    if (is_mostly_padding(sizes, cluster.y * kTile.rows, cluster.x * kTile.columns) && (is_cluster || !all.empty()))
      return;
    all.push_back({name(label, kTile, cluster), [=, *this] { return build<Pipeline<kTile>, false>(setup, cluster); }});
  }

  template <class Stages, bool kStreams>
  [[nodiscard]] std::function<void()> build(const Setup& setup, int2 cluster) const {
    const unsigned blocks = cluster.x * cluster.y;
    // A whole number of vectors, in case the operand is MN-major. Split tiles must not overlap, since they round
    // differently.
    const auto last = [](Index size, Index tile) {
      return narrow(round_up<Index>(std::max<Index>(size - tile, 0), kStreams ? tile : 8));
    };
    // NOLINTNEXTLINE(misc-const-correctness): stream-K adds to it.
    TileSchedule schedule{cluster,
                          ceil_div(narrow(sizes.rows), cluster.y * Stages::kRows),
                          ceil_div(narrow(sizes.columns), cluster.x * Stages::kColumns),
                          {last(sizes.columns, Stages::kColumns), last(sizes.rows, Stages::kRows)},
                          ceil_div(narrow(sizes.depth), kTmaDepth<typename A::Element>),
                          unless};
    const auto kernel = persistent_product<Stages, Method, Epilogue, A, B, kStreams>;
    Grid grid{blocks, kPersistentThreads<Stages, Method>, stream_of(setup),
              Stages::kSharedBytes + Stages::kWarps * Epilogue::kWarpBytes, in_clusters(blocks)};
    allow_shared_bytes(kernel, grid.shared_bytes);
    const cudaLaunchConfig_t config = grid.config();
    int resident = 0;
    check(cudaOccupancyMaxActiveClusters(&resident, kernel, &config), "cudaOccupancyMaxActiveClusters");
    if (resident == 0) throw Unsupported("this GPU has no room for the cluster");
    const int groups = schedule.groups_down * schedule.groups_across;
    const int clusters = kStreams ? resident : std::clamp(resident / narrow(sizes.groups), 1, groups);
    grid.blocks = dim3(blocks * clusters, 1, sizes.groups);
    if (blocks == 1) grid.attribute = {};
    const A left = in_shares_of(a, Stages::kRows / cluster.x);
    const B right = in_shares_of(b, Stages::kColumns / cluster.y);
    if constexpr (kStreams) {
      constexpr int kMostParts = 8;  // One block adds up a tile's parts.
      const int last_wave = groups % clusters;
      const Index warps = blocks * Stages::kWarps;
      const auto partial_sums =
          scratch<float4>(setup, kPartialSums, (clusters + last_wave) * warps * Stages::kAccumulators * kWarp);
      const Workspace<unsigned> arrivals(setup, last_wave * warps);
      const Index stretch =
          ceil_div<Index>(indexable({std::max(last_wave, clusters / kMostParts + 1), schedule.slices}), clusters);
      schedule.stream_k = {groups - last_wave, narrow(stretch), partial_sums.data(), arrivals.data()};
      return [=, *this, owned = std::pair(partial_sums, arrivals)] {
        launch_early(kernel, grid, schedule, left, right, c);
      };
    } else {
      return [=, *this] { launch_early(kernel, grid, schedule, left, right, c); };
    }
  }
};

/// The plain product into the row-major c, whose rows must be whole 16-byte vectors.
template <class A, class B, class Output>
PersistentProduct<A, B, TmaEpilogue<TmaOutput<Output>>> persistent(ProductSizes sizes, const A& a, const B& b,
                                                                   Output* c) {
  return {sizes, a, b, {c, sizes.rows, sizes.columns, sizes.groups}};
}

// A lone warpgroup on a wide tile reads less of shared memory than two on a narrow one of the same area.
inline constexpr WgmmaTile kTile64x128{64, 128, 1, 8};
inline constexpr WgmmaTile kTile64x192{64, 192, 1, 6};
inline constexpr WgmmaTile kTile128x64{128, 64, 2, 8};
inline constexpr WgmmaTile kTile128x128{128, 128, 2, 6};
inline constexpr WgmmaTile kTile128x192{128, 192, 2, 4};
inline constexpr WgmmaTile kTile128x256{128, 256, 2, 4};
inline constexpr WgmmaTile kTile192x128{192, 128, 3, 4};
inline constexpr WgmmaTile kTile256x64{256, 64, 2, 4};
inline constexpr WgmmaTile kTile256x128{256, 128, 2, 4};
// These need b as TmaBands.
inline constexpr WgmmaTile kTile64x160{64, 160, 1, 7};
inline constexpr WgmmaTile kTile128x112{128, 112, 2, 6};
inline constexpr WgmmaTile kTile128x144{128, 144, 2, 5};
inline constexpr WgmmaTile kTile128x160{128, 160, 2, 5};
inline constexpr WgmmaTile kTile128x176{128, 176, 2, 5};
inline constexpr WgmmaTile kTile128x208{128, 208, 2, 4};
inline constexpr WgmmaTile kTile128x224{128, 224, 2, 4};

}  // namespace bench::gpu
