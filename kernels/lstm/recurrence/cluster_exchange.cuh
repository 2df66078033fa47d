// Passes messages among the blocks of one cluster. A block writes its units into its own inbox, and from there into the
// same place of each peer's, where the bytes complete a barrier. A few long stores cross the cluster sooner than each
// warp's short ones would. Two inboxes suffice: a peer can send step t + 2 only after this block has sent step t + 1,
// and so has finished reading step t.
// Mapping: a thread forwards one 16-byte vector to up to kMostSends peers.
// Limits: sm_90.
#pragma once

#include "kernels/lstm/recurrence/cluster_multipliers.cuh"
#include "kernels/matmul/ptx/cluster.cuh"
#include "kernels/matmul/ptx/mbarrier.cuh"

namespace bench::lstm {

inline constexpr int kLargestCluster = 16;

template <class Element, int kSpans>
class ClusterExchange {
  static constexpr int kRowBytes = kSpanUnits * sizeof(Element);
  static constexpr int kInboxBytes = kSpans * kTileRows * kRowBytes;

 public:
  /// Each inbox is followed by its barrier.
  struct alignas(128) Inbox {
    uint4 messages[kInboxBytes / 16];
    std::uint64_t barrier;
  };

  __device__ static int place(int row, int unit) {
    return (unit / kSpanUnits * kTileRows + row) * kRowBytes + unit % kSpanUnits * sizeof(Element);
  }

  /// Clears the inboxes, and waits until the peers have done so. `units` are the block's.
  __device__ ClusterExchange(Inbox (&inboxes)[2], int rows, int units) : inboxes_(gpu::ptx::shared_address(inboxes)) {
    using namespace gpu::ptx;
    constexpr int kSize = gpu::Vector<Element>::kSize;
    const int vectors = rows * units / kSize;
    const int vector = threadIdx.x % vectors;
    const int senders = blockDim.x / vectors;  // Of each vector.
    const int turn = threadIdx.x / vectors;
    const int peers = gridDim.x - 1;
    forwards_ =
        in_register(inboxes_ + place(vector / (units / kSize), blockIdx.x * units + vector % (units / kSize) * kSize));
    sends_ = in_register(turn < senders ? ceil_div(max(peers - turn, 0), senders) : 0);
    expected_ = in_register(threadIdx.x == blockDim.x - 1 ? peers * vectors * 16 : 0);
#pragma unroll
    for (int i = 0; i < kMostSends; ++i) {
      const unsigned peer = (blockIdx.x + 1 + turn + i * senders) % gridDim.x;
      to_[i] = in_register(at_peer(peer, forwards_));
    }
    first_wait_ = in_register(peers > 0 ? 1 : -1);
    to_barrier_ = in_register(inboxes_ + kInboxBytes - forwards_);

    for (Inbox& inbox : inboxes) {
      for (int i = threadIdx.x; i < kInboxBytes / 16; i += blockDim.x) inbox.messages[i] = {};
      if (threadIdx.x == 0) init_barrier(shared_address(&inbox.barrier));
    }
    __syncthreads();
    sync_cluster();
  }

  template <int kParity>
  [[nodiscard]] __device__ __forceinline__ unsigned inbox() const {
    return inboxes_ + kParity * sizeof(Inbox);
  }

  /// Waits for the messages that enter a step. Those of the first, and of a lone block, are there already.
  template <int kParity>
  __device__ __forceinline__ void receive(unsigned step) const {
    if (step < first_wait_) return;
    if (expected_ != 0) gpu::ptx::arrive_expecting(inbox<kParity>() + kInboxBytes, expected_);
    gpu::ptx::wait_for_phase(inbox<kParity>() + kInboxBytes, (step - 1) / 2 % 2);
  }

  /// Sends what the block's threads have written into the inbox. All of them call it.
  template <int kParity>
  __device__ __forceinline__ void send() const {
    __syncthreads();
    uint4 words{};
    if (sends_ > 0) words = gpu::ptx::load_shared<uint4>(forwards_ + kParity * sizeof(Inbox));
#pragma unroll
    for (int i = 0; i < kMostSends; ++i) {
      const unsigned to = to_[i] + kParity * sizeof(Inbox);
      if (i < sends_) gpu::ptx::store_at_peer(to, words, to + to_barrier_);
    }
  }

 private:
  /// A lane finishes one element, so a vector has as many senders as elements.
  static constexpr int kMostSends = kLargestCluster / gpu::Vector<Element>::kSize;

  unsigned inboxes_, forwards_, first_wait_;
  int sends_;
  int expected_;  ///< Zero except in the one thread that announces the bytes to the barrier.
  unsigned to_[kMostSends];
  unsigned to_barrier_;  ///< From a vector to its inbox's barrier.
};

}  // namespace bench::lstm
