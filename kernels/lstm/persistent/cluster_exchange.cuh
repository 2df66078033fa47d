// Passes messages among the blocks of one cluster: each writes its part straight into the others' shared memory, and
// the bytes complete a barrier there. Needs sm_90, and a group of one chunk.
// Two inboxes suffice: a peer can send step t + 2 only after this block has sent t + 1, and so has read t.
#pragma once

#include "kernels/lstm/persistent/plan.cuh"

namespace bench::lstm {

inline constexpr int kLargestCluster = 16;

template <class Element>
class ClusterExchange {
 public:
  static constexpr bool kIsChunked = false;

  __device__ ClusterExchange(const auto& pass, const Plan& plan, const Duty& duty, int /*position*/, uint4* inbox,
                             Element* /*mailbox*/)
      : inbox_(gpu::ptx::kept(gpu::ptx::shared_address(inbox))),
        inbox_bytes_(gpu::ptx::kept(plan.inbox_rows * plan.pitch * sizeof(Element))),
        row_bytes_(
            gpu::ptx::kept(threadIdx.x == kRecurrenceThreads - 1 ? gridDim.x * plan.quads * sizeof(Element) : 0)),
        writes_(gpu::ptx::kept(inbox_ +
                               (duty.row * plan.pitch + blockIdx.x * plan.quads + duty.quad - threadIdx.x % kSize) *
                                   sizeof(Element))),
        first_peer_(gpu::ptx::kept(threadIdx.x % kSize + duty.helper * kSize)),
        peer_step_(gpu::ptx::kept(kSize * plan.helpers)),
        peers_(gpu::ptx::kept(gridDim.x)) {
    __shared__ std::uint64_t barriers[2];
    barriers_ = gpu::ptx::shared_address(barriers);
    if (threadIdx.x == 0) {
      gpu::ptx::init_barrier(barriers_);
      gpu::ptx::init_barrier(barriers_ + 8);
    }
    const int top = blockIdx.y * plan.group_rows;
    const int vectors = plan.pitch / kSize;
    for (int i = threadIdx.x; i < min(plan.group_rows, plan.batch - top) * vectors; i += kRecurrenceThreads) {
      inbox[i] = gpu::bits_of(pass.first_message(top + i / vectors, i % vectors * kSize));
    }
    __syncthreads();
    gpu::ptx::sync_cluster();
  }

  /// Returns the address of the step's messages.
  __device__ __forceinline__ unsigned receive(unsigned step, int /*slot*/, int rows, int /*next_slot*/,
                                              int /*next_rows*/) const {
    if (step > 0) {
      const unsigned barrier = barriers_ + step % 2 * 8;
      if (row_bytes_ != 0) gpu::ptx::arrive_expecting(barrier, rows * row_bytes_);
      gpu::ptx::wait_for_phase(barrier, (step - 1) / 2 % 2);
    }
    return inbox_ + step % 2 * inbox_bytes_;
  }

  /// The barrier after a multiplication.
  __device__ __forceinline__ static bool confirm(bool /*saw_nan*/, unsigned /*turn*/, int /*slot*/, int /*rows*/) {
    __syncthreads();
    return true;
  }

  /// Whole warps call it. The lanes that make up one vector share its deliveries.
  __device__ __forceinline__ void send(unsigned step, int /*slot*/, bool has_row, Element part) const {
    const unsigned word = word_of(part);
    const auto gathered = [&](int i) { return __shfl_sync(gpu::kAllLanes, word, i * kSize / 4, kSize); };
    const uint4 vector{gathered(0), gathered(1), gathered(2), gathered(3)};
    const unsigned buffer = 1 - step % 2;
#pragma unroll
    for (int i = 0; i < kLargestCluster / kSize; ++i) {
      const int peer = first_peer_ + i * peer_step_;
      if (has_row && peer < peers_)
        gpu::ptx::store_to_peer(peer, writes_ + buffer * inbox_bytes_, vector, barriers_ + buffer * 8);
    }
  }

  /// No block may leave while its writes to the others are on their way.
  __device__ void close() const { gpu::ptx::sync_cluster(); }

 private:
  static constexpr int kSize = gpu::Vector<Element>::kSize;

  unsigned inbox_, inbox_bytes_;
  unsigned row_bytes_;  ///< Zero but in the one thread that arms the barrier.
  unsigned writes_;
  int first_peer_, peer_step_, peers_;
  unsigned barriers_;
};

}  // namespace bench::lstm
