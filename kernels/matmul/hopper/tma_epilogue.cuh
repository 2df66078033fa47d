// The usual epilogue on Hopper. Accumulators go through shared memory, from where the TMA stores whole rows of 128
// bytes while the warp moves on.
// Mapping: each warp writes its own strips of 16 rows, through two buffers of its own that it uses alternately.
// Limits: the rows of c must be whole 16-byte vectors.
#pragma once

#include "kernels/backends/cuda/vector.cuh"
#include "kernels/matmul/hopper/stage_ring.cuh"
#include "kernels/matmul/hopper/tensor_map.hpp"
#include "kernels/matmul/ptx/mma.cuh"

namespace bench::gpu {

inline constexpr int kStripRows = 16;

/// Where the results go: one row-major matrix for each blockIdx.z. A derived type may replace either function.
template <class Stored>
struct TmaOutput {
  using Element = Stored;

  TmaOutput(Element* c, Index rows, Index columns, Index count = 1)
      : map(map_output(c, sizeof(Element), count, rows, columns, kStripRows)) {}

  /// What to store for a lane's sums, of which the first lies at this row and column.
  __device__ static float4 finished(float4 sums, int /*row*/, int /*column*/) { return sums; }
  __device__ void store(int row, int column, unsigned from) const {
    ptx::tma_store(map, blockIdx.z, row, column, from);
  }

  CUtensorMap map;
};

template <class Output>
class TmaEpilogue {
 public:
  using Destination = Output;
  static constexpr int kBufferBytes = kStripRows * kTmaRowBytes;
  static constexpr int kWarpBytes = 2 * kBufferBytes;

  __device__ TmaEpilogue(const Output& output, unsigned buffers)
      : output_(output), buffers_(buffers + warp_in_block() * kWarpBytes) {}

  template <int kFragments>
  __device__ __forceinline__ void write(const float4* fragments, int row, int column) {
    write<kFragments>(fragments, row, column, [&](int first, unsigned from) { output_.store(row, first, from); });
  }

  /// `store(column, from)` takes the place of the output's.
  template <int kFragments>
  __device__ __forceinline__ void write(const float4* fragments, int row, int column, auto store) {
    using Element = typename Output::Element;
    constexpr int kBufferFragments = kTmaRowBytes / 8 / sizeof(Element);
    const unsigned lane = threadIdx.x % kWarp;
#pragma unroll
    for (int done = 0; done < kFragments; done += kBufferFragments) {
      const int first = min(done, kFragments - kBufferFragments);  // The last buffer may overlap the one before.
      current_buffer_ = kBufferBytes - current_buffer_;
      if (ptx::is_elected()) ptx::wait_for_stores<1>();
      __syncwarp();
      const auto finished = [&](int i) {
        return output_.finished(fragments[first + i], row + lane / 4, column + (first + i) * 8 + lane % 4 * 2);
      };
#pragma unroll
      for (int i = 0; i < kBufferFragments; i += 2)
        stage<Element>(buffers_ + current_buffer_, i, finished(i), finished(i + 1));
      ptx::fence_for_bulk_copies();
      __syncwarp();
      if (ptx::is_elected()) store(column + first * 8, buffers_ + current_buffer_);
    }
  }

  /// Waits for the stores, which read shared memory that is freed when the block ends.
  __device__ static void wait() {
    if (ptx::is_elected()) ptx::wait_for_stores<0>();
  }

 private:
  /// Writes the fragments number `index` and the next to a swizzled buffer.
  template <class Element>
  __device__ __forceinline__ static void stage(unsigned buffer, int index, float4 near, float4 far) {
    const unsigned lane = threadIdx.x % kWarp;
    if constexpr (sizeof(Element) == 2) {
      ptx::store_matrices(buffer + lane % 16 * kTmaRowBytes + ((index + lane / 16) ^ lane % 8) * 16,
                          {pair_of<Element>(near.x, near.y), pair_of<Element>(near.z, near.w),
                           pair_of<Element>(far.x, far.y), pair_of<Element>(far.z, far.w)});
    } else {
      const auto store = [&](int fragment, float4 values) {
        const unsigned to = buffer + lane / 4 * kTmaRowBytes + ((fragment * 32 + lane % 4 * 8) ^ lane / 4 * 16);
        ptx::store_shared(to, float2{values.x, values.y});
        ptx::store_shared(to + 8 * kTmaRowBytes, float2{values.z, values.w});
      };
      store(index, near);
      store(index + 1, far);
    }
  }

  const Output& output_;
  unsigned buffers_;
  unsigned current_buffer_ = 0;
};

}  // namespace bench::gpu
