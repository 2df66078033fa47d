// Passes h between any blocks of the grid, through a mailbox in global memory with a slot for every step.
// The data is its own flag: slots start as a NaN that no arithmetic produces, and a reader spins until none of its
// words is that. One trip through the L2 a step, with no barrier and no fence. Spinning is safe only because the launch
// is cooperative, which keeps all blocks resident.
#pragma once

#include "kernels/backends/cuda/ptx.cuh"
#include "kernels/lstm/persistent/plan.cuh"

namespace bench::lstm {

inline constexpr unsigned kNotYet = 0xffffffffU;

/// mailbox[steps,batch,pitch]: the first step gets the first h, the others kNotYet, and the padding zeros.
template <class Element>
__global__ void open_mailbox(OwnLayer<Element> layer, int pitch, uint4* mailbox) {
  constexpr int kSize = gpu::Vector<Element>::kSize;
  const Index row = gpu::grid_thread() / (pitch / kSize);
  const int first = gpu::grid_thread() % (pitch / kSize) * kSize;
  if (row >= layer.steps * layer.batch) return;
  const auto word = [&](int i) { return first + i * kSize / 4 < layer.hidden ? kNotYet : 0; };
  mailbox[gpu::grid_thread()] =
      row >= layer.batch ? uint4{word(0), word(1), word(2), word(3)}
                         : gpu::bits_of(gpu::load_in_row(layer.first_hidden + row * layer.hidden, first, layer.hidden,
                                                         gpu::rows_are_aligned(layer.first_hidden, layer.hidden)));
}

template <class Element>
class GridExchange {
 public:
  static constexpr int kBuffers = 1;
  static constexpr int kThreadVectors = 9;  ///< The most of a chunk that one thread fetches.

  __device__ GridExchange(const OwnLayer<Element>& layer, const Plan& plan, Element* inbox, Element* mailbox)
      : layer_(layer), plan_(plan), inbox_(inbox), mailbox_(mailbox) {
    __syncthreads();
  }

  /// Returns the turn's h in shared memory, and starts to fetch the next turn's if that is another chunk.
  __device__ __forceinline__ const Element* receive(Turn turn, Turn next) {
    if (!fetched_) fetch(turn, true);
    while (!complete(turn)) fetch(turn, false);
#pragma unroll
    for (int i = 0; i < kThreadVectors; ++i) {
      if (index_of(i) < vectors(turn)) reinterpret_cast<uint4*>(inbox_)[index_of(i)] = held_[i];
    }
    __syncthreads();
    fetched_ = next.row != turn.row && next.step < layer_.steps;
    if (fetched_) fetch(next, true);
    return inbox_;
  }

  /// Every thread calls it, with the h of its duty.
  __device__ __forceinline__ void send(Turn turn, const Duty& duty, Element hidden) const {
    const unsigned word = word_of(hidden);
    const int unit = blockIdx.x * plan_.units + duty.unit;
    if (duty.helper == 0 && duty.row < turn.rows && unit < layer_.hidden && unit * sizeof(Element) % 4 == 0) {
      *reinterpret_cast<volatile unsigned*>(slot(turn.step + 1, turn.row + duty.row) + unit) = word;
    }
  }

  __device__ void close() const {}

 private:
  __device__ static int index_of(int i) { return threadIdx.x + i * kRecurrenceThreads; }
  __device__ static bool is_missing(uint4 words) {
    return max(max(words.x, words.y), max(words.z, words.w)) == kNotYet;
  }
  __device__ int vectors(Turn turn) const { return turn.rows * (plan_.pitch / gpu::Vector<Element>::kSize); }
  __device__ Element* slot(int step, int row) const {
    return mailbox_ + static_cast<Index>(step * layer_.batch + row) * plan_.pitch;
  }

  __device__ __forceinline__ void fetch(Turn turn, bool all) {
    const auto* from = reinterpret_cast<const uint4*>(slot(turn.step, turn.row));
#pragma unroll
    for (int i = 0; i < kThreadVectors; ++i) {
      if (index_of(i) < vectors(turn) && (all || is_missing(held_[i])))
        held_[i] = gpu::ptx::load_volatile(from + index_of(i));
    }
  }

  __device__ __forceinline__ bool complete(Turn turn) const {
    bool missing = false;
#pragma unroll
    for (int i = 0; i < kThreadVectors; ++i) missing |= index_of(i) < vectors(turn) && is_missing(held_[i]);
    return !missing || turn.step == 0;  // The first h was written by an earlier launch, and may hold anything.
  }

  const OwnLayer<Element>& layer_;
  const Plan& plan_;
  Element* inbox_;
  Element* mailbox_;
  bool fetched_ = false;
  uint4 held_[kThreadVectors] = {};
};

}  // namespace bench::lstm
