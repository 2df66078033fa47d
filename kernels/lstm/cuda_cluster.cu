// The cluster recurrence: all steps in one launch, with the weights in the registers of one cluster. Its blocks reach
// each other in a third of the time that a trip through the L2 takes. recurrence/pass.cuh has the terms.
// Mapping: a cluster (y) serves up to eight batch rows of one direction (z). A warp has a few units, and each of its
// lanes finishes one of them in one row.
// Limits: sm_90; hidden sizes up to 512, or 384 in fp32.
#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/lstm/forward_pass.cuh"
#include "kernels/lstm/recurrence/cluster_exchange.cuh"
#include "kernels/matmul/ptx/async_copy.cuh"

namespace bench::lstm {
namespace {

using namespace gpu;

/// As many as the registers allow, where each thread holds so many vectors of weights.
constexpr int most_threads(int vectors) {
  if (vectors <= 20) return 512;
  return vectors <= 28 ? 384 : 256;
}

template <class Warp, class Element = typename Warp::Element>
__global__ __launch_bounds__(most_threads(Warp::kVectors),
                             1) void cluster_recurrence(const BENCH_GRID_CONSTANT ForwardPass<Element> pass, int rows,
                                                        const uint4* packed) {
  using Exchange = ClusterExchange<Element, Warp::kSpans>;
  using Loaded = Four<Element>;
  constexpr int kAhead = 4;  // A load from memory takes longer than a step.
  __shared__ typename Exchange::Inbox inboxes[2];
  __shared__ Loaded input_sums[kAhead][most_threads(Warp::kVectors)];
  const OwnLayer<Element>& layer = pass.layer;
  const int warp = grid_thread() / kWarp;
  uint4 weights[Warp::kVectors];
  packed += (blockIdx.z * gridDim.x * blockDim.x / kWarp + warp) * Warp::kVectors * kWarp + threadIdx.x % kWarp;
#pragma unroll
  for (int i = 0; i < Warp::kVectors; ++i) weights[i] = packed[i * kWarp];
  const int direction = blockIdx.z;
  const int top = blockIdx.y * rows;
  const Site site{direction, 0, top + Warp::row(), warp * Warp::kUnits + Warp::unit()};
  const bool has_unit = ptx::in_register(Warp::row() < rows && site.row < layer.batch && site.unit < layer.hidden) != 0;
  const float4 bias = pass.constants(direction, min(site.unit, layer.hidden - 1));
  const Warp multiply(rows);
  const Exchange exchange(inboxes, rows, blockDim.x / kWarp * Warp::kUnits);
  const unsigned writes = ptx::in_register(Exchange::place(Warp::row(), site.unit));
  wait_for_earlier_kernels();
  admit_next_kernel();

  // Even what is done while the messages travel must be short, so the loop only adds to what is in registers.
  const Place first = pass.place(site);
  const Place apart = pass.place({direction, 1, site.row, site.unit}) - first;
  const Place stride{ptx::in_register(apart.gates), ptx::in_register(apart.output)};
  Place at{ptx::in_register(first.gates), ptx::in_register(first.output)};
  const Loaded* ahead = layer.gates + first.gates;
  const unsigned own_sums = ptx::in_register(ptx::shared_address(input_sums[0] + threadIdx.x));
  const int steps = ptx::in_register(layer.steps);
  const int loads = ptx::in_register(has_unit ? steps : 0);
  const auto sums_of = [&](unsigned step) -> unsigned { return own_sums + step % kAhead * sizeof input_sums[0]; };
  const auto load_ahead = [&](int step) {
    if (step < loads) ptx::copy_value_async(sums_of(step), ahead);
    ptx::commit_copies();
    ahead += stride.gates;
  };
#pragma unroll
  for (int step = 0; step < kAhead - 1; ++step) load_ahead(step);
  typename ForwardPass<Element>::Result result{{}, has_unit ? pass.first_carry(site) : 0};
  for (int i = threadIdx.x; i < min(rows, layer.batch - top) * layer.hidden; i += blockDim.x) {
    *ptx::shared_pointer<Element>(exchange.template inbox<0>() + Exchange::place(i / layer.hidden, i % layer.hidden)) =
        pass.messages(0).at(direction, top)[i];
  }
  __syncthreads();

  int step = 0;
  const auto take_step = [&]<int kParity>() {
    load_ahead(step + kAhead - 1);
    ptx::wait_for_copies<kAhead - 1>();
    const float4 prepared = pass.prepare(ptx::load_shared<Loaded>(sums_of(step)), bias);
    exchange.template receive<kParity>(step);
    result = pass.advance(prepared, multiply(weights, exchange.template inbox<kParity>()), result.carry);
    if (has_unit) *ptx::shared_pointer<Element>(exchange.template inbox<1 - kParity>() + writes) = result.message;
    if (++step == steps) return false;
    exchange.template send<1 - kParity>();
    if (has_unit) pass.store(at, result);
    at = at + stride;
    return true;
  };
  while (take_step.template operator()<0>() && take_step.template operator()<1>()) {
  }
  if (has_unit) {
    pass.store(at, result);
    pass.close(site, result);
  }
  ptx::meet_in_cluster();  // No block may leave while its writes to the others are on their way.
}

template <class Element>
struct ClusterKernel {
  void (*function)(ForwardPass<Element>, int, const uint4*);
  int depth, warp_units, most_threads;
  std::conditional_t<sizeof(Element) == 2, TensorOrder, SimtOrder> order;
};

/// From the shortest depth up.
template <class... Warps>
auto kernels_of() {
  return std::vector{ClusterKernel<typename Warps::Element>{cluster_recurrence<Warps>, Warps::kSpans * kSpanUnits,
                                                            Warps::kUnits, most_threads(Warps::kVectors),
                                                            Warps::order()}...};
}

template <class Element>
std::vector<ClusterKernel<Element>> all_kernels() {
  if constexpr (sizeof(Element) == 2) {
    return []<int... kSpans>(std::integer_sequence<int, kSpans...>) {
      return kernels_of<WarpOnTensorCores<Element, kSpans>...>();
    }(std::integer_sequence<int, 2, 4, 5, 7, 8, 10, 12, 14, 16>{});
  } else {
    return kernels_of<WarpOfMultiplyAdds<2, 16>, WarpOfMultiplyAdds<2>, WarpOfMultiplyAdds<4, 8>, WarpOfMultiplyAdds<4>,
                      WarpOfMultiplyAdds<5>, WarpOfMultiplyAdds<7>, WarpOfMultiplyAdds<8>, WarpOfMultiplyAdds<10>,
                      WarpOfMultiplyAdds<12>>();
  }
}

/// How many such clusters the card runs at once.
int resident_clusters(const void* kernel, Grid grid) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1), "cudaFuncSetAttribute");
  const cudaLaunchConfig_t config = grid.config();
  int resident = 0;
  if (cudaOccupancyMaxActiveClusters(&resident, kernel, &config) == cudaSuccess) return resident;
  static_cast<void>(cudaGetLastError());  // This card has no clusters so large.
  return 0;
}

template <class Element>
void add_cluster(const Setup& setup, const OwnLayer<Element>& layer, const ClusterKernel<Element>& kernel, int blocks,
                 int warps, std::vector<Candidate>& all) {
  // Over half of the shared memory gives each block a multiprocessor to itself.
  const std::size_t exclusive_bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / 2;
  Grid grid{dim3(blocks), dim3(warps * kWarp), stream_of(setup), exclusive_bytes, in_clusters(blocks)};
  allow_shared_bytes(kernel.function, exclusive_bytes);
  const int resident = resident_clusters(reinterpret_cast<const void*>(kernel.function), grid) / layer.directions;
  if (resident == 0) return;
  // Clusters never wait for each other, so those that do not fit at once simply follow in another wave.
  const int waves = ceil_div(layer.batch, resident * kWarp / kernel.warp_units);
  const int rows = ceil_div(layer.batch, resident * waves);
  grid.blocks = dim3(blocks, ceil_div(layer.batch, rows), layer.directions);
  if (grid.blocks.y > kMostGridRows) return;
  const ForwardPass<Element> pass{layer};
  all.push_back({"cluster " + std::to_string(grid.blocks.y) + "x" + std::to_string(blocks) + " warps " +
                     std::to_string(warps) + " of " + std::to_string(kernel.warp_units),
                 [=] {
                   const PackedWeights weights(setup, pass.weights(), kernel.order, layer.directions,
                                               blocks * warps * kernel.warp_units * kGates, kernel.depth);
                   return [=] {
                     weights.refresh() ? launch(kernel.function, grid, pass, rows, weights.data())
                                       : launch_early(kernel.function, grid, pass, rows, weights.data());
                   };
                 }});
}

}  // namespace

template <class Element>
std::vector<Candidate> cluster_recurrences(const Setup& setup, const OwnLayer<Element>& layer) {
  if (!has_clusters()) return {};
  const std::vector<ClusterKernel<Element>> kernels = all_kernels<Element>();
  std::vector<Candidate> all;
  for (const int warp_units : {4, 8, 16}) {
    // As many warps for each of a multiprocessor's four schedulers. Fewer wait less, and more leave room for more
    // clusters.
    for (int warps = 4, blocks = 0; warps <= 16 && blocks != 1; warps += 4) {
      blocks = ceil_div(layer.hidden, warps * warp_units);
      const auto kernel = std::ranges::find_if(kernels, [&](const auto& each) {
        return each.warp_units == warp_units && each.depth >= blocks * warps * warp_units;
      });
      if (blocks <= kLargestCluster && kernel != kernels.end() && warps * kWarp <= kernel->most_threads)
        add_cluster(setup, layer, *kernel, blocks, warps, all);
    }
  }
  return all;
}

template std::vector<Candidate> cluster_recurrences(const Setup&, const OwnLayer<float>&);
template std::vector<Candidate> cluster_recurrences(const Setup&, const OwnLayer<__half>&);
template std::vector<Candidate> cluster_recurrences(const Setup&, const OwnLayer<__nv_bfloat16>&);

}  // namespace bench::lstm
