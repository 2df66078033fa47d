// The ways to launch the polled recurrence.
#pragma once

#include "kernels/lstm/recurrence/grid_choice.cuh"
#include "kernels/lstm/recurrence/polled_kernel.cuh"

namespace bench::lstm {

/// A long sequence takes several launches, so that the slots stay small enough for the L2.
template <class Pass>
std::function<void()> build_polled(void (*kernel)(Pass, PolledPlan), const Pass& pass, const GridChoice& choice,
                                   const gpu::Grid& grid, Chunking chunking, unsigned poll_delay) {
  constexpr Index kMostSlotBytes = Index{20} << 20;
  gpu::allow_shared_bytes(kernel, grid.shared_bytes);
  const int steps = pass.layer.steps;
  const int most_steps = gpu::narrow(std::max<Index>(1, kMostSlotBytes / choice.step_bytes(chunking)));
  const int window = ceil_div(steps, ceil_div(steps, most_steps));
  // What no block writes must stay zero, so only launches of one shape can share their slots.
  const std::string key =
      gpu::workspace_key("slots", grid.stream, kernel, pass.layer.hidden, choice.batch, choice.directions, window);
  const gpu::SharedWorkspace<char> slots(choice.setup, key, window * choice.step_bytes(chunking));
  const gpu::Workspace<float> carries(choice.setup, choice.directions * pass.layer.state());
  return [=, weights = choice.pack()] {
    weights.refresh();
    for (int first = 0; first < steps; first += window) {
      const PolledPlan plan{chunking,       poll_delay,   window,        first, std::min(window, steps - first),
                            weights.data(), slots.data(), carries.data()};
      gpu::launch(kernel, grid, pass, plan);
    }
  };
}

template <class Pass>
void add_polled(void (*kernel)(Pass, PolledPlan), int (*shared_bytes)(Chunking), const Pass& pass,
                const GridChoice& choice, std::vector<Candidate>& all) {
  int most_rows = kTileRows;
  while (most_rows > 0 && !gpu::fits_in_shared_memory(shared_bytes(choice.chunks_of(most_rows)))) --most_rows;
  if (most_rows == 0) return;
  const Chunking chunking = choice.chunks_of(most_rows);
  const gpu::Grid grid = choice.grid(chunking, kGridThreads, shared_bytes(chunking));
  for (const unsigned delay : {0, 170, 250, 330, 400, 470, 550, 650, 800}) {
    all.push_back({choice.name(chunking) + (delay > 0 ? " wait " + std::to_string(delay) : ""),
                   [=] { return build_polled(kernel, pass, choice, grid, chunking, delay); }});
    // A later chunk's messages are there already. And a delay changes no code path, so it needs no verifying.
    if (chunking.chunks > 1 || choice.setup.tries_every_variant) return;
  }
}

template <class... Multipliers, class Pass>
std::vector<Candidate> polled_candidates(const Setup& setup, const Pass& pass) {
  return grid_candidates<Multipliers...>(setup, pass, [&]<class Multiplier>(const GridChoice& choice, auto& all) {
    add_polled(
        polled_recurrence<Multiplier, Pass>, [](Chunking chunking) { return PolledLayout<Multiplier>(chunking).end; },
        pass, choice, all);
  });
}

}  // namespace bench::lstm
