// The tensor-core instructions that one warp issues (ldmatrix, stmatrix and mma.sync).
#pragma once

#include "kernels/matmul/ptx/architecture.cuh"
#include "kernels/matmul/ptx/shared_memory.cuh"

// Where a wrapper traps, its parameters go unused.
#pragma nv_diag_suppress 177, 550
// NOLINTBEGIN(misc-unused-parameters, misc-const-correctness, bugprone-branch-clone)

namespace bench::gpu::ptx {

/// Loads four 8×8 matrices of 16-bit elements from shared memory.
/// Lane l passes the address of row l % 8 of matrix l / 8.
__device__ __forceinline__ uint4 load_matrices(const void* row) {
  uint4 words{};
  BENCH_FROM_SM80(asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(words.x),
                               "=r"(words.y), "=r"(words.z), "=r"(words.w) : "r"(shared_address(row)) : "memory"));
  return words;
}

__device__ __forceinline__ uint4 load_matrices_transposed(const void* row) {
  uint4 words{};
  BENCH_FROM_SM80(asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(words.x),
                               "=r"(words.y), "=r"(words.z), "=r"(words.w) : "r"(shared_address(row)) : "memory"));
  return words;
}

/// The reverse of `load_matrices`.
__device__ __forceinline__ void store_matrices(unsigned row, uint4 words) {
  BENCH_FROM_SM90(asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1,%2,%3,%4};" ::"r"(row), "r"(words.x),
                               "r"(words.y), "r"(words.z), "r"(words.w) : "memory"));
}

#define BENCH_MMA(depth, type)                                                                                    \
  BENCH_FROM_SM80(asm volatile("mma.sync.aligned.m16n8k" #depth ".row.col.f32." type "." type ".f32 "             \
                               "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : "+f"(sums.x),            \
                               "+f"(sums.y), "+f"(sums.z), "+f"(sums.w) : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), \
                               "r"(b.x), "r"(b.y)))

/// sums[16,8] += a[16,depth] · b[depth,8]. The depth is 32 bytes of Element, and float is multiplied as tf32. Lane l
/// gets the columns 2(l % 4) and the next, of the rows l / 4 (x, y) and l / 4 + 8 (z, w).
template <class Element>
__device__ __forceinline__ void mma(float4& sums, uint4 a, uint2 b) {
  if constexpr (std::is_same_v<Element, __half>) {
    BENCH_MMA(16, "f16");
  } else if constexpr (std::is_same_v<Element, __nv_bfloat16>) {
    BENCH_MMA(16, "bf16");
  } else {
    BENCH_MMA(8, "tf32");
  }
}

#undef BENCH_MMA

}  // namespace bench::gpu::ptx

// NOLINTEND(misc-unused-parameters, misc-const-correctness, bugprone-branch-clone)
#pragma nv_diag_default 177, 550
