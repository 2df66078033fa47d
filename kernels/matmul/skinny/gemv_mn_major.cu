// The matrix-vector product, for b stored as [k,n]: c is a sum of b's rows, each scaled by an element of a. A few rows
// of a share one pass over b.
// Mapping: a block computes a narrow strip of c's columns, so that there are mostly enough blocks without a reduction
// between them. threadIdx.x picks a 16-byte vector of the strip. threadIdx.y splits the depth, in runs of kInFlight
// rows of b, and so does blockIdx.y where c has too few strips.
// Limits: m is at most 8 in fp32, and else 4, which gives a thread the same number of sums. It needs no tensor cores.
#include <bit>

#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/backends/cuda/last_block.cuh"
#include "kernels/backends/cuda/shared_workspace.hpp"
#include "kernels/backends/cuda/vector.cuh"
#include "kernels/matmul/skinny/candidates.hpp"
#include "kernels/matmul/skinny/loads.cuh"

namespace bench::gpu {
namespace {

constexpr int kMostThreads = 512;
constexpr int kInFlight = 8;  // Consecutive rows of b that a thread loads before it uses the first.

/// Adds up the sums of all threads that have the same threadIdx.x, and stores the block's strip of c. Of blocks that
/// share a strip, the last to finish adds up their sums, which are [strips,splits,m,width], in a fixed order.
template <class Element, int kRows, int kSize>
__device__ __forceinline__ void store_strip(const SkinnyProduct<Element>& in, SplitWorkspace<float> shared,
                                            float (&sums)[kRows * kSize]) {
  extern __shared__ float strip_sums[];  // [warps,kRows,width]
  const int width = blockDim.x * kSize;
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  const int threads = blockDim.x * blockDim.y;
  for (int distance = blockDim.x; distance < kWarp; distance *= 2) {
#pragma unroll
    for (float& sum : sums) sum += __shfl_xor_sync(kAllLanes, sum, distance);
  }
  if (threadIdx.x == thread % kWarp) {
#pragma unroll
    for (int i = 0; i < kRows * kSize; ++i)
      strip_sums[(thread / kWarp * kRows + i / kSize) * width + threadIdx.x * kSize + i % kSize] = sums[i];
  }
  __syncthreads();
  const int count = in.m * width;
  const auto partial = [&](unsigned split) { return shared.partial_sums + (blockIdx.x * gridDim.y + split) * count; };
  const auto store = [&](int i, float total) {
    if (const int column = blockIdx.x * width + i % width; column < in.n)
      in.c[Index{i / width} * in.n + column] = total;
  };
  for (int i = thread; i < count; i += threads) {
    float total = 0;
#pragma unroll 4
    for (int warp = 0; warp < threads / kWarp; ++warp) total += strip_sums[warp * kRows * width + i];
    if (gridDim.y == 1) {
      store(i, total);
    } else {
      partial(blockIdx.y)[i] = total;
    }
  }
  if (gridDim.y == 1 || !is_last_to_arrive(shared.finished + blockIdx.x, gridDim.y, thread)) return;
  for (int i = thread; i < count; i += threads) {
    float total = 0;
#pragma unroll 4
    for (unsigned split = 0; split < gridDim.y; ++split) total += __ldcg(partial(split) + i);
    store(i, total);
  }
}

template <class Element, int kRows>
__global__ __launch_bounds__(kMostThreads, 1) void gemv_mn_major(SkinnyProduct<Element> in,
                                                                 SplitWorkspace<float> shared) {
  wait_for_earlier_kernels();
  constexpr int kSize = Vector<Element>::kSize;
  const int column = (blockIdx.x * blockDim.x + threadIdx.x) * kSize;
  const unsigned depth = column < in.n ? in.k : 0;

  float sums[kRows * kSize] = {};
  const unsigned step = gridDim.y * blockDim.y * kInFlight;
  for (unsigned first = (blockIdx.y * blockDim.y + threadIdx.y) * kInFlight; first < depth; first += step) {
    uint4 right[kInFlight] = {};
    uint4 left[kRows][kInFlight / kSize] = {};
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      if (first + i < depth) right[i] = load_b(in.b + Index{first + i} * in.b_stride + column);
    }
#pragma unroll
    for (int i = 0; i < kRows * kInFlight / kSize; ++i) {
      const int row = i % kRows;
      const unsigned k = first + i / kRows * kSize;
      if (row < in.m && k < depth) left[row][i / kRows] = load_a(in.a + Index{row} * in.a_stride + k);
    }
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
#pragma unroll
      for (int j = 0; j < kRows * kSize; ++j)
        sums[j] +=
            element_of<Element>(left[j / kSize][i / kSize], i % kSize) * element_of<Element>(right[i], j % kSize);
    }
  }
  store_strip<Element, kRows, kSize>(in, shared, sums);
}

}  // namespace

template <class Element>
std::vector<Candidate> gemv_mn_major_products(const Setup& setup, const SkinnyProduct<Element>& product) {
  constexpr int kMostRows = 32 / Vector<Element>::kSize;
  if (product.b_is_k_major || product.m > kMostRows) return {};
  const int rows = std::bit_ceil(static_cast<unsigned>(product.m));
  auto kernel = gemv_mn_major<Element, kMostRows>;
  if (rows == 4) kernel = gemv_mn_major<Element, 4>;
  if (rows == 2) kernel = gemv_mn_major<Element, 2>;
  if (rows == 1) kernel = gemv_mn_major<Element, 1>;
  std::vector<Candidate> candidates;
  const auto strips_of = [&](int vectors) { return ceil_div(product.n, vectors * Vector<Element>::kSize); };
  const auto add = [&](int vectors, int threads, int splits) {
    const int width = vectors * Vector<Element>::kSize;
    const unsigned strips = strips_of(vectors);
    const Grid grid{dim3(strips, splits), dim3(vectors, threads / vectors), stream_of(setup),
                    sizeof(float) * threads / kWarp * rows * width};
    const auto build = [=] {
      const Index shared = splits > 1 ? strips : 0;
      const auto partial_sums = scratch<float>(setup, kPartialSums, shared * splits * rows * width);
      const Workspace<unsigned> finished(setup, shared);
      return [=] { launch_early(kernel, grid, product, {partial_sums.data(), finished.data()}); };
    };
    candidates.push_back({"gemv, " + std::to_string(width) + " columns, " + std::to_string(threads / kWarp) + " warps" +
                              (splits > 1 ? ", split " + std::to_string(splits) : ""),
                          build});
  };
  for (const int vectors : {8, 4, 16, 2}) {
    for (const int threads : {256, kMostThreads, 128}) add(vectors, threads, 1);
  }
  for (const int vectors : {16, 8}) {
    for (const int threads : {kMostThreads, 256}) {
      const int passes = product.k / (threads / vectors * kInFlight);
      const int splits = std::min(multiprocessors() * (kMostThreads / threads) / strips_of(vectors), passes);
      if (splits > 1) add(vectors, threads, splits);
    }
  }
  return candidates;
}

template std::vector<Candidate> gemv_mn_major_products(const Setup&, const SkinnyProduct<float>&);
template std::vector<Candidate> gemv_mn_major_products(const Setup&, const SkinnyProduct<__half>&);
template std::vector<Candidate> gemv_mn_major_products(const Setup&, const SkinnyProduct<__nv_bfloat16>&);

}  // namespace bench::gpu
