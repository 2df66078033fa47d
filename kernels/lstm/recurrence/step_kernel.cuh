// One step in one launch, for a single step and for weights that do not fit on the chip. pass.cuh has the terms. The
// weights do not depend on the step before, so the first of them are loaded while that still runs.
// Mapping: a block has a tile of columns (y) and of batch rows (x), in one direction (z). Its warps take turns at the
// spans, each through a pipeline of its own in shared memory, and meet only to add up their sums.
// Limits: 32-bit indices. Rows that are not whole 16-byte vectors are copied in smaller pieces.
#pragma once

#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/lstm/recurrence/step_multipliers.cuh"
#include "kernels/matmul/ptx/async_copy.cuh"

namespace bench::lstm {

inline constexpr int kMostStepThreads = 256;

/// The product's left operand is x, if the step multiplies that itself, and then the messages; each in whole spans.
template <class Element>
struct StepPlan {
  int step;
  Rows<Element> x, messages;
  int x_spans, spans;
  int packed_spans;
  const uint4* weights;
  float* carries;
  /// If not null, the launch only stores its sums here, in the shape of the gates. That serves for a small projection.
  gpu::Four<Element>* sums;
};

template <class Tile>
struct StepStages {
  static constexpr int kWeightBytes = Tile::kColumns * kSpanBytes;
  static constexpr int kBytes = round_up(kWeightBytes + Tile::kRows * kSpanBytes, 128);
  static constexpr int kCount = kBytes < 2 << 10 ? 8 : std::min(4, (24 << 10) / kBytes);
  static constexpr int kWarpBytes = kCount * kBytes;
  static_assert(Tile::kRows * Tile::kPitch * sizeof(float) <= kWarpBytes);
};

/// Copies the vector at `first` of a row of any alignment, with zeros past its end.
template <class Element>
__device__ __noinline__ void copy_in_pieces(unsigned to, const Element* row, int first, int length) {
  constexpr int kInWord = 4 / sizeof(Element);
  if (reinterpret_cast<std::uintptr_t>(row) % 4 != 0 || length % kInWord != 0)
    return gpu::ptx::store_shared(to, gpu::bits_of(gpu::load_in_row(row, first, length)));
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    if (first + i * kInWord < length) {
      gpu::ptx::copy_value_async(to + 4 * i, reinterpret_cast<const unsigned*>(row + first) + i);
    } else {
      gpu::ptx::store_shared(to + 4 * i, 0.0F);
    }
  }
}

/// One span of the block's batch rows. Those past the batch keep what was there, and their sums are not used.
template <int kRows, class Element>
__device__ __forceinline__ void copy_inputs(unsigned to, const Rows<Element>& from, int span, int batch) {
  constexpr int kSize = gpu::Vector<Element>::kSize;
  const int lane = threadIdx.x % gpu::kWarp;
  const int first = (span * 4 + lane % 4) * kSize;
  const int top = blockIdx.x * kRows;
  const int rows = min(kRows, batch - top) - lane / 4;
  const Element* const row = from.at(blockIdx.z, top + lane / 4);
  to += lane * 16;
  if (gpu::rows_are_aligned(row, from.pitch) && first + kSize <= from.length) {
#pragma unroll
    for (int i = 0; i < kRows; i += 8) {
      if (i < rows) gpu::ptx::copy_async(to + i * kSpanBytes, row + i * from.pitch + first);
    }
  } else {
#pragma unroll 1
    for (int i = 0; i < rows; i += 8) copy_in_pieces(to + i * kSpanBytes, row + i * from.pitch, first, from.length);
  }
}

/// Takes the tile's units, each thread every blockDim.x-th. A unit's inputs are loaded while the one before is
/// finished.
template <class Tile, class Pass>
class TileFinisher {
 public:
  __device__ TileFinisher(const Pass& pass, const StepPlan<typename Pass::Element>& plan) : pass_(pass), plan_(plan) {
    load(threadIdx.x);
  }

  __device__ __forceinline__ void finish(unsigned all_sums) {
    using Sums = typename Pass::Sums;
#pragma unroll 1
    for (int item = threadIdx.x; item < kItems; item += blockDim.x) {
      const auto prepared = Pass::prepare(loaded_, constants_);
      const float carry = carry_;
      load(item + blockDim.x);
      if (!exists(item)) continue;
      const unsigned from = all_sums + item / kUnits * Tile::kPitch * sizeof(float) + item % kUnits * sizeof(Sums);
      Sums sums{};
#pragma unroll
      for (unsigned warp = 0; warp < kMostStepThreads / gpu::kWarp; ++warp) {
        if (warp * gpu::kWarp < blockDim.x)
          sums = sums + gpu::ptx::load_shared<Sums>(from + warp * StepStages<Tile>::kWarpBytes);
      }
      const Site site = site_of(item);
      if constexpr (std::is_same_v<Sums, float4>) {
        if (plan_.sums != nullptr) {
          plan_.sums[pass_.place(site).gates] = gpu::four_of<typename Pass::Element>(sums);
          continue;
        }
      }
      const auto result = Pass::advance(prepared, sums, carry);
      pass_.store(pass_.place(site), result);
      if (site.step + 1 < pass_.layer.steps) {
        plan_.carries[pass_.layer.state_index(site)] = result.carry;
      } else {
        pass_.close(site, result);
      }
    }
  }

 private:
  static constexpr int kUnits = Tile::kColumns / kColumnsPerUnit<Pass>;
  static constexpr int kItems = Tile::kRows * kUnits;

  [[nodiscard]] __device__ Site site_of(int item) const {
    return {static_cast<int>(blockIdx.z), plan_.step, static_cast<int>(blockIdx.x) * Tile::kRows + item / kUnits,
            static_cast<int>(blockIdx.y) * kUnits + item % kUnits};
  }
  [[nodiscard]] __device__ bool exists(int item) const {
    return item < kItems && site_of(item).row < pass_.layer.batch && site_of(item).unit < pass_.layer.hidden;
  }
  __device__ __forceinline__ void load(int item) {
    if (!exists(item) || plan_.sums != nullptr) return;
    const Site site = site_of(item);
    constants_ = pass_.constants(site.direction, site.unit);
    loaded_ = pass_.load(pass_.place(site));
    carry_ = site.step == 0 ? pass_.first_carry(site) : plan_.carries[pass_.layer.state_index(site)];
  }

  const Pass& pass_;
  const StepPlan<typename Pass::Element>& plan_;
  typename Pass::Constants constants_{};
  typename Pass::Loaded loaded_{};
  float carry_ = 0;
};

template <class Tile, class Pass>
__global__ __launch_bounds__(kMostStepThreads) void single_step(
    const BENCH_GRID_CONSTANT Pass pass, const BENCH_GRID_CONSTANT StepPlan<typename Pass::Element> plan) {
  using Stages = StepStages<Tile>;
  constexpr int kSpanVectors = Stages::kWeightBytes / 16;
  extern __shared__ __align__(128) uint4 aligned_shared[];
  const int warps = blockDim.x / gpu::kWarp;
  const int warp = __shfl_sync(gpu::kAllLanes, threadIdx.x / gpu::kWarp, 0);
  const int lane = threadIdx.x % gpu::kWarp;
  const unsigned stages = gpu::ptx::shared_address(aligned_shared) + warp * Stages::kWarpBytes;
  const uint4* const weights = plan.weights + (blockIdx.z * gridDim.y + blockIdx.y) * plan.packed_spans * kSpanVectors;
  // Odd steps go backward, so that each starts on the weights that the one before left in the L2.
  const auto span_of = [&](int turn) { return plan.step % 2 == 0 ? turn : plan.spans - 1 - turn; };
  const auto load_weights = [&](int turn, int stage) {
    if (turn >= plan.spans) return;
    const uint4* const from = weights + span_of(turn) * kSpanVectors + lane;
#pragma unroll
    for (int i = 0; i < kSpanVectors; i += gpu::kWarp)
      gpu::ptx::copy_async(stages + stage * Stages::kBytes + (i + lane) * 16, from + i);
  };
  const auto load_inputs = [&](int turn, int stage) {
    if (turn < plan.spans) {
      const int span = span_of(turn);
      const bool is_x = span < plan.x_spans;
      copy_inputs<Tile::kRows>(stages + stage * Stages::kBytes + Stages::kWeightBytes, is_x ? plan.x : plan.messages,
                               is_x ? span : span - plan.x_spans, pass.layer.batch);
    }
    gpu::ptx::commit_copies();
  };

#pragma unroll 1
  for (int stage = 0; stage < Stages::kCount; ++stage) load_weights(warp + stage * warps, stage);
  gpu::wait_for_earlier_kernels();
  gpu::admit_next_kernel();
#pragma unroll 1
  for (int stage = 0; stage < Stages::kCount; ++stage) load_inputs(warp + stage * warps, stage);
  TileFinisher<Tile, Pass> finisher(pass, plan);

  Tile tile;
#pragma unroll 1
  for (int turn = warp, stage = 0; turn < plan.spans;
       turn += warps, stage = stage + 1 == Stages::kCount ? 0 : stage + 1) {
    gpu::ptx::wait_for_copies<Stages::kCount - 1>();
    __syncwarp();
    tile.add(stages + stage * Stages::kBytes, stages + stage * Stages::kBytes + Stages::kWeightBytes);
    __syncwarp();
    load_weights(turn + Stages::kCount * warps, stage);
    load_inputs(turn + Stages::kCount * warps, stage);
  }
  tile.store(stages);
  __syncthreads();
  finisher.finish(gpu::ptx::shared_address(aligned_shared));
}

}  // namespace bench::lstm
