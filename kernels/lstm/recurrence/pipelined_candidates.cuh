// The ways to launch the pipelined recurrence.
#pragma once

#include "kernels/lstm/recurrence/grid_choice.cuh"
#include "kernels/lstm/recurrence/pipelined_kernel.cuh"
#include "kernels/matmul/hopper/tensor_map.hpp"

namespace bench::lstm {

template <class Pass>
std::function<void()> build_pipelined(void (*kernel)(Pass, PipelinedPlan), const Pass& pass, const GridChoice& choice,
                                      const gpu::Grid& grid, Chunking chunking) {
  gpu::allow_shared_bytes(kernel, grid.shared_bytes);
  const gpu::Workspace<char> slots(choice.setup, gpu::indexable({2, choice.step_bytes(chunking)}));
  const gpu::Workspace<unsigned> counters(choice.setup,
                                          Index{grid.blocks.z} * grid.blocks.y * chunking.chunks * kCountersApart);
  return [=, weights = choice.pack()] {
    weights.refresh();
    gpu::launch(kernel, grid, pass, {chunking, weights.data(), slots.data(), counters.data()});
  };
}

/// Smaller chunks leave more time for each one's exchange. Tensor cores take as long for any part of a tile.
template <class Pass>
void add_pipelined(void (*kernel)(Pass, PipelinedPlan), int (*shared_bytes)(Chunking), const Pass& pass,
                   const GridChoice& choice, std::vector<Candidate>& all) {
  constexpr int kEnoughChunks = 4;
  for (int rows = kTileRows; rows >= (choice.uses_tensor_cores ? kTileRows : 2); rows /= 2) {
    const Chunking chunking = choice.chunks_of(rows);
    if (chunking.chunks < 2 || !gpu::fits_in_shared_memory(shared_bytes(chunking))) continue;
    const gpu::Grid grid = choice.grid(chunking, kPipelinedThreads, shared_bytes(chunking));
    all.push_back(
        {choice.name(chunking) + " pipelined", [=] { return build_pipelined(kernel, pass, choice, grid, chunking); }});
    if (chunking.chunks > kEnoughChunks) return;
  }
}

template <class... Multipliers, class Pass>
std::vector<Candidate> pipelined_candidates(const Setup& setup, const Pass& pass) {
  if (!gpu::is_hopper()) return {};
  return grid_candidates<Multipliers...>(setup, pass, [&]<class Multiplier>(const GridChoice& choice, auto& all) {
    add_pipelined(
        pipelined_recurrence<Multiplier, Pass>,
        [](Chunking chunking) { return PipelinedLayout<Multiplier>(chunking).end; }, pass, choice, all);
  });
}

}  // namespace bench::lstm
