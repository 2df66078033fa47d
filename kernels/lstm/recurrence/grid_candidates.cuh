// The ways to launch the grid recurrence, worked out from the sizes and the card's properties. A multiplier with more
// columns needs fewer blocks in a group, so the card has room for more groups, and each has fewer batch rows.
#pragma once

#include <set>

#include "kernels/lstm/recurrence/grid_kernel.cuh"
#include "kernels/lstm/recurrence/weights.cuh"
#include "kernels/sdk/tuning.hpp"

namespace bench::lstm {

template <class Pass>
class GridCandidates {
 public:
  GridCandidates(Setup setup, const Pass& pass) : setup_(std::move(setup)), pass_(pass) {}

  /// Those of the multipliers with the shortest slices that hold the weights. They are listed by the slice's length.
  template <class... Multipliers>
  [[nodiscard]] std::vector<Candidate> of() const {
    std::vector<Candidate> all;
    int shortest = 0;
    const auto consider = [&]<class Multiplier>(Multiplier) {
      if (!all.empty() && Multiplier::kSlice > shortest) return;
      shortest = Multiplier::kSlice;
      add<Multiplier>(all);
    };
    if (gpu::device_attribute(cudaDevAttrCooperativeLaunch) != 0) (consider(Multipliers{}), ...);
    return all;
  }

 private:
  /// What the tuner's names and a launch need of a multiplier.
  struct Kernel {
    void (*function)(Pass, GridPlan);
    std::string name;
    int blocks;  ///< Of a group.
    std::function<int(const GridPlan&)> shared_bytes;
    int (*part_bytes)(int rows);
    std::function<PackedWeights()> pack;
  };

  template <class Multiplier>
  void add(std::vector<Candidate>& all) const {
    constexpr int kUnits = Multiplier::kColumns / kColumnsPerUnit<Pass>;
    constexpr int kDepth = kGridWarps * Multiplier::kSlice;
    static_assert(kUnits * kTileRows <= kGridThreads);
    if (pass_.layer.hidden * kSentPerUnit<Pass> > kDepth) return;
    const int blocks = ceil_div(pass_.layer.hidden, kUnits);
    add({grid_recurrence<Multiplier, Pass>, Multiplier::kUsesTensorCores ? "mma" : "fma", blocks,
         [](const GridPlan& plan) { return GridLayout<Multiplier>(plan).end; }, Multiplier::part_bytes,
         [*this, blocks] {
           return PackedWeights(setup_, pass_.weights(), Multiplier::order(), pass_.layer.directions,
                                blocks * Multiplier::kColumns, kDepth);
         }},
        Multiplier::kUsesTensorCores, all);
  }

  void add(const Kernel& kernel, bool has_whole_tiles, std::vector<Candidate>& all) const {
    const int groups = gpu::multiprocessors() / (kernel.blocks * pass_.layer.directions);
    if (groups == 0) return;
    const int group_rows = ceil_div(pass_.layer.batch, groups);
    const int room = gpu::device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    const auto offer = [&](const GridPlan& plan) {
      if (kernel.shared_bytes(plan) <= room) all.push_back(candidate(kernel, plan));
    };
    // Smaller chunks hide one's exchange behind another's arithmetic. Tensor cores take as long for any part of a tile.
    const int largest = ceil_div(group_rows, ceil_div(group_rows, kTileRows));
    const int halved = std::min(largest, round_up(ceil_div(largest, 2), 2));
    for (const int rows : std::set{largest, has_whole_tiles ? largest : halved}) {
      const int chunks = ceil_div(group_rows, rows);
      offer({rows, chunks, false, 0});
      // The chunk that is fetched ahead was then sent at least a whole iteration earlier.
      if (chunks >= 3) offer({rows, chunks, true, 0});
      // The delay changes no code path, so verifying every variant needs none.
      if (chunks > 1 || setup_.tries_every_variant) continue;
      for (const int poll_delay : {500, 700, 900}) offer({rows, chunks, false, poll_delay});
    }
  }

  [[nodiscard]] Candidate candidate(const Kernel& kernel, const GridPlan& plan) const {
    const dim3 blocks(kernel.blocks, ceil_div(pass_.layer.batch, plan.rows * plan.chunks), pass_.layer.directions);
    const std::string name = std::string(Pass::kLabel) + "grid " + std::to_string(blocks.y) + "x" +
                             std::to_string(blocks.x) + " " + kernel.name + " chunk " + std::to_string(plan.rows) +
                             (plan.prefetches ? " ahead" : "") +
                             (plan.poll_delay > 0 ? " wait " + std::to_string(plan.poll_delay) : "");
    return {name, [*this, kernel, plan, blocks] { return build(kernel, plan, blocks); }};
  }

  /// A long sequence takes several launches, so that the mailbox stays small enough for the L2.
  [[nodiscard]] std::function<void()> build(const Kernel& kernel, GridPlan plan, dim3 blocks) const {
    constexpr Index kMailboxBytes = Index{20} << 20;
    const gpu::Grid grid{blocks,
                         kGridThreads,
                         gpu::stream_of(setup_),
                         static_cast<std::size_t>(kernel.shared_bytes(plan)),
                         {.id = cudaLaunchAttributeCooperative, .val = {.cooperative = 1}}};
    gpu::allow_shared_bytes(kernel.function, grid.shared_bytes);
    const Index step_bytes =
        gpu::indexable({blocks.y, blocks.z, plan.chunks, kGridWarps, kernel.part_bytes(plan.rows)});
    const int steps = pass_.layer.steps;
    const int launches = gpu::narrow(ceil_div<Index>(steps, std::max<Index>(1, kMailboxBytes / step_bytes)));
    plan.window = ceil_div(steps, launches);
    const gpu::Workspace<char> mailbox(setup_, plan.window * step_bytes);
    const gpu::Workspace<float> carries(setup_, blocks.z * pass_.layer.state());
    return [=, function = kernel.function, pass = pass_, weights = kernel.pack()] {
      weights.refresh();
      for (int first = 0; first < steps; first += plan.window) {
        gpu::launch(function, grid, pass,
                    {plan.rows, plan.chunks, plan.prefetches, plan.poll_delay, plan.window, first,
                     std::min(plan.window, steps - first), weights.data(), mailbox.data(), carries.data()});
      }
    };
  }

  Setup setup_;
  Pass pass_;
};

}  // namespace bench::lstm
