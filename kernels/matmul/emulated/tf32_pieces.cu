// Emulated fp32 for data of any range. A tf32 piece has fp32's exponents, so two of them hold an element to 23 bits
// with no scaling and no check.
// Mapping: a thread splits a run of 16 along the depth of one line, which makes one slice of the persistent kernel.
// Limits: sm_90a. The workspace is twice as large as the operands.
#include "kernels/matmul/emulated/split.cuh"
#include "kernels/matmul/emulated/three_products.cuh"
#include "kernels/matmul/hopper/persistent_candidates.cuh"
#include "kernels/matmul/other_precisions.hpp"

namespace bench::gpu {
namespace {

constexpr int kTf32SplitThreads = 128;

__device__ __forceinline__ float rounded_to_tf32(float value) {
  unsigned bits = 0;  // NOLINT(misc-const-correctness): the instruction writes it.
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
  return __uint_as_float(bits);
}

/// A warp's slices pass through shared memory, so that each is stored by neighbouring lanes.
__global__ __launch_bounds__(kTf32SplitThreads) void split_into_tf32(emulated::SplitOperand from, int depth,
                                                                     float4* pieces) {
  using emulated::kRun;
  constexpr int kVectors = 2 * kRun / 4;
  __shared__ float4 slices[kTf32SplitThreads][kVectors + 1];
  __shared__ Index places[kTf32SplitThreads];
  const int runs = ceil_div(depth, kRun);
  const Index index = grid_thread();
  const Index line = from.is_k_major ? index / runs : index % from.lines;
  const Index run = from.is_k_major ? index % runs : index / from.lines;
  const bool exists = line < from.lines && run < runs;
  places[threadIdx.x] = exists ? (line * runs + run) * kVectors : -1;
  wait_for_earlier_kernels();
  float values[kRun] = {};
  if (exists) emulated::load_run(from, depth, narrow(line), narrow(run) * kRun, values);
  float4 slice[kVectors];
#pragma unroll
  for (int i = 0; i < kRun; ++i) {
    const float high = rounded_to_tf32(values[i]);
    component(slice[i / 4], i % 4) = high;
    component(slice[(kRun + i) / 4], i % 4) = values[i] - high;  // The TMA rounds it.
  }
#pragma unroll
  for (int i = 0; i < kVectors; ++i) slices[threadIdx.x][i] = slice[i];
  __syncwarp();
#pragma unroll
  for (int i = 0; i < kVectors; ++i) {
    const unsigned owner = threadIdx.x / kVectors * kVectors + i;
    if (places[owner] >= 0) pieces[places[owner] + threadIdx.x % kVectors] = slices[owner][threadIdx.x % kVectors];
  }
}

/// Adds the splitting to the sequence, which then owns the pieces.
MatrixOperand<float> in_tf32_pieces(Sequence& sequence, const char* side, const float* data, Index lines, Index depth,
                                    bool is_k_major) {
  const Index runs = ceil_div<Index>(depth, emulated::kRun);
  const Index length = 2 * runs * emulated::kRun;
  const auto pieces = scratch<float4>(sequence.setup(), side, lines * length / 4);
  const Grid grid{blocks_for(lines * runs, kTf32SplitThreads), kTf32SplitThreads, stream_of(sequence.setup())};
  sequence.add(
      {[=] { launch_early(split_into_tf32, grid, {data, narrow(lines), is_k_major}, narrow(depth), pieces.data()); }});
  return {reinterpret_cast<const float*>(pieces.data()), lines, length, true};
}

}  // namespace

Launch prepare_in_tf32_pieces(const Setup& setup, const std::string& label, const MatrixProduct& product) {
  using Matrix = TmaMatrix<float, true>;
  Sequence sequence(setup);
  const MatrixOperand<float> a =
      in_tf32_pieces(sequence, emulated::kLeftPieces, product.a, product.m, product.k, !product.transpose_a);
  const MatrixOperand<float> b =
      in_tf32_pieces(sequence, emulated::kRightPieces, product.b, product.n, product.k, product.transpose_b);
  const PersistentProduct<Matrix, Matrix, TmaEpilogue<TmaOutput<float>>,
                          PromotingMethod<emulated::ThreeProducts<float>>>
      pieces{{product.m, product.n, a.depth}, Matrix(a), Matrix(b), {product.c, product.m, product.n}};
  sequence.add(fastest_of(setup, pieces.candidates<kTile128x128, kTile256x128>(setup, label)));
  return sequence.launch();
}

}  // namespace bench::gpu
