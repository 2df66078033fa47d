// The PTX of the tensor memory accelerator. One thread asks for a whole box.
#pragma once

#include "kernels/backends/cuda/hopper/tensor_map.hpp"
#include "kernels/backends/cuda/ptx.cuh"

namespace bench::gpu::ptx {

/// True in one lane of a warp, always the same. Unlike a test of the lane, it tells the compiler that one thread runs.
__device__ __forceinline__ bool is_elected() {
  unsigned elected;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "=r"(elected));
  return elected != 0;
}

/// Where a box goes in shared memory, and the barrier that counts its bytes.
struct Landing {
  unsigned address, barrier;
  unsigned short blocks;  ///< A bit for each block of the cluster that gets it; 0 for this block alone.
};

__device__ __forceinline__ void prefetch_map(const CUtensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

// NOLINTBEGIN(bugprone-branch-clone): it does not compare the text of instructions.
#define BENCH_LOAD_BOX(shape, coordinates, ...)                                                                      \
  if (to.blocks == 0) {                                                                                              \
    asm volatile("cp.async.bulk.tensor." shape ".mbarrier::complete_tx::bytes [%0], " coordinates                    \
                 ";" ::"r"(to.address),                                                                              \
                 "r"(to.barrier), "h"(to.blocks), "l"(&map), __VA_ARGS__                                             \
                 : "memory");                                                                                        \
  } else {                                                                                                           \
    asm volatile("cp.async.bulk.tensor." shape ".mbarrier::complete_tx::bytes.multicast::cluster [%0], " coordinates \
                 ", %2;" ::"r"(to.address),                                                                          \
                 "r"(to.barrier), "h"(to.blocks), "l"(&map), __VA_ARGS__                                             \
                 : "memory");                                                                                        \
  }

__device__ __forceinline__ void load_box(Landing to, const CUtensorMap& map, int row, int column){
    BENCH_LOAD_BOX("2d.shared::cluster.global", "[%3, {%4,%5}], [%1]", "r"(column), "r"(row))}

/// `first` is the image (z), row (y) and column (x) of the first pixel's first tap, and `tap` is how far to go from it.
__device__ __forceinline__ void load_patches(Landing to, const CUtensorMap& map, int3 first, ushort2 tap, int channel){
    BENCH_LOAD_BOX("4d.shared::cluster.global.im2col", "[%3, {%4,%5,%6,%7}], [%1], {%8,%9}", "r"(channel), "r"(first.x),
                   "r"(first.y), "r"(first.z), "h"(tap.x), "h"(tap.y))}
#undef BENCH_LOAD_BOX
// NOLINTEND(bugprone-branch-clone)

__device__ __forceinline__ void store_box(const CUtensorMap& map, int row, int column, unsigned from) {
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1,%2}], [%3]; cp.async.bulk.commit_group;" ::"l"(
          &map),
      "r"(column), "r"(row), "r"(from)
      : "memory");
}

/// Until this thread's stores, but for the last few, have read their shared memory.
template <int kStillPending>
__device__ __forceinline__ void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(kStillPending) : "memory");
}

__device__ __forceinline__ int rank_in_cluster() {
  int rank;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}

/// On the barrier at the same place in the cluster's block `peer`.
__device__ __forceinline__ void arrive_at_peer(int peer, unsigned barrier) {
  asm volatile(
      "{ .reg .u32 a; mapa.shared::cluster.u32 a, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [a]; }" ::"r"(barrier),
      "r"(peer)
      : "memory");
}

}  // namespace bench::gpu::ptx
