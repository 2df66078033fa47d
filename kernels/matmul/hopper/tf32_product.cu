// The tf32 product. In this type wgmma reads shared memory only along the depth, which a b stored as [k,n] does not
// allow. But it takes its left operand from registers too, and those can be filled in any order. So that case computes
// cᵀ = bᵀ · aᵀ, and transposes nothing in memory.
// Mapping: that of the persistent kernel, with the columns of c as its rows. A lane has two neighbouring columns.
// Limits: sm_90a; a is K-major.
#include "kernels/matmul/hopper/direct_epilogue.cuh"
#include "kernels/matmul/hopper/persistent_candidates.cuh"
#include "kernels/matmul/other_precisions.hpp"

namespace bench::gpu {
namespace {

constexpr int kLines = kTmaDepth<float>;  // Of a TMA tile of b, which two warps share.

/// The first of this lane's two lines within its TMA tile. They serve as the rows l / 4 and l / 4 + 8 of a fragment.
/// In this order a half-warp reads every bank once, and a warp stores whole sectors.
__device__ __forceinline__ int first_line() {
  const int pair = threadIdx.x % kWarp / 4;
  return pair % 2 * 2 + pair / 4 * 4 + threadIdx.x / kWarp % 2 * 8 + pair / 2 % 2 * 16;
}

struct LeftFromRegisters {
  static constexpr bool kNeedsMoreRegisters = true;

  template <class A, class B, class Stages>
  __device__ __forceinline__ static void multiply(Stages& pipeline, int slices, float4 (&sums)[Stages::kAccumulators]) {
    static_assert(Stages::kDown == 1);
    // A stage's fragments are read while the stage before is multiplied, so two sets of registers take turns.
    uint4 fragments[2][kWgmmaSteps];
    FullStage previous{};
    const auto multiply_next = [&](uint4(&left)[kWgmmaSteps], bool is_first) {
      const FullStage stage = pipeline.take();
      read_fragments(stage.address, left);
      const std::uint64_t right = ptx::describe_operand(stage.address + Stages::kLeftBytes, kTmaTileBytes);
      ptx::wgmma_wait<0>();
      ptx::wgmma_fence();
#pragma unroll
      for (int step = 0; step < kWgmmaSteps; ++step)
        ptx::wgmma_from_registers<float, Stages::kColumns, true>(sums, left[step], right + step * kNextStep<true>);
      ptx::wgmma_commit();
      if (!is_first) pipeline.release(previous);
      previous = stage;
    };
    ptx::fence_accumulators(sums);
#pragma unroll 1
    for (int slice = 0; slice < slices; slice += 2) {
      multiply_next(fragments[0], slice == 0);
      if (slice + 1 == slices) break;
      multiply_next(fragments[1], false);
    }
    ptx::wgmma_wait<0>();
    ptx::fence_accumulators(sums);
    pipeline.release(previous);
  }

 private:
  __device__ __forceinline__ static void read_fragments(unsigned stage, uint4 (&fragments)[kWgmmaSteps]) {
    const unsigned tile = stage + threadIdx.x / kWarp / 2 * kLines * kTmaRowBytes;
    const auto at_depth = [&](unsigned k) {
      return ptx::load_shared<uint2>(tile + k * kTmaRowBytes + (first_line() * 4 ^ k % 8 * 16));
    };
#pragma unroll
    for (int step = 0; step < kWgmmaSteps; ++step) {
      const uint2 near = at_depth(8 * step + threadIdx.x % 4);
      const uint2 far = at_depth(8 * step + threadIdx.x % 4 + 4);
      fragments[step] = {near.x, near.y, far.x, far.y};
    }
  }
};

/// Stores the transpose of the kernel's tile.
struct Transposed {
  template <int kFragments>
  __device__ __forceinline__ static void store(const DirectOutput& to, const float4* fragments, int strip, int top) {
    const int column = strip - threadIdx.x / kWarp % 2 * kStripRows + first_line();
    if (column >= to.n) return;
    int row = top + threadIdx.x % 4 * 2;
    float* at = to.c + Index{row} * to.n + column;
#pragma unroll
    for (int i = 0; i < kFragments; ++i, row += 8, at += Index{8} * to.n) {
      if (row < to.m) store_pair(at, fragments[i].x, fragments[i].z);
      if (row + 1 < to.m) store_pair(at + to.n, fragments[i].y, fragments[i].w);
    }
  }
};

}  // namespace

std::vector<Candidate> tf32_products(const Setup& setup, const TensorCoreProduct<float>& product) {
  if (!is_hopper() || !rows_are_aligned(product.c, product.n)) return {};
  using KMajor = TmaMatrix<float, true>;
  using MnMajor = TmaMatrix<float, false>;
  if (product.b.is_k_major) {
    return persistent({product.m, product.n, product.k}, KMajor(product.a), KMajor(product.b), product.c)
        .candidates<kTile128x64, kTile128x128, kTile128x256>(setup, "");
  }
  const PersistentProduct<MnMajor, KMajor, DirectEpilogue<Transposed>, LeftFromRegisters> swapped{
      {product.n, product.m, product.k},
      MnMajor(product.b),
      KMajor(product.a),
      {product.c, narrow(product.m), narrow(product.n)}};
  return swapped.candidates<kTile128x64, kTile128x128, kTile128x256>(setup, "swapped ");
}

}  // namespace bench::gpu
