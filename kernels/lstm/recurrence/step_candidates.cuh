// The ways to run a pass with one launch for each step.
#pragma once

#include "kernels/backends/cuda/candidates.hpp"
#include "kernels/lstm/recurrence/step_kernel.cuh"
#include "kernels/lstm/recurrence/weights.cuh"

namespace bench::lstm {

template <class Pass>
class StepCandidates {
  using Element = typename Pass::Element;

 public:
  /// `x` is empty unless the one step multiplies it itself. `sums` is as in StepPlan. `label` prefixes the names.
  StepCandidates(Setup setup, const Pass& pass, std::string label, Rows<Element> x = {},
                 gpu::Four<Element>* sums = nullptr)
      : setup_(std::move(setup)), pass_(pass), label_(std::move(label)), x_(x), sums_(sums) {}

  /// Of the tiles, those that suit the sizes: not mostly padding, and not so small that they take many waves.
  template <class... Tiles>
  [[nodiscard]] std::vector<Candidate> of() const {
    constexpr int kMostWaves = 4;
    const int most_rows = std::max(2 * pass_.layer.batch, std::min({Tiles::kRows...}));
    const int largest = std::max({(Tiles::kRows <= most_rows ? Tiles::kRows * Tiles::kColumns : 0)...});
    std::vector<Candidate> all;
    const auto consider = [&]<class Tile>(std::type_identity<Tile>) {
      const dim3 blocks(ceil_div(pass_.layer.batch, Tile::kRows),
                        ceil_div(pass_.layer.hidden * kColumnsPerUnit<Pass>, Tile::kColumns), pass_.layer.directions);
      const Index waves = ceil_div<Index>(Index{blocks.x} * blocks.y * blocks.z, gpu::multiprocessors());
      const bool has_room = gpu::fits_in_shared_memory(8 * StepStages<Tile>::kWarpBytes);
      if (Tile::kRows > most_rows || (waves > kMostWaves && 2 * Tile::kRows * Tile::kColumns < largest)) return;
      const auto pack = [*this, columns = blocks.y * Tile::kColumns] {
        WeightMatrix<Element> weights = pass_.weights();
        weights.input_depth = spans_of(x_.length) * kSpan;
        return PackedWeights(setup_, weights, Tile::order(all_spans()), pass_.layer.directions, columns,
                             all_spans() * kSpan);
      };
      // With four warps a multiprocessor has room for more blocks.
      for (const unsigned warps : {8U, 4U}) {
        if (warps == 4 && waves == 1 && has_room) break;
        const gpu::Grid grid{blocks, warps * gpu::kWarp, gpu::stream_of(setup_), warps * StepStages<Tile>::kWarpBytes};
        all.push_back({label_ + "step " + std::to_string(Tile::kRows) + "x" + std::to_string(Tile::kColumns) +
                           (Tile::kUsesTensorCores ? " mma" : " fma") + " warps " + std::to_string(warps),
                       [*this, grid, pack] { return build(single_step<Tile, Pass>, grid, pack); }});
      }
    };
    (consider(std::type_identity<Tiles>{}), ...);
    return all;
  }

 private:
  static constexpr int kSpan = kSpanBytes / sizeof(Element);

  static int spans_of(int length) { return ceil_div(length, kSpan); }
  [[nodiscard]] int all_spans() const {
    return spans_of(x_.length) + (sums_ == nullptr ? spans_of(pass_.layer.hidden * kSentPerUnit<Pass>) : 0);
  }

  [[nodiscard]] std::function<void()> build(void (*kernel)(Pass, StepPlan<Element>), const gpu::Grid& grid,
                                            const std::function<PackedWeights()>& pack) const {
    if (grid.blocks.y > gpu::kMostGridRows) throw Unsupported("too many hidden units");
    gpu::allow_shared_bytes(kernel, grid.shared_bytes);
    const gpu::Workspace<float> carries(setup_, pass_.layer.steps > 1 ? grid.blocks.z * pass_.layer.state() : 0);
    return [=, pass = pass_, x = x_, sums = sums_, packed_spans = all_spans(), weights = pack()] {
      const bool is_repacked = weights.refresh();
      for (int step = 0; step < pass.layer.steps; ++step) {
        const Rows<Element> messages = sums == nullptr ? pass.messages(step) : Rows<Element>{};
        const int x_spans = spans_of(x.length);
        const StepPlan<Element> plan{
            step,           x,   messages, x_spans, x_spans + spans_of(messages.length), packed_spans, weights.data(),
            carries.data(), sums};
        is_repacked&& step == 0 ? gpu::launch(kernel, grid, pass, plan) : gpu::launch_early(kernel, grid, pass, plan);
      }
    };
  }

  Setup setup_;
  Pass pass_;
  std::string label_;
  Rows<Element> x_;
  gpu::Four<Element>* sums_;
};

}  // namespace bench::lstm
