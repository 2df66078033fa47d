// How a layer is divided among the blocks of a grid recurrence. A multiplier with more columns needs fewer blocks in a
// group, so the card has room for more groups, and each has fewer batch rows.
#pragma once

#include "kernels/backends/cuda/candidates.hpp"
#include "kernels/lstm/recurrence/grid_block.cuh"
#include "kernels/lstm/recurrence/weights.cuh"

namespace bench::lstm {

/// What the host needs to know of a multiplier on a layer.
struct GridChoice {
  Setup setup;
  const char* label;
  bool uses_tensor_cores;
  int (*part_bytes)(int rows);
  int batch, directions;
  int blocks;      ///< Of a group.
  int group_rows;  ///< With as many groups as fit.
  std::function<PackedWeights()> pack;

  /// Even chunks of at most so many rows.
  [[nodiscard]] Chunking chunks_of(int most_rows) const {
    const int chunks = ceil_div(group_rows, most_rows);
    return {ceil_div(group_rows, chunks), chunks};
  }

  [[nodiscard]] int groups(Chunking chunking) const { return ceil_div(batch, chunking.rows * chunking.chunks); }

  [[nodiscard]] std::string name(Chunking chunking) const {
    return std::string(label) + "grid " + std::to_string(groups(chunking)) + "x" + std::to_string(blocks) +
           (uses_tensor_cores ? " mma" : " fma") + " chunk " + std::to_string(chunking.rows);
  }

  /// The bytes of one slot for each chunk of the grid.
  [[nodiscard]] Index step_bytes(Chunking chunking) const {
    return gpu::indexable({directions, groups(chunking), chunking.chunks, kGridWarps, part_bytes(chunking.rows)});
  }

  [[nodiscard]] gpu::Grid grid(Chunking chunking, unsigned threads, int shared_bytes) const {
    return {dim3(blocks, groups(chunking), directions),
            threads,
            gpu::stream_of(setup),
            static_cast<std::size_t>(shared_bytes),
            {.id = cudaLaunchAttributeCooperative, .val = {.cooperative = 1}}};
  }
};

/// Calls `add.operator()<Multiplier>(choice, candidates)` for the multipliers with the shortest slices that give any.
/// They are listed by the length of their slices.
template <class... Multipliers, class Pass>
std::vector<Candidate> grid_candidates(const Setup& setup, const Pass& pass, const auto& add) {
  const auto& layer = pass.layer;
  std::vector<Candidate> all;
  int shortest = 0;
  const auto consider = [&]<class Multiplier>(Multiplier) {
    constexpr int kDepth = kGridWarps * Multiplier::kSlice;
    const int blocks = ceil_div(layer.hidden, kBlockUnits<Multiplier, Pass>);
    const int groups = gpu::multiprocessors() / (blocks * layer.directions);
    if (layer.hidden * kSentPerUnit<Pass> > kDepth || groups == 0 || (!all.empty() && kDepth > shortest)) return;
    shortest = kDepth;
    const auto pack = [setup, weights = pass.weights(), directions = layer.directions, blocks] {
      return PackedWeights(setup, weights, Multiplier::order(), directions, blocks * Multiplier::kColumns, kDepth);
    };
    add.template operator()<Multiplier>({setup, Pass::kLabel, Multiplier::kUsesTensorCores, Multiplier::part_bytes,
                                         layer.batch, layer.directions, blocks, ceil_div(layer.batch, groups), pack},
                                        all);
  };
  if (gpu::device_attribute(cudaDevAttrCooperativeLaunch) != 0) (consider(Multipliers{}), ...);
  return all;
}

}  // namespace bench::lstm
