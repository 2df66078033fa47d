// Passes messages between any blocks of the grid, through a mailbox in global memory with a slot for every step.
// The data is its own flag: slots start as a NaN that no arithmetic produces, and a reader fetches again until none of
// its words is that. One trip through the L2 a step, with no barrier and no fence. Spinning is safe only because the
// launch is cooperative, which keeps all blocks resident.
// Looking ahead, sm_90's copy engine fetches the next chunk, which is multiplied unseen: a word that came too early
// makes the sums NaN, and only then is the chunk settled and multiplied again.
#pragma once

#include "kernels/lstm/persistent/plan.cuh"

namespace bench::lstm {

inline constexpr unsigned kNotYet = 0xffffffffU;

/// mailbox[steps,batch,pitch]: the first step gets its messages, the others kNotYet, and the padding zeros.
template <class Pass>
__global__ void open_mailbox(Pass pass, Plan plan, uint4* mailbox) {
  using Element = typename Pass::Element;
  constexpr int kSize = gpu::Vector<Element>::kSize;
  const unsigned index = gpu::grid_thread();
  const int row = index / (plan.pitch / kSize);
  const int first = index % (plan.pitch / kSize) * kSize;
  if (row >= plan.steps * plan.batch) return;
  const auto word = [&](int i) { return first + i * kSize / 4 < plan.message ? kNotYet : 0; };
  mailbox[index] =
      row < plan.batch ? gpu::bits_of(pass.first_message(row, first)) : uint4{word(0), word(1), word(2), word(3)};
}

template <class Element>
class GridExchange {
 public:
  static constexpr bool kIsChunked = true;

  /// `position` is where this thread's part goes within a message, or negative if it has none.
  __device__ GridExchange(const auto& /*pass*/, const Plan& plan, const Duty& duty, int position, uint4* inbox,
                          Element* mailbox)
      : plan_(plan),
        mailbox_(mailbox),
        inbox_(gpu::ptx::kept(gpu::ptx::shared_address(inbox))),
        row_bytes_(gpu::ptx::kept(plan.pitch * sizeof(Element))),
        offset_(gpu::ptx::kept(threadIdx.x * 16)),
        writes_(gpu::ptx::kept(position < 0 || position * sizeof(Element) % 4 != 0
                                   ? -1
                                   : (plan.batch + duty.row) * plan.pitch + position)) {
    __shared__ std::uint64_t barriers[2];
    barriers_ = gpu::ptx::shared_address(barriers);
    if (plan.looks_ahead && threadIdx.x == kRecurrenceThreads - 1) {
      gpu::ptx::init_barrier(barriers_);
      gpu::ptx::init_barrier(barriers_ + 8);
      gpu::ptx::fence_for_bulk_copies();
    }
  }

  /// Returns the address of the turn's messages. `slot` counts rows of the mailbox.
  __device__ __forceinline__ unsigned receive(unsigned turn, int slot, int rows, int next_slot, int next_rows) {
    if (is_ahead_) {
      gpu::ptx::wait_for_phase(barriers_ + turn % 2 * 8, (turn - 1) / 2 % 2);
    } else {
      for (const unsigned start = clock();
           static_cast<unsigned>(clock()) - start < static_cast<unsigned>(plan_.patience);) {
      }
      const char* from = reinterpret_cast<const char*>(row(slot));
#pragma unroll 1
      for (int at = offset_; at < rows * row_bytes_; at += kStride) gpu::ptx::copy_async(inbox(turn) + at, from + at);
      settle(turn, slot, rows);
    }
    is_unseen_ = is_ahead_;
    // A group of one chunk has nothing to look ahead to.
    is_ahead_ = plan_.looks_ahead && next_rows > 0 && next_slot != slot + plan_.batch;
    if (is_ahead_ && offset_ == kStride - 16) {
      const unsigned barrier = barriers_ + (turn + 1) % 2 * 8;
      gpu::ptx::arrive_expecting(barrier, next_rows * row_bytes_);
      gpu::ptx::copy_in_bulk(inbox(turn + 1), row(next_slot), next_rows * row_bytes_, barrier);
    }
    return inbox(turn);
  }

  /// The barrier after a multiplication. False if the messages have changed since, and it has to be done again.
  __device__ __forceinline__ bool confirm(bool saw_nan, unsigned turn, int slot, int rows) {
    if (__syncthreads_or(saw_nan && is_unseen_ ? 1 : 0) == 0) return true;
    settle(turn, slot, rows);
    is_unseen_ = false;
    return false;
  }

  /// Whole warps call it.
  __device__ __forceinline__ void send(int /*step*/, int slot, bool has_row, Element part) const {
    const unsigned word = word_of(part);
    if (has_row && writes_ >= 0) gpu::ptx::store_relaxed(row(slot) + writes_, word);
  }

  __device__ __forceinline__ void send(int /*step*/, int slot, bool has_row, float4 part) const {
    if (has_row && writes_ >= 0) gpu::ptx::store_relaxed(row(slot) + writes_, part);
  }

  __device__ void close() const {}

 private:
  static constexpr int kStride = 16 * kRecurrenceThreads;

  __device__ Element* row(int slot) const { return mailbox_ + static_cast<Index>(slot) * plan_.pitch; }

  __device__ unsigned inbox(unsigned turn) const { return inbox_ + turn % 2 * plan_.inbox_rows * row_bytes_; }

  __device__ __forceinline__ void settle(unsigned turn, int slot, int rows) const {
    // The first step's messages were written by an earlier launch, and may hold anything.
    constexpr unsigned kQuickTries = 8;
    gpu::ptx::wait_for_all_copies();
    for (unsigned tries = 0; slot >= plan_.batch && fetch_missing(inbox(turn), slot, rows); ++tries) {
      // A writer this late is held up, by a debugging tool for one, and asking on would only hold it up more.
      if (tries > kQuickTries) gpu::ptx::sleep(1U << min(tries, 20U));
      gpu::ptx::wait_for_all_copies();
    }
    __syncthreads();
  }

  __device__ __forceinline__ bool fetch_missing(unsigned inbox, int slot, int rows) const {
    constexpr int kAtOnce = 4;
    const char* from = reinterpret_cast<const char*>(row(slot));
    const int end = rows * row_bytes_;
    bool missing = false;
#pragma unroll 1
    for (int first = offset_; first < end; first += kAtOnce * kStride) {
      unsigned largest[kAtOnce] = {};
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) {
        uint4 words{};
        if (first + i * kStride < end) words = gpu::ptx::load_shared<uint4>(inbox + first + i * kStride);
        largest[i] = max(max(words.x, words.y), max(words.z, words.w));
      }
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) {
        if (largest[i] == kNotYet) gpu::ptx::copy_async(inbox + first + i * kStride, from + first + i * kStride);
        missing |= largest[i] == kNotYet;
      }
    }
    return missing;
  }

  const Plan& plan_;
  Element* mailbox_;
  unsigned inbox_, barriers_;
  int row_bytes_, offset_, writes_;
  bool is_ahead_ = false;
  bool is_unseen_ = false;
};

}  // namespace bench::lstm
