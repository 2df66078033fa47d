// The stages in shared memory between the TMA and wgmma. Each has two barriers: `full` counts the bytes that land, and
// `empty` the warps that have done with it, in every block of the cluster. Each thread keeps its own place in the ring.
#pragma once

#include "kernels/backends/cuda/hopper/boxes.cuh"
#include "kernels/backends/cuda/hopper/wgmma.cuh"

namespace bench::gpu {

inline constexpr int kWarpgroup = 4 * kWarp;

struct WgmmaTile {
  int rows, columns;
  int warpgroups;  ///< Those that multiply. Each takes whole rows of the tile.
  int stages;
};

/// The blocks of a cluster that need the same boxes of one side. Each fetches its share, for all of them.
struct Sharers {
  unsigned count = 1;  ///< A power of two.
  unsigned rank = 0;
  unsigned short blocks = 0;
};

/// One side's boxes for one tile.
template <class Operand, int kLines>
class TileSide {
 public:
  __device__ TileSide(const Operand& operand, int first_line, Sharers sharers = {})
      : operand_(operand), sharers_(sharers) {
#pragma unroll
    for (unsigned box = 0; box < kBoxes; ++box) lines_[box] = operand.line(first_line + box * kBox);
  }

  __device__ __forceinline__ void load(unsigned address, unsigned barrier, int k) const {
#pragma unroll
    for (unsigned box = 0; box < kBoxes; ++box) {
      if ((box & (sharers_.count - 1)) == sharers_.rank)
        operand_.load({address + box * kBoxBytes, barrier, sharers_.blocks}, lines_[box], k);
    }
  }

 private:
  static constexpr unsigned kBoxes = kLines / kBox;

  const Operand& operand_;
  Sharers sharers_;
  typename Operand::Line lines_[kBoxes];
};

template <WgmmaTile kTile>
class Ring {
 public:
  static constexpr int kRows = kTile.rows;
  static constexpr int kColumns = kTile.columns;
  static constexpr int kWarps = kTile.warpgroups * kWarpgroup / kWarp;
  static constexpr int kDown = kTile.rows / kBox / kTile.warpgroups;  // A warpgroup's boxes.
  static constexpr int kAcross = kTile.columns / 8;                   // The 16×8 pieces in a warp's strip.
  static constexpr int kQuads = kDown * kAcross;
  static constexpr int kLeftBytes = kTile.rows / kBox * kBoxBytes;
  static constexpr int kStageBytes = kLeftBytes + kTile.columns / kBox * kBoxBytes;
  static constexpr unsigned kSwizzleBytes = 1024;  // The pattern's period, to which boxes are aligned.
  static constexpr int kSharedBytes = 2 * kSwizzleBytes + kTile.stages * kStageBytes;

  explicit __device__ Ring(int cluster_blocks) : cluster_blocks_(cluster_blocks) {
    extern __shared__ uint4 shared[];
    barriers_ = (ptx::shared_address(shared) + kSwizzleBytes - 1) / kSwizzleBytes * kSwizzleBytes;
  }

  /// All threads call it, and then meet at a barrier of their block or cluster.
  __device__ void initialize() const {
    if (threadIdx.x >= kTile.stages) return;
    ptx::init_barrier(full(threadIdx.x));
    ptx::init_barrier(empty(threadIdx.x), kWarps * cluster_blocks_);
  }

  /// Where the shared memory after the ring starts.
  [[nodiscard]] __device__ unsigned end() const { return address(kTile.stages); }

  /// The first row, within the tile, of one of this warp's strips of 16.
  __device__ static int strip_row(int strip) {
    return (threadIdx.x / kWarpgroup * kDown + strip) * kBox + threadIdx.x / kWarp % 4 * 16;
  }

  /// For one thread: waits until the next stage is free, and asks for the slice at `k`.
  __device__ __forceinline__ void fill(const auto& left, const auto& right, int k) {
    ptx::wait_for_phase(empty(stage_), phase_ ^ 1);
    ptx::arrive_expecting(full(stage_), kStageBytes);
    left.load(address(stage_), full(stage_), k);
    right.load(address(stage_) + kLeftBytes, full(stage_), k);
    advance();
  }

  /// For whole warpgroups: adds up `slices` stages. One slice stays in flight while the one before is handed back,
  /// after which `on_release()` runs.
  template <class A, class B>
  __device__ __forceinline__ void multiply(int slices, float4 (&sums)[kQuads], auto on_release) {
    const unsigned own_rows = __shfl_sync(kAllLanes, threadIdx.x / kWarpgroup, 0) * kDown * kBoxBytes;
    int previous = 0;
    ptx::pin(sums);
#pragma unroll 1
    for (int slice = 0; slice < slices; ++slice) {
      ptx::wait_for_phase(full(stage_), phase_);
      queue_products<A, B>(address(stage_) + own_rows, address(stage_) + kLeftBytes, sums);
      ptx::wait_for_products<1>();
      if (slice > 0) {
        release(previous);
        on_release();
      }
      previous = stage_;
      advance();
    }
    ptx::wait_for_products<0>();
    ptx::pin(sums);
    release(previous);
  }

 private:
  template <class A, class B>
  __device__ __forceinline__ static void queue_products(unsigned left, unsigned right, float4 (&sums)[kQuads]) {
    // Descriptors count in 16 bytes. A step of 16 along the depth is 32 bytes within a row, or else 16 rows.
    constexpr int kLeftStep = A::kAlongDepth ? 2 : kBoxRowBytes;
    constexpr int kRightStep = B::kAlongDepth ? 2 : kBoxRowBytes;
    const std::uint64_t a = ptx::describe_operand(left, kBoxBytes);
    const std::uint64_t b = ptx::describe_operand(right, kBoxBytes);
    ptx::open_products();
#pragma unroll
    for (int step = 0; step < kBox / 16; ++step) {
#pragma unroll
      for (int box = 0; box < kDown; ++box) {
        ptx::wgmma<typename A::Element, kTile.columns, A::kAlongDepth, B::kAlongDepth>(
            sums + box * kAcross, a + (box * kBoxBytes / 16 + step * kLeftStep), b + step * kRightStep);
      }
    }
    ptx::commit_products();
  }

  __device__ void release(int stage) const {
    const int lane = threadIdx.x % kWarp;
    // A ring of its own may still sit in a cluster, whose blocks split the depth.
    if (lane < cluster_blocks_) ptx::arrive_at_peer(cluster_blocks_ == 1 ? ptx::rank_in_cluster() : lane, empty(stage));
  }

  __device__ void advance() {
    if (++stage_ < kTile.stages) return;
    stage_ = 0;
    phase_ ^= 1;
  }

  [[nodiscard]] __device__ unsigned full(int stage) const { return barriers_ + 16 * stage; }
  [[nodiscard]] __device__ unsigned empty(int stage) const { return full(stage) + 8; }
  [[nodiscard]] __device__ unsigned address(int stage) const { return barriers_ + kSwizzleBytes + stage * kStageBytes; }

  int cluster_blocks_;
  unsigned barriers_;
  int stage_ = 0;
  int phase_ = 0;
};

}  // namespace bench::gpu
