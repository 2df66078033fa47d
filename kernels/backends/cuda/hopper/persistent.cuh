// Hopper's kernel for large products. A block stays on its multiprocessor and works through tile after tile. One warp
// does nothing but fetch, so it runs ahead into the next tile while the others write the last one out. The blocks of a
// cluster take neighbouring tiles, and fetch what they have in common once.
#pragma once

#include "kernels/backends/cuda/hopper/ring.cuh"
#include "kernels/backends/cuda/tiled/product.cuh"

namespace bench::gpu {

/// The work, in the patches of tiles that a cluster takes at a time.
struct Schedule {
  int2 cluster;  ///< Blocks across (x) and down (y); each is 1 or 2.
  int patches_down, patches_across;
  int slices;
};

/// Writes a warp's strips through two small buffers in turn, from which the TMA stores whole rows of 128 bytes.
template <class Output>
class StripWriter {
 public:
  static constexpr int kRows = 16;
  static constexpr int kBufferBytes = kRows * kBoxRowBytes;
  static constexpr int kWarpBytes = 2 * kBufferBytes;

  __device__ StripWriter(const CUtensorMap& map, unsigned buffers)
      : map_(map), buffers_(buffers + __shfl_sync(kAllLanes, threadIdx.x / kWarp, 0) * kWarpBytes) {}

  template <int kPieces>
  __device__ __forceinline__ void write(const float4* pieces, int row, int column) {
    constexpr int kPieceBytes = 8 * sizeof(Output);
    constexpr int kBufferPieces = kBoxRowBytes / kPieceBytes;
    const unsigned lane = threadIdx.x % kWarp;
#pragma unroll
    for (int first = 0; first < kPieces; first += kBufferPieces) {
      turn_ = kBufferBytes - turn_;
      if (ptx::is_elected()) ptx::wait_for_stores<1>();
      __syncwarp();
#pragma unroll
      for (int i = 0; i < kBufferPieces; ++i) {
        const unsigned within_row = (i * kPieceBytes + lane % 4 * 2 * sizeof(Output)) ^ (lane / 4 * 16);
        const unsigned to = buffers_ + turn_ + lane / 4 * kBoxRowBytes + within_row;
        const float4 piece = pieces[first + i];
        ptx::store_shared(to, pair_of<Output>(piece.x, piece.y));
        ptx::store_shared(to + 8 * kBoxRowBytes, pair_of<Output>(piece.z, piece.w));
      }
      ptx::fence_for_bulk_copies();
      __syncwarp();
      if (ptx::is_elected()) ptx::store_box(map_, row, column + first * 8, buffers_ + turn_);
    }
  }

  /// The buffers must outlive the stores.
  __device__ static void finish() {
    if (ptx::is_elected()) ptx::wait_for_stores<0>();
  }

 private:
  const CUtensorMap& map_;
  unsigned buffers_;
  unsigned turn_ = 0;
};

template <class Stages, class Output, class A, class B>
__global__ __launch_bounds__(Stages::kWarps* kWarp + kWarp,
                             1) void persistent_product(Schedule schedule, const __grid_constant__ A a,
                                                        const __grid_constant__ B b,
                                                        const __grid_constant__ CUtensorMap c) {
  const auto [across, down] = schedule.cluster;
  const unsigned blocks = across * down;
  const int2 place = make_int2(blockIdx.x % across, blockIdx.x % blocks / across);
  const auto for_each_tile = [&](auto work) {
    constexpr int kBandRows = 2048;
    const int band = kBandRows / Stages::kRows / schedule.cluster.y;
    for (int index = blockIdx.x / blocks; index < schedule.patches_down * schedule.patches_across;
         index += gridDim.x / blocks) {
      const int2 patch = tile_in_bands(index, schedule.patches_down, schedule.patches_across, band);
      work((patch.y * schedule.cluster.y + place.y) * Stages::kRows,
           (patch.x * schedule.cluster.x + place.x) * Stages::kColumns);
    }
  };

  const bool is_producer = __shfl_sync(kAllLanes, threadIdx.x / kWarp, 0) == Stages::kWarps;
  if (is_producer && ptx::is_elected()) {
    ptx::prefetch_map(a.map);
    ptx::prefetch_map(b.map);
    ptx::prefetch_map(c);
  }
  Stages ring(blocks);
  ring.initialize();
  __syncwarp();
  ptx::sync_cluster();

  if (!is_producer) {
    StripWriter<Output> writer(c, ring.end());
    for_each_tile([&](int row, int column) {
      float4 sums[Stages::kQuads] = {};
      ring.template multiply<A, B>(schedule.slices, sums, [] {});
#pragma unroll
      for (int strip = 0; strip < Stages::kDown; ++strip)
        writer.template write<Stages::kAcross>(sums + strip * Stages::kAcross, row + Stages::strip_row(strip), column);
    });
    writer.finish();
  } else if (ptx::is_elected()) {
    const Sharers in_row(across, place.x, across == 1 ? 0 : 0b11 << (2 * place.y));
    const Sharers in_column(down, place.y, down == 1 ? 0 : (1 + (1 << across)) << place.x);
    for_each_tile([&](int row, int column) {
      const TileSide<A, Stages::kRows> left(a, row, in_row);
      const TileSide<B, Stages::kColumns> right(b, column, in_column);
#pragma unroll 1
      for (int slice = 0; slice < schedule.slices; ++slice) ring.fill(left, right, slice * kBox);
    });
  }
  // No block may leave while another can still signal it.
  __syncwarp();
  if (blocks > 1) ptx::sync_cluster();
}

template <WgmmaTile kTile, class Output, class A, class B>
void add_persistent(const Setup& setup, const std::string& label, ProductSizes sizes, int2 cluster, const A& a,
                    const B& b, Output* c, std::vector<Candidate>& candidates) {
  const int rows = cluster.y * kTile.rows;
  const int columns = cluster.x * kTile.columns;
  const unsigned blocks = cluster.x * cluster.y;
  if (is_mostly_padding(sizes, rows, columns) && (blocks > 1 || !candidates.empty())) return;
  const Schedule schedule{cluster, ceil_div(narrow(sizes.rows), rows), ceil_div(narrow(sizes.columns), columns),
                          ceil_div(narrow(sizes.depth), kBox)};
  const auto build = [=]() -> std::function<void()> {
    constexpr int kWarps = Ring<kTile>::kWarps;
    const auto kernel = persistent_product<Ring<kTile>, Output, A, B>;
    Grid grid{blocks, (kWarps + 1) * kWarp, stream_of(setup),
              Ring<kTile>::kSharedBytes + kWarps * StripWriter<Output>::kWarpBytes, in_clusters(blocks)};
    allow_shared_bytes(kernel, grid.shared_bytes);
    const cudaLaunchConfig_t config = grid.config();
    int resident = 0;
    check(cudaOccupancyMaxActiveClusters(&resident, kernel, &config), "cudaOccupancyMaxActiveClusters");
    if (resident == 0) throw Unsupported("this GPU has no room for the cluster");
    grid.blocks = blocks * std::min(resident, schedule.patches_down * schedule.patches_across);
    if (blocks == 1) grid.attribute = {};
    const CUtensorMap out = map_matrix(c, sizeof(Output), sizes.rows, sizes.columns, StripWriter<Output>::kRows);
    return [=] { launch(kernel, grid, schedule, a, b, out); };
  };
  const auto by = [](int first, int second) { return std::to_string(first) + "x" + std::to_string(second); };
  candidates.push_back({label + "persistent " + by(kTile.rows, kTile.columns) +
                            (blocks > 1 ? " cluster " + by(cluster.y, cluster.x) : ""),
                        build});
}

/// Each tile, alone or in each shape of cluster. The first should be the smallest. c is row-major.
template <WgmmaTile... kTiles, class Output>
std::vector<Candidate> persistent_candidates(const Setup& setup, const std::string& label, ProductSizes sizes,
                                             const auto& a, const auto& b, Output* c, bool in_clusters) {
  std::vector<Candidate> candidates;
  if (!rows_are_aligned(c, sizes.columns)) return candidates;
  for (const int2 cluster : in_clusters ? std::vector<int2>{{1, 2}, {2, 1}, {2, 2}} : std::vector<int2>{{1, 1}})
    (add_persistent<kTiles>(setup, label, sizes, cluster, a, b, c, candidates), ...);
  return candidates;
}

inline constexpr WgmmaTile kTile128x64{128, 64, 2, 8};
inline constexpr WgmmaTile kTile128x128{128, 128, 2, 6};
inline constexpr WgmmaTile kTile128x256{128, 256, 2, 4};
inline constexpr WgmmaTile kTile192x128{192, 128, 3, 4};
inline constexpr WgmmaTile kTile256x64{256, 64, 2, 4};
inline constexpr WgmmaTile kTile256x128{256, 128, 2, 4};

}  // namespace bench::gpu
