// The portable fp16 and bf16 main loop: tensor cores through mma.sync, with sums in fp32. Asynchronous copies fill a
// pipeline of stages in shared memory, a slice to a stage, while earlier stages are multiplied.
// Mapping: all threads copy. Each warp owns a rectangle of warp_rows by warp_columns of the tile, as 16×8 fragments.
// Limits: needs sm_80. Unaligned operands are gathered through registers, which is slower.
#pragma once

#include "kernels/matmul/ptx/async_copy.cuh"
#include "kernels/matmul/ptx/mma.cuh"
#include "kernels/matmul/tiled/fragment_layout.cuh"
#include "kernels/matmul/tiled/operands.cuh"

namespace bench::gpu {

inline constexpr int kMmaDepth = 64;

/// One operand's part of a stage. Its rows run as they do in global memory, and each row's vectors are stored in an
/// order that depends on the row, so that ldmatrix meets no bank conflict.
template <class Operand, int kLines, int kThreads>
class MmaSlice {
 public:
  __device__ MmaSlice(const Operand& operand, int first_line) : operand_(operand) {
#pragma unroll
    for (int i = 0; i < kVectors; ++i) lines_[i] = operand.line(first_line + (Operand::kIsKMajor ? row(i) : column()));
  }

  template <bool kAligned>
  __device__ __forceinline__ void fill(uint4* slice, int first) const {
#pragma unroll
    for (int i = 0; i < kVectors; ++i) {
      if constexpr (kAligned) {
        const auto address = operand_.at(lines_[i], first + depth(i));
        ptx::copy_async(slice + swizzled(row(0), column() / 8) + i * kThreads, address.pointer, address.valid);
      } else {
        slice[swizzled(row(i), column() / 8)] = bits_of(fetch<false>(operand_, lines_[i], first + depth(i)));
      }
    }
  }

  /// Reads four 8×8 matrices. A lane passes the first line and depth of matrix lane / 8, to which `line_steps` and
  /// `depth_steps` add multiples of 16.
  __device__ __forceinline__ static uint4 read(const uint4* slice, int line, int k, int line_steps, int depth_steps) {
    const int within = threadIdx.x % 8;
    if constexpr (Operand::kIsKMajor) {
      return ptx::load_matrices(slice + swizzled(line + within, k / 8 + 2 * depth_steps) + line_steps * 16 * kAcross);
    } else {
      return ptx::load_matrices_transposed(slice + swizzled(k + within, line / 8 + 2 * line_steps) +
                                           depth_steps * 16 * kAcross);
    }
  }

 private:
  static constexpr int kVectors = kLines * kMmaDepth / 8 / kThreads;
  static constexpr unsigned kAcross = (Operand::kIsKMajor ? kMmaDepth : kLines) / 8;
  static_assert(kVectors * kThreads * 8 == kLines * kMmaDepth && kThreads % (8 * kAcross) == 0);

  __device__ static int column() { return threadIdx.x % kAcross * 8; }
  __device__ static int row(int i) { return threadIdx.x / kAcross + i * (kThreads / kAcross); }
  __device__ static int depth(int i) { return Operand::kIsKMajor ? column() : row(i); }
  __device__ static unsigned swizzled(unsigned row, unsigned vector) {
    return row * kAcross + (vector ^ (row % 8 * std::min(kAcross + 0, 8U) / 8));
  }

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
  static constexpr int kDepth = kMmaDepth;
  static constexpr int kStages = kTile.stages;
  static constexpr int kDown = kTile.warp_rows / 16;  // A warp's 16×8 fragments, down and across.
  static constexpr int kAcross = kTile.warp_columns / 8;
  static constexpr int kThreads = kWarp * kRows * kColumns / (kTile.warp_rows * kTile.warp_columns);
  static constexpr int kBlocksPerMultiprocessor = kTile.blocks_per_multiprocessor;
  static constexpr int kAccumulators = kDown * kAcross;
  static constexpr int kOldestCapability = 80;
  static constexpr int kLeftVectors = kRows * kDepth / 8;
  static constexpr int kStageVectors = (kRows + kColumns) * kDepth / 8;
  static constexpr int kSharedBytes = kStages * kStageVectors * sizeof(uint4);

  /// The row (y) and first column (x) of one of this thread's accumulators, within the tile.
  __device__ static int2 position(int accumulator) {
    const int2 corner = warp_corner();
    const int2 within = position_in_strip(accumulator % kAcross);
    return {corner.x + within.x, corner.y + accumulator / kAcross * 16 + within.y};
  }

  template <bool kAligned, class A, class B>
  __device__ __forceinline__ static void accumulate(const A& a, const B& b, int2 corner, int begin, int end,
                                                    float4 (&sums)[kAccumulators]) {
    extern __shared__ uint4 shared[];
    const MmaSlice<A, kRows, kThreads> left(a, corner.y);
    const MmaSlice<B, kColumns, kThreads> right(b, corner.x);
    const auto fill_stage = [&](int stage, int first) {
      if (first < end) {
        left.template fill<kAligned>(shared + stage * kStageVectors, first);
        right.template fill<kAligned>(shared + stage * kStageVectors + kLeftVectors, first);
      }
      ptx::commit_copies();
    };

#pragma unroll
    for (int stage = 0; stage < kStages - 1; ++stage) fill_stage(stage, begin + stage * kDepth);
    for (int first = begin, stage = 0; first < end; first += kDepth, stage = stage + 1 == kStages ? 0 : stage + 1) {
      ptx::wait_for_copies<kStages - 2>();
      __syncthreads();
      fill_stage(stage == 0 ? kStages - 1 : stage - 1, first + (kStages - 1) * kDepth);
      multiply_stage<A, B>(shared + stage * kStageVectors, sums);
    }
    fragments_to_accumulators(sums);
  }

 private:
  __device__ static int2 warp_corner() {
    constexpr unsigned kWarpsAcross = kColumns / (kAcross * 8);
    const unsigned warp = threadIdx.x / kWarp;
    return make_int2(warp % kWarpsAcross * kAcross * 8, warp / kWarpsAcross * kDown * 16);
  }

  template <class A, class B>
  __device__ __forceinline__ static void multiply_stage(const uint4* stage, float4 (&sums)[kAccumulators]) {
    const int2 corner = warp_corner();
    // Where this lane's 8×8 matrix lies in a 16×16 square. The four matrices of a go down the rows first, and those of
    // b along the depth first.
    const int fast = threadIdx.x / 8 % 2 * 8;
    const int slow = threadIdx.x / 16 % 2 * 8;
#pragma unroll
    for (int step = 0; step < kDepth / 16; ++step) {
      uint4 left[kDown];
      uint4 right[kAcross / 2];
#pragma unroll
      for (int i = 0; i < kDown; ++i)
        left[i] = MmaSlice<A, kRows, kThreads>::read(stage, corner.y + fast, slow, i, step);
#pragma unroll
      for (int j = 0; j < kAcross / 2; ++j)
        right[j] = MmaSlice<B, kColumns, kThreads>::read(stage + kLeftVectors, corner.x + slow, fast, j, step);
#pragma unroll
      for (int accumulator = 0; accumulator < kAccumulators; ++accumulator) {
        const uint4 pair = right[accumulator % kAcross / 2];
        ptx::mma<typename A::Element>(sums[accumulator], left[accumulator / kAcross],
                                      accumulator % 2 == 0 ? uint2{pair.x, pair.y} : uint2{pair.z, pair.w});
      }
    }
  }
};

using Mma128x128 = MmaLoop<MmaTile{128, 128, 64, 64, 3, 2}>;
using Mma128x64 = MmaLoop<MmaTile{128, 64, 32, 64, 2, 4}>;
using Mma64x64 = MmaLoop<MmaTile{64, 64, 32, 32, 4, 2}>;
using Mma64x32 = MmaLoop<MmaTile{64, 32, 16, 16, 8, 2}>;

}  // namespace bench::gpu
