// A block's recurrent weights, held on the chip for the whole sequence, and their product with a chunk of messages.
// Each core writes one float4 of sums for every row, slice and quad. kDepth is the length of one slice.
// Weights come packed as [block,kOperands,thread], with `operand` saying what goes where.
#pragma once

#include <utility>

#include "kernels/lstm/persistent/plan.cuh"

namespace bench::lstm {

inline constexpr int kOperandBytes = 16 * kRecurrenceThreads;

/// fp32: a thread has one quad over one slice. Neighbouring lanes share the slice, so the message is broadcast, and
/// four slices are interleaved, so that a warp's reads fall on different banks.
/// Where the registers cannot take all weights, some of every eight stay in shared memory, and some come from the L2
/// for each row.
template <int kSliceDepth, int kSharedOfEight = 0, int kStreamedOfEight = 0>
class SimtCore {
 public:
  using Element = float;
  static constexpr int kDepth = kSliceDepth;
  static constexpr int kOperands = kDepth;
  static constexpr int kSharedOperands = kDepth / 8 * kSharedOfEight;
  static constexpr int kSlicesTogether = 4;
  static constexpr int kQuadsTogether = 1;
  static constexpr int kThreadsTogether = 1;

  static int pitch(int length) { return round_up(length, 4); }
  static int inbox_rows(int chunk) { return chunk; }

  /// `weight(quad within the block, component, k)`
  __device__ static uint4 operand(const Plan& plan, int index, auto weight) {
    const int k = start(plan) + index / 4 * 16 + index % 4;
    const auto component = [&](int i) { return __float_as_uint(weight(threadIdx.x % plan.quads, i, k)); };
    return {component(0), component(1), component(2), component(3)};
  }

  __device__ SimtCore(const Plan& plan, const uint4* packed, uint4* shared)
      : is_active_(gpu::ptx::kept(threadIdx.x < static_cast<unsigned>(plan.quads * plan.slices) ? 1 : 0)),
        reads_(gpu::ptx::kept(start(plan) * 4)),
        writes_(gpu::ptx::kept(threadIdx.x * 16)),
        read_pitch_(gpu::ptx::kept(plan.pitch * 4)),
        write_pitch_(gpu::ptx::kept(plan.sums_pitch() * 16)),
        shared_(kSharedOperands == 0 ? 0 : gpu::ptx::kept(gpu::ptx::shared_address(shared + threadIdx.x))),
        packed_(reinterpret_cast<const float4*>(packed)) {
#pragma unroll
    for (int i = 0; i < kSharedOperands; ++i)
      gpu::ptx::copy_async(shared_ + i * kOperandBytes, packed_operand(i, kHeldOfEight, kSharedOfEight));
#pragma unroll
    for (int i = 0; i < kHeld; ++i) held_[i] = *packed_operand(i, 0, kHeldOfEight);
    if constexpr (kStreamed > 0) {
#pragma unroll
      for (int i = 0; i < kInFlight; ++i) in_flight_[i] = stream(i);
    }
    if constexpr (kSharedOperands > 0) gpu::ptx::wait_for_all_copies();
  }

  /// Takes addresses in shared memory. Returns whether a sum is NaN.
  __device__ __forceinline__ bool multiply(unsigned messages, int rows, unsigned sums) {
    if (is_active_ == 0) return false;
    static_assert(kDepth % 8 == 0);
    constexpr int kAhead = 2;  // Vectors read before the row's turn, to hide the latency at its start.
    messages += reads_;
    sums += writes_;
    float4 ahead[kAhead];
    const auto read = [&](int i) { return gpu::ptx::load_shared<float4>(messages + i * 64); };
#pragma unroll
    for (int i = 0; i < kAhead; ++i) ahead[i] = read(i);
    bool saw_nan = false;
#pragma unroll 1
    for (int left = rows; left > 0; --left, sums += write_pitch_) {
      float4 sum{};
#pragma unroll
      for (int i = 0; i < kDepth / 4; ++i) {
        const float4 four = ahead[i % kAhead];
        if (i + kAhead == kDepth / 4 && left > 1) messages += read_pitch_;
        ahead[i % kAhead] = read((i + kAhead) % (kDepth / 4));
        const float values[] = {four.x, four.y, four.z, four.w};
#pragma unroll
        for (int j = 0; j < 4; ++j) {
          const float4 weight = take_weight(4 * i + j);
          sum = {sum.x + weight.x * values[j], sum.y + weight.y * values[j], sum.z + weight.z * values[j],
                 sum.w + weight.w * values[j]};
        }
      }
      gpu::ptx::store_shared(sums, sum);
      saw_nan |= isnan(sum.x);
    }
    return saw_nan;
  }

 private:
  static constexpr int kHeldOfEight = 8 - kSharedOfEight - kStreamedOfEight;
  static constexpr int kHeld = kDepth / 8 * kHeldOfEight;
  static constexpr int kStreamed = kDepth / 8 * kStreamedOfEight;
  static constexpr int kInFlight = kStreamed == 0 ? 1 : 12;
  static_assert(kStreamed % kInFlight == 0);

  /// Number `index` of the operands that take `count` places of every eight, from `first` on.
  __device__ const float4* packed_operand(int index, int first, int count) const {
    return packed_ + (index / count * 8 + first + index % count) * kRecurrenceThreads;
  }

  __device__ float4 stream(int index) const {
    return gpu::ptx::load_in_place(packed_operand(index % kStreamed, 8 - kStreamedOfEight, kStreamedOfEight));
  }

  /// In order, since taking a streamed weight asks for a later one; at the end, for those of the next row.
  __device__ __forceinline__ float4 take_weight(int k) {
    const int place = k % 8;
    if (place < kHeldOfEight) return held_[k / 8 * kHeldOfEight + place];
    if constexpr (kStreamed > 0) {
      if (place >= 8 - kStreamedOfEight) {
        const int index = k / 8 * kStreamedOfEight + place - (8 - kStreamedOfEight);
        return std::exchange(in_flight_[index % kInFlight], stream(index + kInFlight));
      }
    }
    return gpu::ptx::load_shared<float4>(shared_ + (k / 8 * kSharedOfEight + place - kHeldOfEight) * kOperandBytes);
  }

  __device__ static int start(const Plan& plan) {
    const int slice = threadIdx.x / plan.quads;
    return slice / 4 * 4 * kDepth + slice % 4 * 4;
  }

  int is_active_;
  unsigned reads_, writes_, read_pitch_, write_pitch_, shared_;
  const float4* packed_;
  float4 held_[kHeld];
  float4 in_flight_[kInFlight];
};

/// fp16 and bf16: a warp has eight quads over one slice, as the left operands of mma, with the chunk's rows as its
/// eight columns. One 16-row operand holds the quads' first two components and another their last two, so a lane ends
/// with a whole quad. A slice is made of spans 32 deep; those that the registers cannot take stay in shared memory.
template <class Stored, int kRegisterSpans, int kSharedSpans = 0>
class MmaCore {
 public:
  using Element = Stored;
  static constexpr int kDepth = 32 * (kRegisterSpans + kSharedSpans);
  static constexpr int kOperands = 4 * (kRegisterSpans + kSharedSpans);
  static constexpr int kSharedOperands = 4 * kSharedSpans;
  static constexpr int kSlicesTogether = 1;
  static constexpr int kQuadsTogether = 8;
  static constexpr int kThreadsTogether = gpu::kWarp;

  /// Two rows that are read together then cover all the banks.
  static int pitch(int length) { return round_up(length, 64) + 32; }
  static int inbox_rows(int /*chunk*/) { return kLargestChunk; }

  /// The order along the depth is free as long as the message has the same, so one 16-byte read of it serves two mma.
  __device__ static uint4 operand(const Plan& plan, int index, auto weight) {
    gpu::Vector<Element> vector;
    for (int i = 0; i < 8; ++i) {
      vector.at[i] = weight(quad(plan), index / 2 % 2 * 2 + i / 2 % 2,
                            start(plan) + index / 4 * 32 + index % 2 * 4 + i / 4 * 2 + i % 2);
    }
    return gpu::bits_of(vector);
  }

  __device__ MmaCore(const Plan& plan, const uint4* packed, uint4* shared)
      : is_active_(gpu::ptx::kept(slice(plan) < plan.slices ? 1 : 0)),
        row_(gpu::ptx::kept(threadIdx.x % 4 * 2)),
        reads_(gpu::ptx::kept((threadIdx.x % gpu::kWarp / 4 * plan.pitch + start(plan)) * 2)),
        writes_(gpu::ptx::kept((row_ * plan.sums_pitch() + slice(plan) * plan.quads + quad(plan)) * 16)),
        write_pitch_(gpu::ptx::kept(plan.sums_pitch() * 16)),
        shared_(gpu::ptx::kept(gpu::ptx::shared_address(shared + threadIdx.x))) {
#pragma unroll
    for (int i = 0; i < kSharedOperands; ++i)
      gpu::ptx::copy_async(shared_ + i * kOperandBytes, packed + (kInRegisters + i) * kRecurrenceThreads);
#pragma unroll
    for (int i = 0; i < kInRegisters; ++i) registers_[i] = packed[i * kRecurrenceThreads];
    gpu::ptx::wait_for_all_copies();
  }

  /// Takes addresses in shared memory. Returns whether a sum is NaN.
  __device__ __forceinline__ bool multiply(unsigned messages, int rows, unsigned sums) const {
    if (is_active_ == 0) return false;
    float4 chains[4] = {};  // Independent, to hide the latency of mma.
#pragma unroll
    for (int span = 0; span < kRegisterSpans + kSharedSpans; ++span) {
      const uint4 message = gpu::ptx::load_shared<uint4>(messages + reads_ + span * 64);
#pragma unroll
      for (int i = 4 * span; i < 4 * span + 4; ++i) {
        const uint4 weights = i < kInRegisters
                                  ? registers_[i % kInRegisters]
                                  : gpu::ptx::load_shared<uint4>(shared_ + (i - kInRegisters) * kOperandBytes);
        gpu::ptx::mma<Element>(chains[i % 4], weights,
                               i % 2 == 0 ? uint2{message.x, message.y} : uint2{message.z, message.w});
      }
    }
    const float4 first = chains[0] + chains[1];
    const float4 second = chains[2] + chains[3];
    if (row_ < rows) gpu::ptx::store_shared(sums + writes_, {first.x, first.z, second.x, second.z});
    if (row_ + 1 < rows) gpu::ptx::store_shared(sums + writes_ + write_pitch_, {first.y, first.w, second.y, second.w});
    return isnan(first.x + first.y);
  }

 private:
  static constexpr int kInRegisters = 4 * kRegisterSpans;

  __device__ static int quad(const Plan& plan) {
    return threadIdx.x / gpu::kWarp * 8 % plan.quads + threadIdx.x % gpu::kWarp / 4;
  }
  __device__ static int slice(const Plan& plan) { return threadIdx.x / gpu::kWarp * 8 / plan.quads; }
  __device__ static int start(const Plan& plan) { return slice(plan) * kDepth + threadIdx.x % 4 * 8; }

  int is_active_, row_;
  unsigned reads_, writes_, write_pitch_, shared_;
  uint4 registers_[kInRegisters];
};

}  // namespace bench::lstm
