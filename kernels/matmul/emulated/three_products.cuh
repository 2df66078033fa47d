// One slice of an emulated product. Its 128 bytes hold the high pieces, and then the low ones of the same elements.
#pragma once

#include "kernels/matmul/hopper/promoting_method.cuh"

namespace bench::gpu::emulated {

/// The small products come first, since the tensor cores truncate each addition to the size of the sum so far.
template <class Piece>
struct ThreeProducts {
  template <int kColumns>
  __device__ __forceinline__ static void issue(float4* sums, std::uint64_t a, std::uint64_t b) {
    constexpr int kStep = kNextStep<true>;
    constexpr int kLow = 2 * kStep;
    ptx::wgmma<Piece, kColumns, true, true, false>(sums, a + kLow, b);
    ptx::wgmma<Piece, kColumns, true, true>(sums, a + kLow + kStep, b + kStep);
    ptx::wgmma<Piece, kColumns, true, true>(sums, a, b + kLow);
    ptx::wgmma<Piece, kColumns, true, true>(sums, a + kStep, b + kLow + kStep);
    ptx::wgmma<Piece, kColumns, true, true>(sums, a, b);
    ptx::wgmma<Piece, kColumns, true, true>(sums, a + kStep, b + kStep);
  }
};

}  // namespace bench::gpu::emulated
