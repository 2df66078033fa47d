// The grid recurrence: many steps in one launch, with the weights held on the chip. pass.cuh has the terms, and these:
//   group       The blocks that serve the same batch rows of one direction. Groups are independent of each other.
//   chunk       The batch rows that a block multiplies at once.
//   iteration   One chunk at one step.
// A step is a chain of latencies, so whatever can wait comes after the send.
// Mapping: a block (x) of a group (y) of a direction (z) owns some units. Every warp multiplies, and the first threads
// also finish one unit of one row each: they add up the warps' sums, advance, and send. With several chunks the other
// warps go on to the next meanwhile, so the arithmetic does not stop.
// Limits: a cooperative launch; 32-bit indices.
#pragma once

#include <cooperative_groups.h>

#include "kernels/lstm/recurrence/grid_multipliers.cuh"
#include "kernels/matmul/ptx/architecture.cuh"

namespace bench::lstm {

struct GridPlan {
  int rows;         ///< Of a chunk.
  int chunks;       ///< Of a group.
  bool prefetches;  ///< The next chunk is fetched while this one is multiplied.
  int poll_delay;   ///< Clock cycles from a multiplication to the next poll. Polling too early slows the writers.
  int window;       ///< The steps that the mailbox has room for.
  int first_step, steps;
  const uint4* weights;
  char* mailbox;   ///< [direction, group, iteration, warp, part]. What no block writes stays zero.
  float* carries;  ///< Between launches.
};

/// Byte offsets in shared memory. Each warp has its weights, its landing place and its inbox. The sums have two buffers.
template <class Multiplier>
struct GridLayout {
  static constexpr int kWarpSums = kTileRows * Multiplier::kPitch * sizeof(float);
  static constexpr int kSums = kGridWarps * kWarpSums;
  int landing, inbox, warp_bytes, warps, end;

  __host__ __device__ explicit GridLayout(const GridPlan& plan)
      : landing(Multiplier::Weights::kWarpBytes),
        inbox(landing + (plan.prefetches ? Multiplier::part_bytes(plan.rows) : 0)),
        warp_bytes(inbox + Multiplier::kInboxes * Multiplier::part_bytes(plan.rows)),
        warps(round_up<int>(2 * kSums + plan.chunks * kGridThreads * sizeof(float), 128)),
        end(warps + kGridWarps * warp_bytes) {}
};

template <class Sums, int kApart>
__device__ __forceinline__ Sums add_warps(unsigned from) {
  Sums parts[kGridWarps];
#pragma unroll
  for (int i = 0; i < kGridWarps; ++i) parts[i] = gpu::ptx::load_shared<Sums>(from + i * kApart);
  return ((parts[0] + parts[1]) + (parts[2] + parts[3])) + ((parts[4] + parts[5]) + (parts[6] + parts[7]));
}

// NOLINTBEGIN(readability-function-cognitive-complexity): one loop, whose order is its design.
template <class Multiplier, class Pass>
__global__ __launch_bounds__(kGridThreads, 1) void grid_recurrence(const BENCH_GRID_CONSTANT Pass pass,
                                                                   const BENCH_GRID_CONSTANT GridPlan plan) {
  using namespace gpu::ptx;
  using Message = typename Pass::Message;
  using Layout = GridLayout<Multiplier>;
  constexpr int kUnits = Multiplier::kColumns / kColumnsPerUnit<Pass>;
  constexpr int kSumsFull = 1;  // Barriers, one for each buffer.
  constexpr int kSumsFree = 3;
  extern __shared__ __align__(128) uint4 aligned_shared[];
  const Layout layout(plan);
  const unsigned shared = shared_address(aligned_shared);
  const int warp = threadIdx.x / gpu::kWarp;
  const int lane = threadIdx.x % gpu::kWarp;
  const unsigned own_shared = shared + layout.warps + warp * layout.warp_bytes;
  constexpr int kWarpWeights = Multiplier::kColumns * Multiplier::kSlice / gpu::Vector<typename Pass::Element>::kSize;
  const typename Multiplier::Weights weights(
      plan.weights + ((blockIdx.z * gridDim.x + blockIdx.x) * kGridWarps + warp) * kWarpWeights + lane,
      own_shared + lane * 16);

  // This thread's unit and row. One without any gets a row that no batch has.
  const int in_chunk = threadIdx.x / kUnits;
  const int unit = blockIdx.x * kUnits + threadIdx.x % kUnits;
  const int top = in_register(
      in_chunk < plan.rows && unit < pass.layer.hidden ? blockIdx.y * plan.chunks * plan.rows + in_chunk : pass.layer.batch);
  const int finishers = plan.chunks == 1 ? kGridThreads : plan.rows * kUnits;
  const bool finishes = warp * gpu::kWarp < finishers;
  const bool others_go_on = finishers <= kGridThreads - gpu::kWarp;
  const auto site_of = [&](int step, int chunk) {
    return Site{static_cast<int>(blockIdx.z), plan.first_step + step, top + chunk * plan.rows, unit};
  };

  const int part_bytes = Multiplier::part_bytes(plan.rows);
  const int slot_bytes = kGridWarps * part_bytes;
  const int iterations = plan.steps * plan.chunks;
  const int first_slot = (blockIdx.z * gridDim.y + blockIdx.y) * plan.window * plan.chunks * slot_bytes;
  const int k = unit * kSentPerUnit<Pass>;
  int writes = first_slot + k / Multiplier::kSlice * part_bytes + Multiplier::place(in_chunk, k % Multiplier::kSlice);
  const unsigned carries = in_register(shared + 2 * Layout::kSums + threadIdx.x * sizeof(float));

  // Each thread marks its own places as not written, and sends its first messages.
  const auto entering = pass.messages(plan.first_step);
  for (int chunk = 0; chunk < plan.chunks; ++chunk) {
    const Site site = site_of(0, chunk);
    if (site.row >= pass.layer.batch) break;
    for (int later = chunk + plan.chunks; later < iterations; later += plan.chunks)
      store_relaxed(plan.mailbox + writes + later * slot_bytes, not_written<Message>());
    store_relaxed(plan.mailbox + writes + chunk * slot_bytes,
                  entering.length == 0 ? Message{} : safe_to_send<Message>(entering.at(site.direction, site.row) + k));
    store_shared(carries + chunk * kGridThreads * sizeof(float),
                 site.step == 0 ? pass.first_carry(site) : plan.carries[pass.layer.state_index(site)]);
  }
  const auto constants = pass.constants(blockIdx.z, min(unit, pass.layer.hidden - 1));
  typename Pass::Loaded loaded{};
  if (top < pass.layer.batch) loaded = pass.load(pass.place(site_of(0, 0)));
  cooperative_groups::this_grid().sync();

  writes = in_register(writes + plan.chunks * slot_bytes);
  int reads = in_register(first_slot + warp * part_bytes + lane * 16);
  const unsigned landing = in_register(own_shared + layout.landing + lane * 16);
  const unsigned inbox = in_register(own_shared + layout.inbox);
  const unsigned warp_sums = in_register(shared + warp * Layout::kWarpSums);
  const unsigned own_sums = in_register(shared + in_chunk * Multiplier::kPitch * sizeof(float) +
                                        threadIdx.x % kUnits * sizeof(typename Pass::Sums));
  const auto kept = [](const Place& place) { return Place{in_register(place.gates), in_register(place.output)}; };
  Place at = kept(pass.place(site_of(0, 0)));
  const Place to_next_chunk = kept(pass.place(site_of(0, 1)) - at);
  const Place to_next_step = kept(pass.place(site_of(1, 0)) - pass.place(site_of(0, plan.chunks - 1)));
  const int own_chunks = in_register(ceil_div(max(pass.layer.batch - top, 0), plan.rows));
  const int sending = in_register(iterations - plan.chunks);
  unsigned multiplied_at = static_cast<unsigned>(clock()) - plan.poll_delay;
#pragma unroll 1
  for (int iteration = 0, chunk = 0; iteration < iterations; ++iteration) {
    const int buffer = iteration & 1;
    const bool has_next = iteration + 1 < iterations;
    const int next_chunk = chunk + 1 == plan.chunks ? 0 : chunk + 1;
    const Place next = at + (next_chunk == 0 ? to_next_step : to_next_chunk);
    decltype(Pass::prepare(loaded, constants)) prepared;
    if (finishes) {
      prepared = Pass::prepare(loaded, constants);
      if (has_next && next_chunk < own_chunks) loaded = pass.load(next);
    } else if (iteration > 1) {
      wait_at(kSumsFree + buffer, kGridThreads);
    }

    const Delivery<typename Pass::Element> delivery{plan.mailbox + reads, slot_bytes, landing,
                                                    plan.prefetches && iteration > 0, plan.prefetches && has_next};
    if (plan.prefetches || iteration == 0) wait_for_copies<0>();
    while (plan.poll_delay > 0 &&
           static_cast<unsigned>(clock()) - multiplied_at < static_cast<unsigned>(plan.poll_delay)) {
    }
    Multiplier::multiply(weights, delivery, plan.rows, inbox, warp_sums + buffer * Layout::kSums);
    if (!finishes) {
      pass_by(kSumsFull + buffer, kGridThreads);
    } else {
      const unsigned carry = carries + chunk * kGridThreads * sizeof(float);
      wait_at(kSumsFull + buffer, kGridThreads);
      multiplied_at = clock();
      if (chunk < own_chunks) {
        const float carried = load_shared<float>(carry);
        const auto result = Pass::advance(
            prepared, add_warps<typename Pass::Sums, Layout::kWarpSums>(own_sums + buffer * Layout::kSums), carried);
        if (iteration < sending) store_relaxed(plan.mailbox + writes, result.message);
        store_shared(carry, result.carry);
        pass.store(at, result);
        if (iteration >= sending) {
          plan.carries[pass.layer.state_index(site_of(0, chunk))] = result.carry;
          if (plan.first_step + plan.steps == pass.layer.steps) pass.close(site_of(0, chunk), result);
        }
      }
      __syncwarp();
      if (others_go_on && iteration + 2 < iterations) pass_by(kSumsFree + buffer, kGridThreads);
    }
    commit_copies();
    chunk = next_chunk;
    at = next;
    reads += slot_bytes;
    writes += slot_bytes;
  }
}
// NOLINTEND(readability-function-cognitive-complexity)

}  // namespace bench::lstm
