// What the blocks of a cluster can do with each other: synchronize, and write to each other's shared memory. A `peer`
// is a block's rank in the cluster. Needs sm_90.
#pragma once

#include <cuda/ptx>

#include "kernels/matmul/ptx/architecture.cuh"

// Where a wrapper traps, its parameters go unused.
#pragma nv_diag_suppress 177, 550
// NOLINTBEGIN(misc-unused-parameters, misc-const-correctness, bugprone-branch-clone)

namespace bench::gpu::ptx {

__device__ __forceinline__ int rank_in_cluster() {
  int rank = 0;
  BENCH_FROM_SM90(rank = cuda::ptx::get_sreg_cluster_ctarank());
  return rank;
}

/// A barrier for all threads of the cluster. The lanes of a warp must reach it together.
__device__ __forceinline__ void sync_cluster() {
  BENCH_FROM_SM90(asm volatile("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" :: : "memory"));
}

/// The two halves of a cluster's barrier, between which a block can do other work. The arrival orders no memory access
/// but the initialization of barriers.
__device__ __forceinline__ void arrive_in_cluster() {
  BENCH_FROM_SM90(asm volatile("barrier.cluster.arrive.relaxed.aligned;" :: : "memory"));
}

__device__ __forceinline__ void wait_in_cluster() {
  BENCH_FROM_SM90(asm volatile("barrier.cluster.wait.aligned;" :: : "memory"));
}

/// Both halves at once. Unlike `sync_cluster`, it does not wait for the thread's writes to reach the L2.
__device__ __forceinline__ void meet_in_cluster() {
  arrive_in_cluster();
  wait_in_cluster();
}

/// Arrives on the peer's copy of one of this block's barriers.
__device__ __forceinline__ void arrive_at_peer(int peer, unsigned barrier) {
  BENCH_FROM_SM90(asm volatile(
      "{ .reg .u32 a; mapa.shared::cluster.u32 a, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [a]; }" ::"r"(barrier),
      "r"(peer) : "memory"));
}

/// The address by which this block reaches the same place in the peer's shared memory.
__device__ __forceinline__ unsigned at_peer(int peer, unsigned address) {
  BENCH_FROM_SM90(asm volatile("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(peer)));
  return address;
}

/// Writes to a peer's shared memory, and counts the bytes on its barrier. Both addresses come from `at_peer`.
__device__ __forceinline__ void store_at_peer(unsigned to, uint4 words, unsigned barrier) {
  BENCH_FROM_SM90(asm volatile(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%2,%3,%4,%5}, [%1];" ::"r"(to),
      "r"(barrier), "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w) : "memory"));
}

/// Writes to the same place in the shared memory of the cluster's block `peer`, and counts the bytes on its barrier.
/// Sums stay floats: given their bits, nvcc may keep them as integers in the main loop, which serialises wgmma.
__device__ __forceinline__ void store_to_peer(int peer, unsigned to, float4 sums, unsigned barrier) {
  BENCH_FROM_SM90(
      asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.f32 [%0], {%2,%3,%4,%5}, [%1];" ::"r"(
                       at_peer(peer, to)),
                   "r"(at_peer(peer, barrier)), "f"(sums.x), "f"(sums.y), "f"(sums.z), "f"(sums.w) : "memory"));
}

}  // namespace bench::gpu::ptx

// NOLINTEND(misc-unused-parameters, misc-const-correctness, bugprone-branch-clone)
#pragma nv_diag_default 177, 550
