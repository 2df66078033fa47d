// What the two grid recurrences share. Both take many steps in one launch, with the weights held on the chip. pass.cuh
// has the terms, and these:
//   group       The blocks that serve the same batch rows of one direction. Groups are independent of each other.
//   chunk       The batch rows that a block multiplies at once.
//   iteration   One chunk at one step.
//   slot        An iteration's messages in global memory: one part for each multiplying warp. Its padding is zero.
// Mapping: a block (x) of a group (y) of a direction (z) owns some units. Eight warps multiply. Then a thread finishes
// one unit of one row: it adds up the warps' sums, advances, and sends.
// Limits: a cooperative launch; 32-bit indices.
#pragma once

#include "kernels/lstm/recurrence/grid_multipliers.cuh"

namespace bench::lstm {

struct Chunking {
  int rows;    ///< Of a chunk.
  int chunks;  ///< Of a group.
};

template <class Multiplier, class Pass>
inline constexpr int kBlockUnits = Multiplier::kColumns / kColumnsPerUnit<Pass>;

/// The bytes of one warp's sums, and of the block's. There are two buffers of them.
template <class Multiplier>
inline constexpr int kWarpSumBytes = kTileRows * Multiplier::kPitch * sizeof(float);
template <class Multiplier>
inline constexpr int kSumBytes = kGridWarps * kWarpSumBytes<Multiplier>;

/// `shared` is where the block keeps the weights that its registers cannot hold.
template <class Multiplier>
__device__ __forceinline__ auto load_weights(const uint4* packed, unsigned shared, int warp) {
  using Weights = typename Multiplier::Weights;
  constexpr int kVectors = Multiplier::kColumns * Multiplier::kSlice / gpu::Vector<typename Multiplier::Element>::kSize;
  const int lane = threadIdx.x % gpu::kWarp;
  return Weights(packed + ((blockIdx.z * gridDim.x + blockIdx.x) * kGridWarps + warp) * kVectors + lane,
                 shared + warp * Weights::kWarpBytes + lane * 16);
}

/// One of kThreads finishing threads, as it goes through the iterations. A step is a chain of latencies, so what a
/// unit needs is loaded an iteration ahead, and whatever can wait comes after the send.
template <class Multiplier, class Pass, int kThreads>
class UnitFinisher {
  static constexpr int kUnits = kBlockUnits<Multiplier, Pass>;
  static_assert(kUnits * kTileRows <= kThreads);

 public:
  static constexpr int kCarryBytes = kThreads * sizeof(float);  ///< Of each chunk, in shared memory.

  __device__ UnitFinisher(const Pass& pass, Chunking chunking, int first_step, unsigned sums, unsigned carries)
      : pass_(pass), chunking_(chunking), constants_(pass.constants(blockIdx.z, min(unit(), pass.layer.hidden - 1))) {
    using gpu::ptx::in_register;
    const auto kept = [](const Place& place) { return Place{in_register(place.gates), in_register(place.output)}; };
    const bool has_unit = in_chunk() < chunking.rows && unit() < pass.layer.hidden;
    own_chunks_ = in_register(
        has_unit ? min(ceil_div(max(pass.layer.batch - site(0, 0).row, 0), chunking.rows), chunking.chunks) : 0);
    sums_ = in_register(
        has_unit ? sums + in_chunk() * Multiplier::kPitch * sizeof(float) + thread() % kUnits * sizeof(Sums) : sums);
    carries_ = in_register(carries + thread() * sizeof(float));
    at_ = kept(pass.place(site(first_step, 0)));
    to_next_chunk_ = kept(pass.place(site(0, 1)) - pass.place(site(0, 0)));
    to_next_step_ = kept(pass.place(site(1, 0)) - pass.place(site(0, chunking.chunks - 1)));
    if (own_chunks_ > 0) loaded_ = pass.load(at_);
  }

  [[nodiscard]] __device__ Site site(int step, int chunk) const {
    return {static_cast<int>(blockIdx.z), step,
            (static_cast<int>(blockIdx.y) * chunking_.chunks + chunk) * chunking_.rows + in_chunk(), unit()};
  }
  /// The chunks in which this thread has a row are the first so many.
  [[nodiscard]] __device__ int own_chunks() const { return own_chunks_; }
  [[nodiscard]] __device__ int chunk() const { return chunk_; }

  [[nodiscard]] __device__ int place_in_slot() const {
    const int k = unit() * kSentPerUnit<Pass>;
    return k / Multiplier::kSlice * Multiplier::part_bytes(chunking_.rows) +
           Multiplier::place(in_chunk(), k % Multiplier::kSlice);
  }

  /// Takes a chunk's carry from before the launch, and returns its first message. `carries` has those of later steps.
  [[nodiscard]] __device__ typename Pass::Message enter(int step, int chunk, const float* carries) const {
    const Site own = site(step, chunk);
    gpu::ptx::store_shared(carries_ + chunk * kCarryBytes,
                           step == 0 ? pass_.first_carry(own) : carries[pass_.layer.state_index(own)]);
    const auto messages = pass_.messages(step);
    if (messages.length == 0) return {};
    return safe_to_send<typename Pass::Message>(messages.at(own.direction, own.row) + unit() * kSentPerUnit<Pass>);
  }

  /// Does all of an iteration that does not need its sums.
  __device__ __forceinline__ void prepare(bool has_next) {
    next_chunk_ = chunk_ + 1 == chunking_.chunks ? 0 : chunk_ + 1;
    next_ = at_ + (next_chunk_ == 0 ? to_next_step_ : to_next_chunk_);
    prepared_ = Pass::prepare(loaded_, constants_);
    carry_ = gpu::ptx::load_shared<float>(carries_ + chunk_ * kCarryBytes);
    if (has_next && next_chunk_ < own_chunks_) loaded_ = pass_.load(next_);
  }

  /// Threads without a unit get a meaningless result.
  [[nodiscard]] __device__ __forceinline__ typename Pass::Result advance(int buffer) const {
    Sums parts[kGridWarps];
#pragma unroll
    for (int i = 0; i < kGridWarps; ++i)
      parts[i] = gpu::ptx::load_shared<Sums>(sums_ + buffer * kSumBytes<Multiplier> + i * kWarpSumBytes<Multiplier>);
    return Pass::advance(
        prepared_, ((parts[0] + parts[1]) + (parts[2] + parts[3])) + ((parts[4] + parts[5]) + (parts[6] + parts[7])),
        carry_);
  }

  [[nodiscard]] __device__ __forceinline__ bool has_row() const { return chunk_ < own_chunks_; }

  /// Ends the iteration.
  __device__ __forceinline__ void store(const typename Pass::Result& result) {
    gpu::ptx::store_shared(carries_ + chunk_ * kCarryBytes, result.carry);
    if (has_row()) pass_.store(at_, result);
    chunk_ = next_chunk_;
    at_ = next_;
  }

 private:
  using Sums = typename Pass::Sums;

  __device__ static int thread() { return threadIdx.x % kThreads; }
  __device__ static int in_chunk() { return thread() / kUnits; }
  __device__ static int unit() { return blockIdx.x * kUnits + thread() % kUnits; }

  const Pass& pass_;
  Chunking chunking_;
  typename Pass::Constants constants_;
  int own_chunks_;
  unsigned sums_, carries_;
  Place at_, next_, to_next_chunk_, to_next_step_;
  int chunk_ = 0;
  int next_chunk_ = 0;
  typename Pass::Loaded loaded_{};
  decltype(Pass::prepare(loaded_, constants_)) prepared_;
  float carry_ = 0;
};

}  // namespace bench::lstm
