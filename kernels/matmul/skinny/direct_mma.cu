// A skinny product on tensor cores, whose operands go from global memory straight into the registers that mma.sync
// reads. Any order along the depth gives the same sum if a and b share it, so a lane's 16-byte vector can serve as its
// part of two instructions. With no stop in shared memory, a small product takes one trip to the L2.
// Mapping: a block computes kDown by kAcross fragments of c, each 16×8. Its warps split the depth, and add up their
// sums in shared memory. Lane l loads from line l / 4 of a fragment, at the depth 8(l % 4) of every 32.
// Limits: needs sm_80; fp16 and bf16; b is stored as [n,k]. m is at most 64, because every block reads its rows of a in
// full, which with more rows outweighs reading b.
#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/backends/cuda/math.cuh"
#include "kernels/matmul/ptx/mma.cuh"
#include "kernels/matmul/skinny/candidates.hpp"
#include "kernels/matmul/skinny/loads.cuh"

namespace bench::gpu {
namespace {

constexpr int kMostWarps = 16;

/// One lane's vector of each of kLines lines that lie eight apart. Outside the matrix they are zeros.
template <int kLines, class Element>
__device__ __forceinline__ void load_lines(uint4 (&vectors)[kLines], const Element* first, int stride, int lines_left,
                                           bool is_in_depth, auto load) {
#pragma unroll
  for (int i = 0; i < kLines; ++i)
    vectors[i] = is_in_depth && 8 * i < lines_left ? load(first + Index{stride} * 8 * i) : uint4{};
}

/// A warp loads kSteps steps of 32 along the depth before it multiplies them.
template <class Element, int kDown, int kAcross, int kSteps>
__global__ __launch_bounds__(kMostWarps* kWarp, 1) void direct_mma(SkinnyProduct<Element> in) {
  wait_for_earlier_kernels();
  constexpr int kFragments = kDown * kAcross;
  extern __shared__ float4 warp_sums[];  // [warps,kFragments,lanes]
  const int warp = threadIdx.x / kWarp;
  const int warps = blockDim.x / kWarp;
  const int lane = threadIdx.x % kWarp;
  const int row = blockIdx.y * kDown * 16 + lane / 4;
  const int first_column = blockIdx.x * kAcross * 8;
  const Element* a = in.a + Index{row} * in.a_stride;
  const Element* b = in.b + Index{first_column + lane / 4} * in.b_stride;

  // Multiply this warp's share of the depth.
  float4 sums[kFragments] = {};
  for (unsigned first = warp * kSteps * 32; first < static_cast<unsigned>(in.k); first += warps * kSteps * 32) {
    uint4 left[kSteps][2 * kDown];
    uint4 right[kSteps][kAcross];
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      const int k = first + step * 32 + lane % 4 * 8;
      load_lines(right[step], b + k, in.b_stride, in.n - first_column - lane / 4, k < in.k, load_b);
      load_lines(left[step], a + k, in.a_stride, in.m - row, k < in.k, load_a);
    }
#pragma unroll
    for (int i = 0; i < kSteps * kFragments; ++i) {
      const int step = i / kFragments;
      const int fragment = i % kFragments;
      const uint4 top = left[step][fragment / kAcross * 2];
      const uint4 bottom = left[step][fragment / kAcross * 2 + 1];
      const uint4 columns = right[step][fragment % kAcross];
      ptx::mma<Element>(sums[fragment], {top.x, bottom.x, top.y, bottom.y}, {columns.x, columns.y});
      ptx::mma<Element>(sums[fragment], {top.z, bottom.z, top.w, bottom.w}, {columns.z, columns.w});
    }
  }

  // Add up the warps' sums, a fragment to a warp.
#pragma unroll
  for (int fragment = 0; fragment < kFragments; ++fragment)
    warp_sums[(warp * kFragments + fragment) * kWarp + lane] = sums[fragment];
  __syncthreads();
  for (int fragment = warp; fragment < kFragments; fragment += warps) {
    float4 total{};
#pragma unroll 4
    for (int from = 0; from < warps; ++from) total = total + warp_sums[(from * kFragments + fragment) * kWarp + lane];
    const auto store = [&](int down, int right, float value) {
      const int y = row + fragment / kAcross * 16 + down;
      const int x = first_column + fragment % kAcross * 8 + lane % 4 * 2 + right;
      if (y < in.m && x < in.n) in.c[Index{y} * in.n + x] = value;
    };
    store(0, 0, total.x);
    store(0, 1, total.y);
    store(8, 0, total.z);
    store(8, 1, total.w);
  }
}

template <int kDown, int kAcross, int kSteps, class Element>
std::vector<Candidate> with_tile(const Setup& setup, const SkinnyProduct<Element>& product) {
  const auto kernel = direct_mma<Element, kDown, kAcross, kSteps>;
  const std::string tile = std::to_string(kDown * 16) + "x" + std::to_string(kAcross * 8);
  std::vector<Candidate> candidates;
  for (const int warps : {8, 4, kMostWarps}) {
    const Grid grid{dim3(blocks_for(product.n, kAcross * 8), blocks_for(product.m, kDown * 16)), dim3(warps * kWarp),
                    stream_of(setup), sizeof(float4) * warps * kWarp * kDown * kAcross};
    const auto build = [=]() -> std::function<void()> {
      allow_shared_bytes(kernel, grid.shared_bytes);
      return [=] { launch_early(kernel, grid, product); };
    };
    candidates.push_back({"direct mma " + tile + ", " + std::to_string(warps) + " warps", build});
  }
  return candidates;
}

}  // namespace

template <class Element>
std::vector<Candidate> direct_mma_products(const Setup& setup, const SkinnyProduct<Element>& product) {
  if (!product.b_is_k_major || product.m > 64 || kernel_capability() < 80) return {};
  return joined({with_tile<1, 2, 4>(setup, product),
                 product.m > 16 ? with_tile<2, 4, 2>(setup, product) : with_tile<1, 1, 4>(setup, product)});
}

template std::vector<Candidate> direct_mma_products(const Setup&, const SkinnyProduct<__half>&);
template std::vector<Candidate> direct_mma_products(const Setup&, const SkinnyProduct<__nv_bfloat16>&);

}  // namespace bench::gpu
