// The fp16 and bf16 main loop, on tensor cores through mma.sync, with sums in fp32. Needs sm_80, and operands that run
// along the depth.
// Slices 64 deep go straight to a ring of stages in shared memory. Each line's eight vectors are stored in an order
// that depends on the line, so that ldmatrix meets no bank conflict. Each warp owns one rectangle of the tile.
#pragma once

#include "kernels/backends/cuda/ptx.cuh"
#include "kernels/backends/cuda/tiled/operands.cuh"

namespace bench::gpu {

inline constexpr int kLineVectors = 8;

__device__ __forceinline__ int swizzled(int line, int vector) { return line * kLineVectors + (vector ^ (line & 7)); }

template <class Operand, int kLines, int kThreads>
class StageFiller {
 public:
  __device__ StageFiller(const Operand& operand, int first_line) : operand_(operand) {
#pragma unroll
    for (int i = 0; i < kVectors; ++i) lines_[i] = operand.line(first_line + line_of(i));
  }

  template <bool kAligned>
  __device__ __forceinline__ void fill(uint4* stage, int first) const {
    const int vector = threadIdx.x % kLineVectors;
#pragma unroll
    for (int i = 0; i < kVectors; ++i) {
      uint4* to = stage + swizzled(line_of(0), vector) + i * kThreads;
      if constexpr (kAligned) {
        const auto address = operand_.at(lines_[i], first + vector * 8);
        ptx::copy_async(to, address.pointer, address.valid);
      } else {
        *to = bits_of(fetch<false>(operand_, lines_[i], first + vector * 8));
      }
    }
  }

 private:
  static constexpr int kVectors = kLines * kLineVectors / kThreads;
  static_assert(Operand::kAlongDepth && kVectors * kThreads == kLines * kLineVectors && kThreads % 64 == 0);

  __device__ static int line_of(int i) { return threadIdx.x / kLineVectors + i * (kThreads / kLineVectors); }

  const Operand& operand_;
  typename Operand::Line lines_[kVectors];
};

struct MmaTile {
  int rows, columns;
  int warp_rows, warp_columns;
  int stages;
  int blocks_per_multiprocessor;
};

template <MmaTile kTile>
struct MmaLoop {
  static constexpr int kRows = kTile.rows;
  static constexpr int kColumns = kTile.columns;
  static constexpr int kDepth = 64;
  static constexpr int kStages = kTile.stages;
  static constexpr int kDown = kTile.warp_rows / 16;  // A warp's 16×8 pieces.
  static constexpr int kAcross = kTile.warp_columns / 8;
  static constexpr int kThreads = kWarp * kRows * kColumns / (kTile.warp_rows * kTile.warp_columns);
  static constexpr int kBlocksPerMultiprocessor = kTile.blocks_per_multiprocessor;
  static constexpr int kQuads = kDown * kAcross;
  static constexpr int kOldestCapability = 80;
  static constexpr int kStageVectors = (kRows + kColumns) * kLineVectors;
  static constexpr int kSharedBytes = kStages * kStageVectors * sizeof(uint4);

  /// The row (y) and first column (x) of one of this thread's quads, within the tile.
  __device__ static int2 position(int quad) {
    const int lane = threadIdx.x % kWarp;
    const int2 corner = warp_corner();
    return {corner.x + quad % kAcross * 8 + lane / 2 % 2 * 4, corner.y + quad / kAcross * 16 + lane % 2 * 8 + lane / 4};
  }

  template <bool kAligned, class A, class B>
  __device__ __forceinline__ static void accumulate(const A& a, const B& b, int2 corner, int begin, int end,
                                                    float4 (&sums)[kQuads]) {
    extern __shared__ uint4 shared[];
    const StageFiller<A, kRows, kThreads> left(a, corner.y);
    const StageFiller<B, kColumns, kThreads> right(b, corner.x);
    const auto fill_stage = [&](int stage, int first) {
      if (first < end) {
        left.template fill<kAligned>(shared + stage * kStageVectors, first);
        right.template fill<kAligned>(shared + stage * kStageVectors + kRows * kLineVectors, first);
      }
      ptx::commit_copies();
    };

#pragma unroll(kAligned ? kStages : 1)
    for (int stage = 0; stage < kStages - 1; ++stage) fill_stage(stage, begin + stage * kDepth);
    for (int first = begin, stage = 0; first < end; first += kDepth, stage = stage + 1 == kStages ? 0 : stage + 1) {
      ptx::wait_for_copies<kStages - 2>();
      __syncthreads();
      fill_stage(stage == 0 ? kStages - 1 : stage - 1, first + (kStages - 1) * kDepth);
      multiply_stage<typename A::Element>(shared + stage * kStageVectors, sums);
    }
    gather_quads(sums);
  }

 private:
  __device__ static int2 warp_corner() {
    constexpr unsigned kWarpsAcross = kColumns / (kAcross * 8);
    const unsigned warp = threadIdx.x / kWarp;
    return make_int2(warp % kWarpsAcross * kAcross * 8, warp / kWarpsAcross * kDown * 16);
  }

  template <class Element>
  __device__ __forceinline__ static void multiply_stage(const uint4* stage, float4 (&sums)[kQuads]) {
    const int lane = threadIdx.x % kWarp;
    const int2 corner = warp_corner();
#pragma unroll
    for (int vector = 0; vector < kLineVectors; vector += 2) {
      const uint4* rows = stage + swizzled(corner.y + lane % 16, vector + lane / 16);
      const uint4* columns = stage + swizzled(kRows + corner.x + lane / 16 * 8 + lane % 8, vector + lane / 8 % 2);
      uint4 left[kDown];
      uint4 right[kAcross / 2];
#pragma unroll
      for (int i = 0; i < kDown; ++i) left[i] = ptx::load_matrices(rows + i * 16 * kLineVectors);
#pragma unroll
      for (int j = 0; j < kAcross / 2; ++j) right[j] = ptx::load_matrices(columns + j * 16 * kLineVectors);
#pragma unroll
      for (int quad = 0; quad < kQuads; ++quad) {
        const uint4 pair = right[quad % kAcross / 2];
        ptx::mma<Element>(sums[quad], left[quad / kAcross],
                          quad % 2 == 0 ? uint2{pair.x, pair.y} : uint2{pair.z, pair.w});
      }
    }
  }

  /// mma leaves a lane two columns of two rows. Neighbours swap, so that each has four columns of one row.
  __device__ __forceinline__ static void gather_quads(float4 (&sums)[kQuads]) {
    const bool lower = threadIdx.x % 2 == 1;
#pragma unroll
    for (int i = 0; i < kQuads; ++i) {
      const auto [x, y, z, w] = sums[i];
      const float first = __shfl_xor_sync(kAllLanes, lower ? +x : +z, 1);
      const float second = __shfl_xor_sync(kAllLanes, lower ? +y : +w, 1);
      sums[i] = lower ? float4{first, second, z, w} : float4{x, y, first, second};
    }
  }
};

using Mma128x128 = MmaLoop<MmaTile{128, 128, 64, 64, 3, 2}>;

using Mma64x64 = MmaLoop<MmaTile{64, 64, 32, 32, 4, 2}>;
using Mma64x32 = MmaLoop<MmaTile{64, 32, 16, 16, 8, 2}>;

}  // namespace bench::gpu
