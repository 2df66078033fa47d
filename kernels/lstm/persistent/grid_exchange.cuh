// Passes messages between any blocks of the grid, through a mailbox in global memory with a slot for every step.
// The data is its own flag: slots start as a NaN that no arithmetic produces, and a reader fetches again until none of
// its words is that. One trip through the L2 a step, with no barrier and no fence. Spinning is safe only because the
// launch is cooperative, which keeps all blocks resident.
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
    __shared__ std::uint64_t barrier;
    barrier_ = gpu::ptx::shared_address(&barrier);
    if (plan.fetches_in_bulk && threadIdx.x == 0) gpu::ptx::init_barrier(barrier_);
  }

  /// Returns the address of the turn's messages, and starts to fetch the next turn's if it is another chunk.
  /// `slot` counts rows of the mailbox.
  __device__ __forceinline__ unsigned receive(int step, int slot, int rows, int next_slot, int next_rows) {
    const unsigned inbox = inbox_ + buffer_;
    if (!fetched_) {
      fetch(inbox, slot, rows);
    } else if (plan_.fetches_in_bulk) {
      gpu::ptx::wait_for_phase(barrier_, buffer_ == 0 ? 1 : 0);  // Every turn but the first is fetched ahead.
    }
    // The first messages were written by an earlier launch, and may hold anything.
    do {
      gpu::ptx::wait_for_all_copies();
    } while (step > 0 && fetch_missing(inbox, slot, rows));
    __syncthreads();
    buffer_ = plan_.inbox_rows * row_bytes_ - buffer_;
    fetched_ = next_rows > 0 && next_slot != slot + plan_.batch;
    if (fetched_ && !plan_.fetches_in_bulk) {
      fetch(inbox_ + buffer_, next_slot, next_rows);
    } else if (fetched_ && offset_ == kStride - 16) {
      gpu::ptx::arrive_expecting(barrier_, next_rows * row_bytes_);
      gpu::ptx::copy_in_bulk(inbox_ + buffer_, row(next_slot), next_rows * row_bytes_, barrier_);
    }
    return inbox;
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

  __device__ __forceinline__ void fetch(unsigned inbox, int slot, int rows) const {
    const char* from = reinterpret_cast<const char*>(row(slot));
#pragma unroll 1
    for (int at = offset_; at < rows * row_bytes_; at += kStride) gpu::ptx::copy_async(inbox + at, from + at);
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
  unsigned inbox_, barrier_;
  int row_bytes_, offset_, writes_;
  unsigned buffer_ = 0;
  bool fetched_ = false;
};

}  // namespace bench::lstm
