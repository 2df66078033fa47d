// An epilogue of the persistent kernel whose threads store their sums themselves. `Layout::store` says where.
#pragma once

#include "kernels/backends/cuda/kernel.cuh"

namespace bench::gpu {

/// A dense, row-major c.
struct DirectOutput {
  float* c;
  int m, n;
};

template <class Layout>
class DirectEpilogue {
 public:
  using Destination = DirectOutput;
  static constexpr int kWarpBytes = 0;

  __device__ DirectEpilogue(const Destination& to, unsigned /*buffers*/) : to_(to) {}

  template <int kFragments>
  __device__ __forceinline__ void write(const float4* sums, int row, int column) const {
    Layout::template store<kFragments>(to_, sums, row, column);
  }

  __device__ static void wait() {}

 private:
  const Destination& to_;
};

}  // namespace bench::gpu
