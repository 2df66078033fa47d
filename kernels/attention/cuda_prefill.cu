// Attention for many queries, on Hopper. A block holds a tile of queries, and the keys and values stream past it, so no
// score ever reaches memory. The softmax runs while the tensor cores work, in two ways. A warpgroup queues the next
// scores and the last weights' product with the values together, and weighs the scores while the second runs. And the
// two warpgroups take turns to queue, so that one's softmax falls into another's products.
// Mapping: persistent blocks take tiles of one head's queries, the longest first. Each consumer warpgroup owns 64 of
// the queries, and one producer warp loads. The pipeline runs on from one tile into the next.
// Limits: sm_90a. A tile at the end of a head reaches into the next one; those queries are not stored, and those keys
// get no weight.
#include "kernels/attention/cuda_running_softmax.cuh"
#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/matmul/hopper/pipeline.cuh"
#include "kernels/matmul/hopper/tma_epilogue.cuh"
#include "kernels/matmul/tile_order.cuh"

namespace bench::attention {
namespace {

using namespace gpu;

constexpr int kKeys = 128;  // Of one block of keys.

constexpr int kQueries = 2 * kTmaTile;         // Of one tile.
constexpr int kWarps = kQueries / kStripRows;  // The consumers.

struct Schedule {
  Scoring scoring;
  int heads;  ///< Of all batch entries.
  int group;  ///< The heads that share a key head.
  int band;   ///< The heads that are worked on together.
  int queries, tiles_a_head;
};

struct Maps {
  CUtensorMap q, k, v;
};

/// A block's place in its work: a tile of queries, and one of its blocks of keys.
class Cursor {
 public:
  explicit __device__ Cursor(const Schedule& schedule) : schedule_(schedule) { next_tile(); }

  [[nodiscard]] __device__ bool is_at_last_keys() const { return first_key + kKeys >= keys_; }

  /// False at the end of the work.
  __device__ __forceinline__ bool advance() {
    if (is_at_last_keys()) return next_tile();
    first_key += kKeys;
    return true;
  }

  int head = 0, first_query = 0, first_key = 0;

 private:
  /// Every second round deals the tiles out backwards, which evens out their falling lengths.
  __device__ __forceinline__ bool next_tile() {
    const int index = round_ * gridDim.x + (round_ % 2 == 0 ? blockIdx.x : gridDim.x - 1 - blockIdx.x);
    ++round_;
    if (index >= schedule_.heads * schedule_.tiles_a_head) return false;
    const int2 tile = tile_in_bands(index, schedule_.heads, schedule_.tiles_a_head, schedule_.band);
    head = tile.y;
    first_query = (schedule_.tiles_a_head - 1 - tile.x) * kQueries;
    first_key = 0;
    keys_ = schedule_.scoring.keys_seen(first_query + kQueries - 1);
    return true;
  }

  const Schedule& schedule_;
  int round_ = 0;
  int keys_ = 0;
};

/// A stage holds its queries, keys or values 64 dims at a time.
template <int kDim>
struct Rings {
  static_assert(kQueries == kKeys);
  static constexpr int kStageBytes = kDim / kTmaTile * kKeys * kTmaRowBytes;
  static constexpr int kStages = 2 * kMostDim / kDim;
  static constexpr int kSharedBytes = 2 * kSwizzleBytes + (2 + 2 * kStages) * kStageBytes;

  StageRing<2> queries{aligned_shared_memory(), aligned_shared_memory() + kSwizzleBytes, kStageBytes};
  StageRing<kStages> keys{queries, kStageBytes};
  StageRing<kStages> values{keys, kStageBytes};
};

template <int kDim>
__device__ __forceinline__ void produce(const Schedule& schedule, const Maps& maps, Rings<kDim>& rings) {
  const auto load = [](ptx::TmaDestination to, const CUtensorMap& map, int row, int rows) {
#pragma unroll
    for (int dim = 0; dim < kDim; dim += kTmaTile, to.address += rows * kTmaRowBytes) ptx::tma_load(to, map, row, dim);
  };
  Cursor at(schedule);
  do {
    if (at.first_key == 0) load(rings.queries.reserve(), maps.q, at.head * schedule.queries + at.first_query, kQueries);
    const int key = at.head / schedule.group * schedule.scoring.keys + at.first_key;
    load(rings.keys.reserve(), maps.k, key, kKeys);
    load(rings.values.reserve(), maps.v, key, kKeys);
  } while (at.advance());
}

/// Makes the two warpgroups queue their products alternately. Each waits at its own named barrier for the other.
class Turns {
 public:
  __device__ Turns() {
    if (own_ == 1) pass();
  }

  __device__ void wait() const { asm volatile("bar.sync %0, %1;" ::"r"(1 + own_), "n"(2 * kWarpgroup) : "memory"); }
  __device__ void pass() const { asm volatile("bar.arrive %0, %1;" ::"r"(2 - own_), "n"(2 * kWarpgroup) : "memory"); }

  /// Takes the turn that is passed last.
  __device__ void finish() const {
    if (own_ == 0) wait();
  }

 private:
  int own_ = warp_in_block() / 4;
};

/// One warpgroup's registers, and the two products.
template <class Element, int kDim>
struct Products {
  float4 scores[kKeys / 8] = {};
  uint4 weights[kKeys / 16];
  float4 output[kDim / 8] = {};

  __device__ __forceinline__ void queue_scores(FullStage queries, FullStage keys) {
    const std::uint64_t q = ptx::describe_operand(queries.address + warp_in_block() / 4 * kTmaTileBytes, kTmaTileBytes);
    const std::uint64_t k = ptx::describe_operand(keys.address, kTmaTileBytes);
    const auto at = [](int step, int rows) {
      return step / kWgmmaSteps * rows / kTmaTile * kNext64Lines + step % kWgmmaSteps * kNextStep<true>;
    };
    ptx::fence_accumulators(scores);
    ptx::wgmma_fence();
    ptx::wgmma<Element, kKeys, true, true, false>(scores, q, k);
#pragma unroll
    for (int step = 1; step < kDim / 16; ++step)
      ptx::wgmma<Element, kKeys, true, true>(scores, q + at(step, kQueries), k + at(step, kKeys));
    ptx::wgmma_commit();
  }

  __device__ __forceinline__ void queue_output(FullStage values) {
    const std::uint64_t v = ptx::describe_operand(values.address, kKeys * kTmaRowBytes);
    ptx::fence_accumulators(output);
    ptx::wgmma_fence();
#pragma unroll
    for (int step = 0; step < kKeys / 16; ++step)
      ptx::wgmma_from_registers<Element, kDim, false>(output, weights[step], v + step * kNextStep<false>);
    ptx::wgmma_commit();
  }

  /// Two neighbouring fragments of a result have the layout of one left operand.
  __device__ __forceinline__ void keep_weights() {
    ptx::fence_accumulators(scores);
#pragma unroll
    for (int i = 0; i < kKeys / 16; ++i) {
      const float4 near = scores[2 * i];
      const float4 far = scores[2 * i + 1];
      weights[i] = {pair_of<Element>(near.x, near.y), pair_of<Element>(near.z, near.w), pair_of<Element>(far.x, far.y),
                    pair_of<Element>(far.z, far.w)};
    }
  }
};

template <class Element, int kDim>
__device__ __forceinline__ void consume(const Schedule& schedule, const TmaOutput<Element>& o, Rings<kDim>& rings) {
  const int own_query = warp_in_block() * kStripRows;
  const Turns turns;
  TmaEpilogue epilogue(o, rings.values.end());
  Cursor at(schedule);
  Products<Element, kDim> products;
  RunningSoftmax softmax;
  FullStage queries = rings.queries.take();
  const auto weigh = [&](FullStage keys) {
    ptx::fence_accumulators(products.scores);
    keys.release();
    if (at.is_at_last_keys()) queries.release();
    RunningSoftmax::mask(schedule.scoring, at.first_query + own_query, at.first_key, products.scores);
    return softmax.weigh(schedule.scoring.scale, products.scores);
  };
  const auto store = [&](int head, int first_query) {
    epilogue.template write<kDim / 8>(products.output, 0, 0, [&](int dim, unsigned from) {
      ptx::tma_store(o.map, head, first_query + own_query, dim, from);
    });
  };

  // The first scores have no product to overlap.
  FullStage keys = rings.keys.take();
  turns.wait();
  products.queue_scores(queries, keys);
  turns.pass();
  ptx::wgmma_wait<0>();
  weigh(keys);
  products.keep_weights();

  // Each step finishes the block of keys before it, which may be the last of its tile.
  for (int2 before{at.head, at.first_query}; at.advance(); before = {at.head, at.first_query}) {
    const bool starts_tile = at.first_key == 0;
    if (starts_tile) queries = rings.queries.take();
    keys = rings.keys.take();
    turns.wait();
    products.queue_scores(queries, keys);
    const FullStage values = rings.values.take();
    products.queue_output(values);
    turns.pass();
    float2 normalizers{};
    if (starts_tile) {
      normalizers = softmax.normalizers();
      softmax = {};
    }
    ptx::wgmma_wait<1>();
    const float2 factors = weigh(keys);
    ptx::wgmma_wait<0>();
    ptx::fence_accumulators(products.output);
    values.release();
    products.keep_weights();
    scale_rows(products.output, starts_tile ? normalizers : factors);
    if (!starts_tile) continue;
    store(before.x, before.y);
#pragma unroll
    for (float4& each : products.output) each = {};
  }

  turns.finish();
  products.queue_output(rings.values.take());
  ptx::wgmma_wait<0>();
  ptx::fence_accumulators(products.output);
  scale_rows(products.output, softmax.normalizers());
  store(at.head, at.first_query);
  epilogue.wait();
}

template <class Element, int kDim>
__global__ __launch_bounds__(3 * kWarpgroup, 1) void prefill(const __grid_constant__ Schedule schedule,
                                                             const __grid_constant__ Maps maps,
                                                             const __grid_constant__ TmaOutput<Element> o) {
  const int warp = warp_in_block();
  Rings<kDim> rings;
  if (warp == kWarps && ptx::is_elected()) {
    ptx::prefetch_map(maps.q);
    ptx::prefetch_map(maps.k);
    ptx::prefetch_map(maps.v);
    ptx::prefetch_map(o.map);
  }
  if (threadIdx.x == 0) {
    rings.queries.initialize(kWarps);
    rings.keys.initialize(kWarps);
    rings.values.initialize(kWarps);
  }
  __syncthreads();
  wait_for_earlier_kernels();
  admit_next_kernel();
  if (warp < kWarps) {
    ptx::take_registers<232>();
    consume(schedule, o, rings);
  } else {
    ptx::give_up_registers<40>();
    if (warp == kWarps && ptx::is_elected()) produce(schedule, maps, rings);
  }
}

template <int kDim, class Element>
Candidate with_dim(const Setup& setup, const Shape& shape, const Operands<Element>& operands) {
  const auto build = [=]() -> std::function<void()> {
    const Index heads = shape.batch * shape.heads;
    const Index group = shape.heads / shape.kv_heads;
    // Under a causal mask, the longest tiles of as many heads go first as the L2 has room for.
    const Index plane_bytes = 2 * shape.keys * shape.dim * static_cast<Index>(sizeof(Element));
    const Index planes = shape.is_causal ? device_attribute(cudaDevAttrL2CacheSize) / 4 * 3 / plane_bytes : 1;
    const Schedule schedule{Scoring(shape),        narrow(heads),
                            narrow(group),         narrow(std::clamp(planes * group, group, heads)),
                            narrow(shape.queries), ceil_div(narrow(shape.queries), kQueries)};
    const auto map = [&](const Element* data, Index rows, int tile_rows) {
      return map_matrix(data, sizeof(Element), rows, shape.dim, tile_rows);
    };
    const Maps maps{map(operands.q, heads * shape.queries, kQueries),
                    map(operands.k, shape.planes() * shape.keys, kKeys),
                    map(operands.v, shape.planes() * shape.keys, kKeys)};
    const TmaOutput<Element> o(operands.o, shape.queries, shape.dim, heads);
    const auto kernel = prefill<Element, kDim>;
    const Grid grid{std::min<Index>(heads * schedule.tiles_a_head, multiprocessors()), 3 * kWarpgroup, stream_of(setup),
                    Rings<kDim>::kSharedBytes + kWarps * TmaEpilogue<TmaOutput<Element>>::kWarpBytes};
    allow_shared_bytes(kernel, grid.shared_bytes);
    return [=] { launch_early(kernel, grid, schedule, maps, o); };
  };
  return {"prefill", build};
}

}  // namespace

template <class Element>
std::vector<Candidate> prefill_kernels(const Setup& setup, const Shape& shape, const Operands<Element>& operands) {
  if (!is_hopper()) return {};
  return {shape.dim > kTmaTile ? with_dim<kMostDim>(setup, shape, operands)
                               : with_dim<kTmaTile>(setup, shape, operands)};
}

template std::vector<Candidate> prefill_kernels(const Setup&, const Shape&, const Operands<__half>&);
template std::vector<Candidate> prefill_kernels(const Setup&, const Shape&, const Operands<__nv_bfloat16>&);

}  // namespace bench::attention
