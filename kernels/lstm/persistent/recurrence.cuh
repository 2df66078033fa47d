// All steps of a layer in one launch. In each turn a block receives a chunk of messages, multiplies it with the weights
// that it holds, adds up the slices, advances its units, and sends their part of the next messages.
// A step is a chain of latencies, so every address is worked out ahead, and all that can wait comes after the send.
//
// A Pass (forward or backward) gives:
//   kUnitsPerQuad             1 where a quad is one unit's gates; 4 where it is four units, each finished by one helper
//   weight, first_message     what is multiplied
//   load, advance, store      one unit at one step; `at` indexes [steps,batch,hidden]
//   first_carry, close        the one float that a unit hands from step to step
#pragma once

#include "kernels/lstm/persistent/plan.cuh"

namespace bench::lstm {

/// Where things lie in shared memory, in 16-byte vectors. The core's weights come first; the inbox and the sums are
/// double-buffered, so that a warp may start a turn while others still finish the last.
template <class Core>
struct SharedLayout {
  int inbox, sums, sums_buffer, carries, end;

  __host__ __device__ explicit SharedLayout(const Plan& plan)
      : inbox(Core::kSharedOperands * kRecurrenceThreads),
        sums(inbox + 2 * plan.inbox_rows * plan.pitch / gpu::Vector<typename Core::Element>::kSize),
        sums_buffer(plan.chunk * plan.sums_pitch()),
        carries(sums + 2 * sums_buffer),
        end(carries + ceil_div(plan.group_rows, plan.chunk) * kRecurrenceThreads / 4) {}
};

/// packed[block,operand,thread]
template <class Core, class Pass>
__global__ void pack_weights(Pass pass, Plan plan, uint4* packed) {
  packed[(blockIdx.x * Core::kOperands + blockIdx.y) * kRecurrenceThreads + threadIdx.x] = Core::operand(
      plan, blockIdx.y,
      [&](int quad, int component, int k) { return pass.weight(blockIdx.x * plan.quads + quad, component, k); });
}

class SliceAdder {
 public:
  __device__ SliceAdder(const Plan& plan, const Duty& duty)
      : reads_(gpu::ptx::kept(
            (min(duty.row, plan.chunk - 1) * plan.sums_pitch() + duty.helper * plan.quads + duty.quad) * 16)),
        stride_(gpu::ptx::kept(plan.helpers * plan.quads * 16)),
        rounds_(gpu::ptx::kept(plan.rounds)),
        per_warp_(gpu::ptx::kept(gpu::kWarp / plan.helpers)) {}

  /// Every helper gets the total.
  __device__ __forceinline__ float4 operator()(unsigned sums) const {
    const auto round = [&](unsigned from) {
      const auto slice = [&](int i) { return gpu::ptx::load_shared<float4>(from + i * stride_); };
      const float4 parts[kSlicesAtOnce] = {slice(0), slice(1), slice(2), slice(3)};
      return (parts[0] + parts[1]) + (parts[2] + parts[3]);
    };
    float4 total = round(sums + reads_);
#pragma unroll 1
    for (int i = 1; i < rounds_; ++i) total = total + round(sums + reads_ + i * kSlicesAtOnce * stride_);
#pragma unroll 1
    for (int distance = per_warp_; distance < gpu::kWarp; distance *= 2) {
      const auto other = [&](float value) { return __shfl_xor_sync(gpu::kAllLanes, value, distance); };
      total = total + float4{other(total.x), other(total.y), other(total.z), other(total.w)};
    }
    return total;
  }

 private:
  unsigned reads_, stride_;
  int rounds_, per_warp_;
};

// NOLINTBEGIN(readability-function-cognitive-complexity): one loop, whose order is its design.
template <class Core, class Exchange, class Pass>
__global__ __launch_bounds__(kRecurrenceThreads, 1) void recur(const __grid_constant__ Pass pass,
                                                               const __grid_constant__ Plan plan, const uint4* packed,
                                                               typename Pass::Element* mailbox) {
  using gpu::ptx::kept;
  // Aligned, because a copy into a shifted line takes two requests to the L2.
  extern __shared__ __align__(128) uint4 aligned_shared[];
  uint4* const shared = aligned_shared;
  const SharedLayout<Core> layout(plan);
  const Duty duty(plan);
  const int top = blockIdx.y * plan.group_rows;
  const int group_rows = kept(min(plan.group_rows, plan.batch - top));
  const int unit = (blockIdx.x * plan.quads + duty.quad) * Pass::kUnitsPerQuad + duty.helper % Pass::kUnitsPerQuad;
  const int row = kept(duty.row);
  const int own_row =
      kept(unit < plan.hidden ? duty.row : kLargestChunk);  // Below a turn's rows where it has a unit in it.
  const bool is_writer = kept(duty.helper < Pass::kUnitsPerQuad) != 0;
  const int warps_first_row = __shfl_sync(gpu::kAllLanes, duty.row, 0);

  // What stays on the chip: the weights, and each chunk's carries.
  Core core(plan, packed + blockIdx.x * Core::kOperands * kRecurrenceThreads + threadIdx.x, shared);
  const auto constants = pass.constants(min(unit, plan.hidden - 1), duty.helper);
  float* const carries = reinterpret_cast<float*>(shared + layout.carries) + threadIdx.x;
  const auto for_own_chunks = [&](auto action) {
    for (int first = 0, chunk = 0; first < group_rows; first += plan.chunk, ++chunk) {
      if (own_row < min(plan.chunk, group_rows - first))
        action(carries[chunk * kRecurrenceThreads], (top + first + row) * plan.hidden + unit);
    }
  };
  for (int i = layout.inbox + threadIdx.x; i < layout.end; i += kRecurrenceThreads) shared[i] = {};
  __syncthreads();
  for_own_chunks([&](float& carry, int index) { carry = pass.first_carry(index); });
  Exchange exchange(pass, plan, duty, is_writer && unit < plan.hidden ? unit * Pass::kUnitsPerQuad : -1,
                    shared + layout.inbox, mailbox);
  const SliceAdder add_slices(plan, duty);

  const unsigned first_sums = kept(gpu::ptx::shared_address(shared + layout.sums));
  const unsigned sums_buffer = kept(layout.sums_buffer * 16);
  const unsigned first_carry = kept(gpu::ptx::shared_address(carries));
  const int steps = kept(plan.steps);
  const int step_stride = kept((Pass::kIsBackward ? -plan.batch : plan.batch) * plan.hidden);
  int step_at = ((Pass::kIsBackward ? steps - 1 : 0) * plan.batch + top + row) * plan.hidden + unit;
  int rows = min(plan.chunk, group_rows);
  typename Pass::Loaded loaded{};
  if (own_row < rows) loaded = pass.load(step_at);

#pragma unroll 1
  for (int turn = 0, step = 0, first = 0, chunk = 0; step < steps; ++turn) {
    const bool wraps = !Exchange::kIsChunked || first + plan.chunk >= group_rows;
    const int next_step = wraps ? step + 1 : step;
    const int next_first = wraps ? 0 : first + plan.chunk;
    const int next_rows = next_step == steps ? 0 : min(plan.chunk, group_rows - next_first);
    const int slot = step * plan.batch + top + first;
    const int at = step_at + first * plan.hidden;
    if (wraps) step_at += step_stride;
    const unsigned sums = first_sums + (turn & 1) * sums_buffer;
    const unsigned carry = first_carry + chunk * kRecurrenceThreads * 4;
    const float carried = gpu::ptx::load_shared<float>(carry);
    decltype(pass.combine(loaded, constants)) known;
    const auto take_loaded = [&] {
      known = pass.combine(loaded, constants);
      if (own_row < next_rows) loaded = pass.load(step_at + next_first * plan.hidden);
    };

    // The next turn's values start on their way now; but a grid's wait for its copies would wait for them too.
    if (!Exchange::kIsChunked) take_loaded();
    const unsigned messages = exchange.receive(turn, slot, rows, next_step * plan.batch + top + next_first, next_rows);
    if (Exchange::kIsChunked) take_loaded();
    while (!exchange.confirm(core.multiply(messages, rows, sums), turn, slot, rows)) {
    }

    if (warps_first_row < rows) {
      const auto result = pass.advance(known, add_slices(sums), carried);
      exchange.send(step, slot, row < rows && step + 1 < steps, result.message);
      gpu::ptx::store_shared(carry, result.carry);
      if (own_row < rows && is_writer) pass.store(at, unit, result);
    }
    chunk = wraps ? 0 : chunk + 1;
    step = next_step;
    first = next_first;
    rows = next_rows;
  }

  if (is_writer) for_own_chunks([&](float carry, int index) { pass.close(index, carry); });
  exchange.close();
}
// NOLINTEND(readability-function-cognitive-complexity)

}  // namespace bench::lstm
