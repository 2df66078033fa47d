// Passes h among the blocks of one cluster: each writes its part straight into the others' shared memory, and the
// bytes complete a barrier there. Needs sm_90, and a group of one chunk.
// Two inboxes suffice: a peer can send step t + 2 only after this block has sent t + 1, and so has read t.
#pragma once

#include "kernels/backends/cuda/ptx.cuh"
#include "kernels/lstm/persistent/plan.cuh"

namespace bench::lstm {

template <class Element>
class ClusterExchange {
 public:
  static constexpr int kBuffers = 2;

  __device__ ClusterExchange(const OwnLayer<Element>& layer, const Plan& plan, Element* inbox, Element* /*mailbox*/)
      : plan_(plan), inbox_(inbox) {
    __shared__ std::uint64_t barriers[kBuffers];
    barriers_ = barriers;
    if (threadIdx.x < kBuffers) gpu::ptx::init_barrier(barriers + threadIdx.x);
    __syncthreads();
    const int top = blockIdx.y * plan.group_rows;
    for (int i = threadIdx.x; i < min(plan.group_rows, layer.batch - top) * layer.hidden; i += kRecurrenceThreads) {
      inbox[i / layer.hidden * plan.pitch + i % layer.hidden] = layer.first_hidden[top * layer.hidden + i];
    }
    gpu::ptx::sync_cluster();
  }

  __device__ __forceinline__ const Element* receive(Turn turn, Turn /*next*/) const {
    if (turn.step > 0) {
      std::uint64_t* barrier = barriers_ + turn.step % 2;
      if (threadIdx.x == 0) gpu::ptx::arrive_expecting(barrier, turn.rows * gridDim.x * plan_.units * sizeof(Element));
      gpu::ptx::wait_for_phase(barrier, (turn.step - 1) / 2 % 2);
    }
    return inbox(turn.step);
  }

  /// Every thread calls it, with the h of its duty. The lanes that make up one vector share its deliveries.
  __device__ __forceinline__ void send(Turn turn, const Duty& duty, Element hidden) const {
    constexpr int kSize = gpu::Vector<Element>::kSize;
    const unsigned word = word_of(hidden);
    const auto gathered = [&](int i) { return __shfl_sync(gpu::kAllLanes, word, i * kSize / 4, kSize); };
    const uint4 vector{gathered(0), gathered(1), gathered(2), gathered(3)};
    if (duty.row >= turn.rows) return;
    const int within = threadIdx.x % kSize;
    Element* to = inbox(turn.step + 1) + duty.row * plan_.pitch + blockIdx.x * plan_.units + duty.unit - within;
    for (unsigned peer = within + duty.helper * kSize; peer < gridDim.x; peer += kSize * plan_.helpers) {
      gpu::ptx::store_to_peer(peer, to, vector, barriers_ + (turn.step + 1) % 2);
    }
  }

  /// No block may leave while its writes to the others are on their way.
  __device__ void close() const { gpu::ptx::sync_cluster(); }

 private:
  __device__ Element* inbox(int step) const { return inbox_ + step % 2 * plan_.inbox_rows * plan_.pitch; }

  const Plan& plan_;
  Element* inbox_;
  std::uint64_t* barriers_;
};

}  // namespace bench::lstm
