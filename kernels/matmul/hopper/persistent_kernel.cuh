// Hopper's kernel for large products: persistent blocks with specialized warps. A block stays on its multiprocessor and
// computes tile after tile. One producer warp only loads, so it runs ahead into the next tile while the consumer warps
// store the last one.
// Mapping: the blocks of a cluster take neighbouring tiles, and the TMA multicasts the operands that they share.
// Cluster i takes the groups of tiles i, i + clusters, and so on. Each consumer warpgroup owns whole rows of its
// block's tile.
// Limits: sm_90a. Only the last wave's tiles can be split (stream_k.cuh), and not those of a batch.
#pragma once

#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/matmul/hopper/pipeline.cuh"
#include "kernels/matmul/hopper/stream_k.cuh"
#include "kernels/matmul/hopper/tma_epilogue.cuh"
#include "kernels/matmul/tile_order.cuh"

namespace bench::gpu {

/// What the tile scheduler deals out. A cluster computes one group of neighbouring tiles at a time, a tile to each
/// block.
struct TileSchedule {
  int2 cluster;  ///< Blocks across (x) and down (y); each is 1 or 2, or there are 4 down.
  int groups_down, groups_across;
  /// The last tiles are moved back to start at this column (x) and row (y), since the TMA is slow outside a tensor.
  /// They compute a few results again.
  int2 last;
  int slices;          ///< Pipeline stages to multiply for one tile.
  const int* unless;   ///< If this points to anything but zero in device memory, the launch does nothing.
  StreamK stream_k{};  ///< Its tiles are groups here.
};

/// How consumers multiply a tile's slices. This method leaves the sums in the tensor cores' accumulators throughout.
struct PlainMethod {
  /// Whether two consumer warpgroups need more than the 168 registers that they get beside a producer.
  static constexpr bool kNeedsMoreRegisters = false;

  template <class A, class B, class Stages>
  __device__ __forceinline__ static void multiply(Stages& pipeline, int slices, float4 (&sums)[Stages::kAccumulators]) {
    pipeline.template multiply<A, B>(slices, sums, [] {});
  }
};

/// Registers change hands only between whole warpgroups, so then the producer comes with three idle warps.
template <class Stages, class Method>
inline constexpr int kPersistentThreads = Stages::kWarps * kWarp + (Method::kNeedsMoreRegisters ? kWarpgroup : kWarp);

// NOLINTBEGIN(readability-function-cognitive-complexity): registers change hands only where each role is one branch.
template <class Stages, class Method, class Epilogue, class A, class B, bool kStreams>
__global__ __launch_bounds__((kPersistentThreads<Stages, Method>),
                             1) void persistent_product(TileSchedule schedule, const __grid_constant__ A a,
                                                        const __grid_constant__ B b,
                                                        const __grid_constant__ typename Epilogue::Destination c) {
  const auto [across, down] = schedule.cluster;
  const unsigned blocks = across * down;
  const int2 place = make_int2(blockIdx.x % across, blockIdx.x % blocks / across);
  const auto for_each_tile = [&](auto work) {
    constexpr int kBandRows = 2048;
    const int band = kBandRows / Stages::kRows / schedule.cluster.y;
    const int groups = schedule.groups_down * schedule.groups_across;
    const int clusters = gridDim.x / blocks;
    const int whole = kStreams ? schedule.stream_k.whole : groups;
    // Two more turns take the stretch, so that `work` is compiled once.
    for (int index = blockIdx.x / blocks; index < (kStreams ? whole + 2 * clusters : whole); index += clusters) {
      TilePart part{0, schedule.slices};
      if (index >= whole)
        part = schedule.stream_k.part(blockIdx.x / blocks, index >= whole + clusters ? 1 : 0, groups, schedule.slices);
      if (kStreams && part.slices == 0) return;
      const int2 group =
          tile_in_bands(index < whole ? index : whole + part.tile, schedule.groups_down, schedule.groups_across, band);
      work(min((group.y * schedule.cluster.y + place.y) * Stages::kRows, schedule.last.y),
           min((group.x * schedule.cluster.x + place.x) * Stages::kColumns, schedule.last.x), part);
    }
  };

  // Set up, while the kernel before this one ends.
  const int warp = warp_in_block();
  if (warp == Stages::kWarps && ptx::is_elected()) {
    ptx::prefetch_map(a.map);
    ptx::prefetch_map(b.map);
    if constexpr (requires { c.map; }) ptx::prefetch_map(c.map);
  }
  Stages pipeline(blocks);
  pipeline.initialize();
  __syncthreads();
  if (blocks > 1) ptx::meet_in_cluster();
  if (schedule.unless != nullptr) {
    wait_for_earlier_kernels();
    if (*schedule.unless != 0) return;
  }

  // Multiply and store, or load.
  if (warp < Stages::kWarps) {
    if constexpr (Method::kNeedsMoreRegisters) ptx::take_registers<232>();
    wait_for_earlier_kernels();
    admit_next_kernel();
    Epilogue epilogue(c, pipeline.end());
    for_each_tile([&](int row, int column, const TilePart& part) {
      float4 sums[Stages::kAccumulators] = {};
      Method::template multiply<A, B>(pipeline, part.slices, sums);
      if (part.parts > 1 && !schedule.stream_k.add_up_if_last(part, blockIdx.x % blocks * Stages::kWarps + warp,
                                                              blocks * Stages::kWarps, sums))
        return;
#pragma unroll
      for (int strip = 0; strip < Stages::kDown; ++strip)
        epilogue.template write<Stages::kAcross>(sums + strip * Stages::kAcross, row + Stages::strip_row(strip),
                                                 column);
    });
    epilogue.wait();
  } else {
    if constexpr (Method::kNeedsMoreRegisters) ptx::give_up_registers<40>();
    if (warp == Stages::kWarps && ptx::is_elected()) {
      const unsigned first_column = down == 4 ? 0b1111 : 1 + (1 << across);
      const MulticastGroup in_row(across, place.x, across == 1 ? 0 : 0b11 << (2 * place.y));
      const MulticastGroup in_column(down, place.y, down == 1 ? 0 : first_column << place.x);
      for_each_tile([&](int row, int column, const TilePart& part) {
        const TileLoader<A, Stages::kRows> left(a, row, in_row);
        const TileLoader<B, Stages::kColumns> right(b, column, in_column);
#pragma unroll 1
        for (int slice = part.first_slice; slice < part.first_slice + part.slices; ++slice) {
          // In the loop, or the compiler would put the divisions that find the tile behind it.
          if (slice == part.first_slice) wait_for_earlier_kernels();
          pipeline.fill(left, right, slice * kTmaDepth<typename A::Element>);
        }
      });
      if (blocks > 1) pipeline.drain();
    }
  }
}
// NOLINTEND(readability-function-cognitive-complexity)

}  // namespace bench::gpu
