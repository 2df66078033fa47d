// The matrix-vector product, for b stored as [n,k]: each element of c is a dot product of two contiguous rows. A few
// rows of a share one pass over b.
// Mapping: a warp computes one column of c, for kRows rows. Its lanes split the depth in 16-byte vectors.
// Limits: m is at most 4. It needs no tensor cores.
#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/backends/cuda/math.cuh"
#include "kernels/backends/cuda/vector.cuh"
#include "kernels/matmul/skinny/candidates.hpp"
#include "kernels/matmul/skinny/loads.cuh"

namespace bench::gpu {
namespace {

constexpr int kMostWarps = 8;
constexpr int kInFlight = 4;  // Vectors of b that a lane loads before it uses the first.

template <class Element, int kRows>
__global__ __launch_bounds__(kMostWarps* kWarp, 1) void gemv_k_major(SkinnyProduct<Element> in) {
  wait_for_earlier_kernels();
  constexpr int kSize = Vector<Element>::kSize;
  const Index column = grid_thread() / kWarp;
  const int lane = threadIdx.x % kWarp;
  if (column >= in.n) return;

  const Element* b = in.b + column * in.b_stride;
  const unsigned depth = in.k;
  float sums[kRows] = {};
  for (unsigned first = lane * kSize; first < depth; first += kInFlight * kWarp * kSize) {
    uint4 right[kInFlight] = {};
    uint4 left[kInFlight][kRows] = {};
#pragma unroll
    for (int i = 0; i < kInFlight; ++i) {
      const unsigned k = first + i * kWarp * kSize;
      if (k < depth) right[i] = load_b(b + k);
#pragma unroll
      for (int row = 0; row < kRows; ++row) {
        if (k < depth && row < in.m) left[i][row] = load_a(in.a + Index{row} * in.a_stride + k);
      }
    }
#pragma unroll
    for (int i = 0; i < kInFlight * kSize; ++i) {
#pragma unroll
      for (int row = 0; row < kRows; ++row)
        sums[row] +=
            element_of<Element>(left[i / kSize][row], i % kSize) * element_of<Element>(right[i / kSize], i % kSize);
    }
  }
#pragma unroll
  for (int row = 0; row < kRows; ++row) {
    const float total = warp_sum(sums[row]);
    if (lane == 0 && row < in.m) in.c[Index{row} * in.n + column] = total;
  }
}

}  // namespace

template <class Element>
std::vector<Candidate> gemv_k_major_products(const Setup& setup, const SkinnyProduct<Element>& product) {
  if (!product.b_is_k_major || product.m > 4) return {};
  auto kernel = gemv_k_major<Element, 4>;
  if (product.m == 2) kernel = gemv_k_major<Element, 2>;
  if (product.m == 1) kernel = gemv_k_major<Element, 1>;
  std::vector<Candidate> candidates;
  for (const int warps : {kMostWarps, 2}) {
    const Grid grid{blocks_for(product.n, warps), dim3(warps * kWarp), stream_of(setup)};
    candidates.push_back(
        ready("gemv, " + std::to_string(warps) + " warps", [=] { launch_early(kernel, grid, product); }));
  }
  return candidates;
}

template std::vector<Candidate> gemv_k_major_products(const Setup&, const SkinnyProduct<float>&);
template std::vector<Candidate> gemv_k_major_products(const Setup&, const SkinnyProduct<__half>&);
template std::vector<Candidate> gemv_k_major_products(const Setup&, const SkinnyProduct<__nv_bfloat16>&);

}  // namespace bench::gpu
