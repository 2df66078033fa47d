// Named wrappers for the PTX instructions that CUDA C++ has no words for. On a card too old for one it traps; the host
// checks the compute capability first.
#pragma once

#include "kernels/backends/cuda/kernel.cuh"

#if __CUDA_ARCH__ >= 800
#define BENCH_FROM_SM80(...) asm volatile(__VA_ARGS__)
#else
#define BENCH_FROM_SM80(...) __trap()
#endif
#if __CUDA_ARCH__ >= 900
#define BENCH_FROM_SM90(...) asm volatile(__VA_ARGS__)
#else
#define BENCH_FROM_SM90(...) __trap()
#endif

// Where a wrapper traps, its parameters go unused.
#pragma nv_diag_suppress 177, 550

// NOLINTBEGIN(misc-unused-parameters, misc-const-correctness, bugprone-branch-clone)

namespace bench::gpu::ptx {

__device__ __forceinline__ unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// Hides where a value came from, so that the compiler keeps it in a register instead of working it out again.
__device__ __forceinline__ int kept(int value) { return __shfl_sync(kAllLanes, value, threadIdx.x % kWarp); }

__device__ __forceinline__ void sleep(unsigned nanoseconds) {
#if __CUDA_ARCH__ >= 700
  __nanosleep(nanoseconds);
#endif
}

/// From the L2, where it is written: the compiler would move a plain load out of its loop, and spill what it read.
__device__ __forceinline__ float4 load_in_place(const float4* from) {
  float4 value;
  asm volatile("ld.volatile.global.v4.f32 {%0,%1,%2,%3}, [%4];"
               : "=f"(value.x), "=f"(value.y), "=f"(value.z), "=f"(value.w)
               : "l"(from));
  return value;
}

// Shared memory by 32-bit address.

template <class Value>
__device__ __forceinline__ Value load_shared(unsigned address) {
  Value value;
  if constexpr (std::is_same_v<Value, float>) {
    asm volatile("ld.shared.f32 %0, [%1];" : "=f"(value) : "r"(address) : "memory");
  } else if constexpr (std::is_same_v<Value, float4>) {
    asm volatile("ld.shared.v4.f32 {%0,%1,%2,%3}, [%4];"
                 : "=f"(value.x), "=f"(value.y), "=f"(value.z), "=f"(value.w)
                 : "r"(address)
                 : "memory");
  } else {
    asm volatile("ld.shared.v4.u32 {%0,%1,%2,%3}, [%4];"
                 : "=r"(value.x), "=r"(value.y), "=r"(value.z), "=r"(value.w)
                 : "r"(address)
                 : "memory");
  }
  return value;
}

__device__ __forceinline__ void store_shared(unsigned address, float value) {
  asm volatile("st.shared.f32 [%0], %1;" ::"r"(address), "f"(value) : "memory");
}

__device__ __forceinline__ void store_shared(unsigned address, float4 value) {
  asm volatile("st.shared.v4.f32 [%0], {%1,%2,%3,%4};" ::"r"(address), "f"(value.x), "f"(value.y), "f"(value.z),
               "f"(value.w)
               : "memory");
}

__device__ __forceinline__ void store_shared(unsigned address, float2 value) {
  asm volatile("st.shared.v2.f32 [%0], {%1,%2};" ::"r"(address), "f"(value.x), "f"(value.y) : "memory");
}

__device__ __forceinline__ void store_shared(unsigned address, unsigned word) {
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(address), "r"(word) : "memory");
}

// Asynchronous copies from global to shared memory.

/// 16 bytes, fresh from the L2. Before sm_80 the copy is made at once.
__device__ __forceinline__ void copy_async(unsigned to, const void* from) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
#else
  asm volatile(
      "{ .reg .b32 a, b, c, d; ld.volatile.global.v4.b32 {a,b,c,d}, [%1]; st.shared.v4.b32 [%0], {a,b,c,d}; }" ::"r"(
          to),
      "l"(from)
      : "memory");
#endif
}

__device__ __forceinline__ void wait_for_all_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// 16 bytes, or zeros if not `valid`.
__device__ __forceinline__ void copy_async(void* to, const void* from, bool valid) {
  BENCH_FROM_SM80("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), "l"(from),
                  "r"(valid ? 16 : 0));
}

__device__ __forceinline__ void commit_copies() { BENCH_FROM_SM80("cp.async.commit_group;"); }

template <int kStillPending>
__device__ __forceinline__ void wait_for_copies() {
  BENCH_FROM_SM80("cp.async.wait_group %0;" ::"n"(kStillPending) : "memory");
}

// Tensor cores, a warp at a time.

/// Four 8×8 matrices of 16-bit elements. Lane l names row l % 8 of matrix l / 8.
__device__ __forceinline__ uint4 load_matrices(const void* row) {
  uint4 words{};
  BENCH_FROM_SM80("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(words.x), "=r"(words.y),
                  "=r"(words.z), "=r"(words.w) : "r"(shared_address(row)) : "memory");
  return words;
}

__device__ __forceinline__ uint4 load_matrices_transposed(const void* row) {
  uint4 words{};
  BENCH_FROM_SM80("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(words.x), "=r"(words.y),
                  "=r"(words.z), "=r"(words.w) : "r"(shared_address(row)) : "memory");
  return words;
}

/// sums[16,8] += a[16,16] · b[16,8]. Lane l gets the columns 2(l % 4) and the next, of the rows l / 4 (x, y) and
/// l / 4 + 8 (z, w).
template <class Element>
__device__ __forceinline__ void mma(float4& sums, uint4 a, uint2 b) {
  if constexpr (std::is_same_v<Element, __half>) {
    BENCH_FROM_SM80(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : "+"
                                                                                                                    "f"(sums.x),
        "+f"(sums.y), "+f"(sums.z), "+f"(sums.w) : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
  } else {
    BENCH_FROM_SM80("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                    : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w) : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
  }
}

// Words that other blocks read while this one runs.

__device__ __forceinline__ void store_relaxed(void* to, unsigned word) {
  asm volatile("st.volatile.global.u32 [%0], %1;" ::"l"(to), "r"(word) : "memory");
}

__device__ __forceinline__ void store_relaxed(void* to, float4 words) {
  asm volatile("st.volatile.global.v4.f32 [%0], {%1,%2,%3,%4};" ::"l"(to), "f"(words.x), "f"(words.y), "f"(words.z),
               "f"(words.w)
               : "memory");
}

// Clusters, and barriers in shared memory that count bytes.

__device__ __forceinline__ void sync_cluster() {
  BENCH_FROM_SM90("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" :: : "memory");
}

/// A phase of the barrier then ends with so many arrivals, and the bytes that they announced.
__device__ __forceinline__ void init_barrier(unsigned barrier, int arrivals = 1) {
  BENCH_FROM_SM90("mbarrier.init.shared::cta.b64 [%0], %1; fence.mbarrier_init.release.cluster;" ::"r"(barrier),
                  "r"(arrivals) : "memory");
}

__device__ __forceinline__ void arrive_expecting(unsigned barrier, int bytes) {
  BENCH_FROM_SM90("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

__device__ __forceinline__ void wait_for_phase(unsigned barrier, int parity) {
  for (unsigned done = 0; done == 0;) {
    BENCH_FROM_SM90(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }" : "=r"(
            done) : "r"(barrier),
        "r"(parity) : "memory");
  }
}

/// Orders later bulk copies after the ordinary writes to shared memory that this thread has seen.
__device__ __forceinline__ void fence_for_bulk_copies() {
  BENCH_FROM_SM90("fence.proxy.async.shared::cta;" :: : "memory");
}

/// From global to shared memory, counting the bytes on the barrier.
__device__ __forceinline__ void copy_in_bulk(unsigned to, const void* from, int bytes, unsigned barrier) {
  BENCH_FROM_SM90(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], "
      "%2, [%3];" ::"r"(to),
      "l"(from), "r"(bytes), "r"(barrier) : "memory");
}

/// Writes to the same place in the shared memory of the cluster's block `peer`, and counts the bytes on its barrier.
__device__ __forceinline__ void store_to_peer(int peer, unsigned to, uint4 words, unsigned barrier) {
  BENCH_FROM_SM90(
      "{ .reg .u32 a, b; mapa.shared::cluster.u32 a, %0, %2; mapa.shared::cluster.u32 b, %1, %2;"
      "  st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [a], {%3,%4,%5,%6}, [b]; }" ::"r"(to),
      "r"(barrier), "r"(peer), "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w) : "memory");
}

}  // namespace bench::gpu::ptx

// NOLINTEND(misc-unused-parameters, misc-const-correctness, bugprone-branch-clone)
#pragma nv_diag_default 177, 550
