// Attention for a few queries, as when a language model decodes. Reading the keys and values bounds its speed, so each
// is read once for all the heads that share it, straight into the registers of mma.sync. The order of the dims within a
// product is free, which lets every lane load whole vectors. The output is computed transposed, so that the values fill
// the instruction's 16 rows.
// Mapping: a block takes kRows rows of one plane (blockIdx.x) over one split of the keys (blockIdx.y), and its warps
// take 16 keys each in rotation. The warps merge their results in shared memory, and the last block to finish merges
// those of the splits, in a fixed order.
// Limits: sm_80; at most kMostRows rows in a plane.
#include <set>

#include "kernels/attention/cuda_attention.cuh"
#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/backends/cuda/last_block.cuh"
#include "kernels/backends/cuda/vector.cuh"
#include "kernels/matmul/ptx/mma.cuh"

namespace bench::attention {
namespace {

using namespace gpu;

constexpr int kRows = 8;
constexpr int kKeys = 16;
constexpr int kMostRows = 64;
constexpr int kMostWarps = 12;

/// The result over some of the keys, not yet normalized.
template <int kDim>
struct alignas(16) Partial {
  float output[kRows][kDim + 4];  // The excess spreads the rows over the banks.
  float largest[kRows];           ///< As an exponent of two.
  float sum[kRows];
};

template <class Element, int kDim>
struct Decode {
  Operands<Element> operands;
  Scoring scoring;
  int rows, queries, dim;
  int split_keys;
  Partial<kDim>* partials;  ///< [blocks,splits]
  unsigned* finished;       ///< Counts a block's finished splits, and wraps to zero with the last.
};

/// Four dims of one row, merged from several partial results.
struct Merged {
  float4 output{};
  float largest = kNoScore;
  float sum = 0;

  /// `read(pointer)` loads a float or a float4.
  template <int kDim>
  __device__ __forceinline__ Merged(const Partial<kDim>* partials, int count, int row, int dim, auto read) {
#pragma unroll 8
    for (int i = 0; i < count; ++i) {
      const float other = read(&partials[i].largest[row]);
      const float mine = exp2f(fminf(largest - other, 0));
      const float theirs = exp2f(fminf(other - largest, 0));
      output = output * mine + read(reinterpret_cast<const float4*>(&partials[i].output[row][dim])) * theirs;
      sum = sum * mine + read(&partials[i].sum[row]) * theirs;
      largest = fmaxf(largest, other);
    }
  }
};

/// One warp's pass over its keys. Lane 4g + t has the scores of row g, and the output of the rows 2t and 2t + 1.
template <class Element, int kDim>
class WarpPass {
 public:
  __device__ WarpPass(const Decode<Element, kDim>& in, int plane, int first_row)
      : in_(in), first_key_(plane * in.scoring.keys), keys_seen_(in.scoring.keys_seen((first_row + g_) % in.queries)) {
#pragma unroll
    for (int i = 0; i < kDim / 32; ++i)
      q_[i] = load(in.operands.q, plane * in.rows + min(first_row + g_, in.rows - 1), 4 * i + t_);
  }

  /// Each of k and v is loaded again as soon as it has been used, so that loads are always in flight.
  __device__ __forceinline__ void run(int first, int end, int step) {
    if (first >= end) return;
    load_keys(first);
    load_values(first);
    for (int key = first; key < end; key += step) {
      const float4 scores = scores_from(key);
      if (key + step < end) load_keys(key + step);
      add_values(weigh(scores));
      if (key + step < end) load_values(key + step);
    }
  }

  __device__ __forceinline__ void store(Partial<kDim>& to) const {
    const float sum = sum_in_row(sum_);
    if (t_ == 0) {
      to.sum[g_] = sum;
      to.largest[g_] = largest_;
    }
#pragma unroll
    for (int i = 0; i < kDim / 16; ++i) {
      const int dim = i / 4 * 64 + g_ * 8 + i % 4 * 2;
      store_pair(&to.output[2 * t_][dim], output_[i].x, output_[i].z);
      store_pair(&to.output[2 * t_ + 1][dim], output_[i].y, output_[i].w);
    }
  }

 private:
  __device__ __forceinline__ uint4 load(const Element* matrix, int row, int vector) const {
    return 8 * vector < in_.dim ? __ldcg(reinterpret_cast<const uint4*>(matrix + row * in_.dim) + vector) : uint4{};
  }

  /// Past the end it is the last key again, which gets no weight there.
  __device__ __forceinline__ int row_of(int key) const { return first_key_ + min(key, in_.scoring.keys - 1); }

  __device__ __forceinline__ void load_keys(int first) {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
#pragma unroll
      for (int i = 0; i < kDim / 32; ++i) k_[half][i] = load(in_.operands.k, row_of(first + 8 * half + g_), 4 * i + t_);
    }
  }

  __device__ __forceinline__ void load_values(int first) {
#pragma unroll
    for (int key = 0; key < 4; ++key) {
#pragma unroll
      for (int i = 0; i < kDim / 64; ++i)
        v_[key][i] = load(in_.operands.v, row_of(first + key / 2 * 8 + 2 * t_ + key % 2), 8 * i + g_);
    }
  }

  /// Of the keys 2t, 2t + 1, 2t + 8 and 2t + 9 from `first` on, as exponents of two.
  __device__ __forceinline__ float4 scores_from(int first) const {
    float4 halves[2] = {};
#pragma unroll
    for (int i = 0; i < kDim / 32; ++i) {
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        ptx::mma<Element>(halves[half], {q_[i].x, 0, q_[i].y, 0}, {k_[half][i].x, k_[half][i].y});
        ptx::mma<Element>(halves[half], {q_[i].z, 0, q_[i].w, 0}, {k_[half][i].z, k_[half][i].w});
      }
    }
    const auto masked = [&](float score, int key) {
      return first + 2 * t_ + key < keys_seen_ ? score * in_.scoring.scale : -INFINITY;
    };
    return {masked(halves[0].x, 0), masked(halves[0].y, 1), masked(halves[1].x, 8), masked(halves[1].y, 9)};
  }

  /// One step of a running softmax. Returns the weights as a right operand.
  __device__ __forceinline__ uint2 weigh(float4 scores) {
    const float largest = largest_in_row(fmaxf(largest_, fmaxf(fmaxf(scores.x, scores.y), fmaxf(scores.z, scores.w))));
    const float factor = power_of_two(largest_ - largest);
    const float4 weights{power_of_two(scores.x - largest), power_of_two(scores.y - largest),
                         power_of_two(scores.z - largest), power_of_two(scores.w - largest)};
    largest_ = largest;
    sum_ = sum_ * factor + (weights.x + weights.y) + (weights.z + weights.w);
    const float even = __shfl_sync(kAllLanes, factor, 8 * t_);
    const float odd = __shfl_sync(kAllLanes, factor, 8 * t_ + 4);
#pragma unroll
    for (float4& each : output_) each = {each.x * even, each.y * odd, each.z * even, each.w * odd};
    return {pair_of<Element>(weights.x, weights.y), pair_of<Element>(weights.z, weights.w)};
  }

  /// A word holds two dims of one key, and the instruction wants one dim of two keys.
  __device__ __forceinline__ void add_values(uint2 weights) {
    constexpr unsigned kLowHalves = 0x5410;
    constexpr unsigned kHighHalves = 0x7632;
#pragma unroll
    for (int i = 0; i < kDim / 16; ++i) {
      const auto word = [&](int key) {
        const uint4 words = v_[key][i / 4];
        return std::array{words.x, words.y, words.z, words.w}[i % 4];
      };
      ptx::mma<Element>(output_[i],
                        {__byte_perm(word(0), word(1), kLowHalves), __byte_perm(word(0), word(1), kHighHalves),
                         __byte_perm(word(2), word(3), kLowHalves), __byte_perm(word(2), word(3), kHighHalves)},
                        weights);
    }
  }

  const Decode<Element, kDim>& in_;
  int g_ = threadIdx.x % kWarp / 4;
  int t_ = threadIdx.x % 4;
  int first_key_, keys_seen_;
  uint4 q_[kDim / 32], k_[2][kDim / 32], v_[4][kDim / 64];
  float4 output_[kDim / 16] = {};
  float largest_ = kNoScore;
  float sum_ = 0;
};

template <class Element, int kDim>
__global__ __launch_bounds__(kMostWarps* kWarp, 1) void decode(const BENCH_GRID_CONSTANT Decode<Element, kDim> in) {
  extern __shared__ uint4 shared[];
  auto* const of_warps = reinterpret_cast<Partial<kDim>*>(shared);
  const int warp = threadIdx.x / kWarp;
  const int warps = blockDim.x / kWarp;
  const int plane = blockIdx.x / ceil_div(in.rows, kRows);
  const int first_row = blockIdx.x % ceil_div(in.rows, kRows) * kRows;
  const int first_key = blockIdx.y * in.split_keys;
  const auto for_each_vector = [&](auto work) {
    for (int i = threadIdx.x; i < min(kRows, in.rows - first_row) * kDim / 4; i += blockDim.x)
      work(i / (kDim / 4), i % (kDim / 4) * 4);
  };
  const auto store = [&](int row, int dim, const Merged& all) {
    if (dim < in.dim)
      store_four(in.operands.o + (plane * in.rows + first_row + row) * in.dim + dim, all.output * (1 / all.sum));
  };

  wait_for_earlier_kernels();
  WarpPass<Element, kDim> pass(in, plane, first_row);
  pass.run(first_key + warp * kKeys, min(first_key + in.split_keys, in.scoring.keys), warps * kKeys);
  pass.store(of_warps[warp]);
  __syncthreads();

  // Merge the warps.
  Partial<kDim>* const of_splits = in.partials + blockIdx.x * gridDim.y;
  for_each_vector([&](int row, int dim) {
    const Merged block(of_warps, warps, row, dim, [](const auto* from) { return *from; });
    if (gridDim.y == 1) return store(row, dim, block);
    Partial<kDim>& own = of_splits[blockIdx.y];
    store_four(&own.output[row][dim], block.output);
    if (dim > 0) return;
    own.largest[row] = block.largest;
    own.sum[row] = block.sum;
  });

  // Merge the splits.
  if (gridDim.y == 1 || !is_last_to_arrive(in.finished + blockIdx.x, gridDim.y)) return;
  for_each_vector([&](int row, int dim) {
    store(row, dim, Merged(of_splits, gridDim.y, row, dim, [](const auto* from) { return __ldcg(from); }));
  });
}

template <int kDim, class Element>
std::vector<Candidate> with_dim(const Setup& setup, const Shape& shape, const Operands<Element>& operands) {
  constexpr Index kMostSplits = 64;
  const Index blocks = shape.planes() * ceil_div<Index>(shape.rows(), kRows);
  std::vector<Candidate> candidates;
  for (const Index warps : {4, 8, kMostWarps}) {
    // No split, and those that fill the card once or a few times.
    std::set<Index> lengths;
    for (const Index waves : {0, 1, 2, 4, 8}) {
      const Index wanted = std::clamp<Index>(waves * multiprocessors() * (kMostWarps / warps) / blocks, 1, kMostSplits);
      lengths.insert(round_up<Index>(ceil_div(shape.keys, wanted), kKeys));
    }
    for (const Index length : lengths) {
      const Index splits = ceil_div(shape.keys, length);
      const auto build = [=]() -> std::function<void()> {
        const Workspace<Partial<kDim>> partials(setup, splits > 1 ? blocks * splits : 0);
        const Workspace<unsigned> finished(setup, blocks);
        const Grid grid{dim3(blocks, splits), warps * kWarp, stream_of(setup), warps * sizeof(Partial<kDim>)};
        allow_shared_bytes(decode<Element, kDim>, grid.shared_bytes);
        return [=] {
          launch_early(decode<Element, kDim>, grid,
                       {operands, Scoring(shape), narrow(shape.rows()), narrow(shape.queries), narrow(shape.dim),
                        narrow(length), partials.data(), finished.data()});
        };
      };
      candidates.push_back(
          {"decode, " + std::to_string(warps) + " warps" + (splits > 1 ? " split " + std::to_string(splits) : ""),
           build});
    }
  }
  return candidates;
}

}  // namespace

template <class Element>
std::vector<Candidate> decode_kernels(const Setup& setup, const Shape& shape, const Operands<Element>& operands) {
  if (kernel_capability() < 80 || shape.rows() > kMostRows) return {};
  return shape.dim <= 64 ? with_dim<64>(setup, shape, operands) : with_dim<kMostDim>(setup, shape, operands);
}

template std::vector<Candidate> decode_kernels(const Setup&, const Shape&, const Operands<__half>&);
template std::vector<Candidate> decode_kernels(const Setup&, const Shape&, const Operands<__nv_bfloat16>&);

}  // namespace bench::attention
