// All steps of a layer in one launch. In each turn a block receives a chunk of h, multiplies it with the weights that
// it holds, adds up the slices, advances the cells of its units, and sends their new h.
#pragma once

#include "kernels/lstm/persistent/plan.cuh"

namespace bench::lstm {

/// Where things lie in shared memory, in 16-byte vectors. The core's weights come first.
template <class Core, class Exchange>
struct SharedLayout {
  int inbox, sums, cells, end;

  __host__ __device__ explicit SharedLayout(const Plan& plan)
      : inbox(Core::kSharedVectors),
        sums(inbox + Exchange::kBuffers * plan.inbox_rows * plan.pitch / gpu::Vector<typename Core::Element>::kSize),
        cells(sums + Exchange::kBuffers * plan.chunk * plan.sums_pitch()),
        end(cells + ceil_div(plan.group_rows, plan.chunk) * kRecurrenceThreads / 4) {}
};

__device__ __forceinline__ float4 add_up_slices(const Plan& plan, const Duty& duty, const float4* sums, bool has_row) {
  float4 total{};
  if (has_row) {
    const float4* mine = sums + duty.row * plan.sums_pitch() + duty.unit;
#pragma unroll 4
    for (int slice = duty.helper; slice < plan.slices; slice += plan.helpers) total = total + mine[slice * plan.units];
  }
  const auto add_helper = [&](int distance) {
    const auto other = [&](float value) { return __shfl_xor_sync(gpu::kAllLanes, value, distance); };
    total = total + float4{other(total.x), other(total.y), other(total.z), other(total.w)};
  };
  if (plan.helpers > 1) add_helper(16);
  if (plan.helpers > 2) add_helper(8);
  return total;
}

template <class Core, class Exchange, class Element = typename Core::Element>
__global__ __launch_bounds__(kRecurrenceThreads, 1) void recur(const __grid_constant__ OwnLayer<Element> layer,
                                                               const __grid_constant__ Plan plan, Element* mailbox) {
  extern __shared__ uint4 shared[];
  const SharedLayout<Core, Exchange> layout(plan);
  const Duty duty(plan);
  const int unit = blockIdx.x * plan.units + duty.unit;
  const int top = blockIdx.y * plan.group_rows;
  const int bottom = min(top + plan.group_rows, layer.batch);
  const auto turn_at = [&](int step, int row) { return Turn{step, row, min(plan.chunk, bottom - row)}; };
  const auto is_mine = [&](Turn turn) { return duty.row < turn.rows && unit < layer.hidden; };
  const auto state_index = [&](Turn turn) { return (turn.row + duty.row) * layer.hidden + unit; };
  const auto input_sums = [&](Turn turn) {
    return is_mine(turn) && turn.step < layer.steps ? layer.gates[turn.step * layer.state() + state_index(turn)]
                                                    : float4{};
  };

  // What stays on the chip: weights, biases, and each chunk's cells.
  const Core core(layer, plan, shared);
  const float4 bias = unit < layer.hidden ? gates_of(layer.bias, unit, layer.hidden) : float4{};
  float* const cells = reinterpret_cast<float*>(shared + layout.cells) + threadIdx.x;
  for (int row = top, chunk = 0; row < bottom; row += plan.chunk, ++chunk) {
    const Turn turn = turn_at(0, row);
    cells[chunk * kRecurrenceThreads] = is_mine(turn) ? static_cast<float>(layer.first_cell[state_index(turn)]) : 0.0F;
  }
  for (int i = layout.inbox + threadIdx.x; i < layout.sums; i += kRecurrenceThreads) shared[i] = {};
  Exchange exchange(layer, plan, reinterpret_cast<Element*>(shared + layout.inbox), mailbox);

  Turn turn = turn_at(0, top);
  float4 input = input_sums(turn);
  for (int chunk = 0; turn.step < layer.steps;) {
    // Everything that does not depend on h comes before the wait for it.
    const bool wraps = turn.row + plan.chunk >= bottom;
    const Turn next = wraps ? turn_at(turn.step + 1, top) : turn_at(turn.step, turn.row + plan.chunk);
    const float4 known = input + bias;
    input = input_sums(next);
    float4* sums = reinterpret_cast<float4*>(shared + layout.sums) +
                   turn.step % Exchange::kBuffers * plan.chunk * plan.sums_pitch();
    float& cell = cells[chunk * kRecurrenceThreads];
    const float old_cell = cell;

    core.multiply(plan, exchange.receive(turn, next), turn.rows, sums);
    __syncthreads();

    const Cell result = next_cell(known + add_up_slices(plan, duty, sums, duty.row < turn.rows), old_cell);
    const Element hidden = result.hidden;
    const bool is_last = turn.step + 1 == layer.steps;
    if (!is_last) exchange.send(turn, duty, hidden);

    // The others have their h; the outputs can follow.
    cell = result.cell;
    if (is_mine(turn) && duty.helper == 0) {
      const int at = state_index(turn);
      layer.y[turn.step * layer.state() + at] = hidden;
      if (layer.keeps_gates) {
        layer.gates[turn.step * layer.state() + at] = result.gates;
        layer.cells[turn.step * layer.cell_step + at] = result.cell;
      }
      if (is_last && layer.last_cell != nullptr) layer.last_cell[at] = result.cell;
      if (is_last && layer.last_hidden != nullptr) layer.last_hidden[at] = hidden;
    }
    chunk = wraps ? 0 : chunk + 1;
    turn = next;
  }
  exchange.close();
}

}  // namespace bench::lstm
