// A method for the persistent kernel that keeps the sums in true fp32. Tensor cores truncate as they accumulate, and in
// fp8 keep only about 14 bits. So each slice's product starts from zero, and ordinary additions collect the slices.
// While one warpgroup adds, the other has the tensor cores.
// Mapping: that of the pipeline, one block of 64 rows at a time.
// Limits: sm_90a; K-major operands.
#pragma once

#include "kernels/backends/cuda/math.cuh"
#include "kernels/matmul/hopper/pipeline.cuh"

namespace bench::gpu {

/// The plain product of one slice.
template <class Element>
struct WholeSlice {
  template <int kColumns>
  __device__ __forceinline__ static void issue(float4* sums, std::uint64_t a, std::uint64_t b) {
    ptx::wgmma<Element, kColumns, true, true, false>(sums, a, b);
#pragma unroll
    for (int step = 1; step < kWgmmaSteps; ++step)
      ptx::wgmma<Element, kColumns, true, true>(sums, a + step * kNextStep<true>, b + step * kNextStep<true>);
  }
};

/// Waits for the product of one slice, given by two descriptors.
template <class Slice, int kFragments>
__device__ __forceinline__ void multiply_slice(float4 (&product)[kFragments], std::uint64_t a, std::uint64_t b) {
  ptx::fence_accumulators(product);
  ptx::wgmma_fence();
  Slice::template issue<8 * kFragments>(product, a, b);
  ptx::wgmma_commit();
  ptx::wgmma_wait<0>();
  ptx::fence_accumulators(product);
}

template <class Slice>
struct PromotingMethod {
  static constexpr bool kNeedsMoreRegisters = true;

  template <class A, class B, class Stages>
  __device__ __forceinline__ static void multiply(Stages& pipeline, int slices, float4 (&sums)[Stages::kAccumulators]) {
    const unsigned left = Stages::own_rows();
    float4 product[Stages::kAcross] = {};
#pragma unroll 1
    for (int slice = 0; slice < slices; ++slice) {
      const FullStage stage = pipeline.take();
      const std::uint64_t a = ptx::describe_operand(stage.address + left, kTmaTileBytes);
      const std::uint64_t b = ptx::describe_operand(stage.address + Stages::kLeftBytes, kTmaTileBytes);
#pragma unroll
      for (int block = 0; block < Stages::kDown; ++block) {
        multiply_slice<Slice>(product, a + block * kNext64Lines, b);
        if (block + 1 == Stages::kDown) pipeline.release(stage);
#pragma unroll
        for (int i = 0; i < Stages::kAcross; ++i)
          sums[block * Stages::kAcross + i] = sums[block * Stages::kAcross + i] + product[i];
      }
    }
  }
};

}  // namespace bench::gpu
