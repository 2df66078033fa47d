// The instructions of the tensor memory accelerator (TMA), with which one thread copies a whole tile between global and
// shared memory. A tensor map describes the tensor and the tile. Needs sm_90a.
#pragma once

#include <cuda.h>

#include <cuda/ptx>

#include "kernels/matmul/ptx/architecture.cuh"
#include "kernels/matmul/ptx/shared_memory.cuh"

namespace bench::gpu::ptx {

/// True in one lane of a warp, always the same. Unlike a test of the lane, it tells the compiler that one thread runs.
__device__ __forceinline__ bool is_elected() {
  unsigned elected;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "=r"(elected));
  return elected != 0;
}

/// Where a tile goes in shared memory, and the barrier that counts its bytes.
struct TmaDestination {
  unsigned address, barrier;
  unsigned short multicast_mask;  ///< A bit for each block of the cluster that gets the tile; 0 for this block alone.
};

__device__ __forceinline__ void prefetch_map(const CUtensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

/// Loads the tile of a matrix that starts at this row and column.
__device__ __forceinline__ void tma_load(TmaDestination to, const CUtensorMap& map, int row, int column) {
  using namespace cuda::ptx;
  void* const tile = shared_pointer<void>(to.address);
  std::uint64_t* const barrier = shared_pointer<std::uint64_t>(to.barrier);
  if (to.multicast_mask == 0) {
    cp_async_bulk_tensor(space_cluster, space_global, tile, &map, {column, row}, barrier);
  } else {
    cp_async_bulk_tensor(space_cluster, space_global, tile, &map, {column, row}, barrier, to.multicast_mask);
  }
}

#define BENCH_LOAD_IM2COL(multicast, mask)                                                                    \
  asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes" multicast \
               " [%0], [%3, {%4,%5,%6,%7}], [%1], {%8,%9}" mask ";" ::"r"(to.address),                        \
               "r"(to.barrier), "h"(to.multicast_mask), "l"(&map), "r"(channel), "r"(first.x), "r"(first.y),  \
               "r"(first.z), "h"(tap.x), "h"(tap.y)                                                           \
               : "memory")

/// Loads one filter tap's inputs for consecutive outputs of a convolution. `first` is the image (z), row (y) and column
/// (x) at which the first output's window starts, and `tap` is the tap's offset within a window.
__device__ __forceinline__ void tma_load_im2col(TmaDestination to, const CUtensorMap& map, int3 first, ushort2 tap,
                                                int channel) {
  if (to.multicast_mask == 0) {  // NOLINT(bugprone-branch-clone): it does not compare the text of instructions.
    BENCH_LOAD_IM2COL("", "");
  } else {
    BENCH_LOAD_IM2COL(".multicast::cluster", ", %2");
  }
}

#undef BENCH_LOAD_IM2COL

/// Stores a tile from shared memory to this row and column of one of a stack of matrices.
__device__ __forceinline__ void tma_store(const CUtensorMap& map, int matrix, int row, int column, unsigned from) {
  using namespace cuda::ptx;
  cp_async_bulk_tensor(space_global, space_shared, &map, {column, row, matrix}, shared_pointer<void>(from));
  cp_async_bulk_commit_group();
}

/// Waits until all but the last kStillPending of this thread's stores have read their shared memory.
template <int kStillPending>
__device__ __forceinline__ void wait_for_stores() {
  cuda::ptx::cp_async_bulk_wait_group_read(cuda::ptx::n32_t<kStillPending>{});
}

}  // namespace bench::gpu::ptx
