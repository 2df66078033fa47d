// Works out, from the sizes and the card's properties, each way that a persistent recurrence can run. A deeper slice
// means more weights a thread, so fewer blocks a group and more groups.
#include <optional>
#include <set>

#include "kernels/lstm/persistent/cluster_exchange.cuh"
#include "kernels/lstm/persistent/cores.cuh"
#include "kernels/lstm/persistent/grid_exchange.cuh"
#include "kernels/lstm/persistent/recurrence.cuh"

namespace bench::lstm {
namespace {

using namespace gpu;

constexpr int kLargestCluster = 16;

/// The fewest blocks that hold the weights.
struct Cut {
  int slices, units, blocks, pitch;
};

template <class Core>
std::optional<Cut> cut_weights(int hidden, int unit_multiple) {
  const int slices = ceil_div(hidden, Core::kDepth);
  const int most_units =
      kRecurrenceThreads / Core::kThreadsTogether / slices * Core::kUnitsTogether / unit_multiple * unit_multiple;
  if (most_units == 0) return std::nullopt;
  const int units = round_up(ceil_div(hidden, ceil_div(hidden, most_units)), unit_multiple);
  const int blocks = ceil_div(hidden, units);
  return Cut{slices, units, blocks, Core::pitch(std::max(slices * Core::kDepth, blocks * units))};
}

template <class Core>
Plan make_plan(const Cut& cut, int group_rows, int chunk) {
  int helpers = 1;
  while (helpers < 4 && 2 * helpers * cut.units * chunk <= kRecurrenceThreads && cut.slices > 4 * helpers) helpers *= 2;
  return {cut.units, cut.slices, group_rows, chunk, helpers, cut.pitch, Core::inbox_rows(chunk)};
}

int largest_chunk(const Cut& cut) { return std::min(kLargestChunk, kRecurrenceThreads / cut.units); }

template <class Core>
std::string name_of(const char* exchange, const Cut& cut, int groups, int chunk) {
  return std::string(exchange) + " " + std::to_string(groups) + "x" + std::to_string(cut.blocks) + " depth " +
         std::to_string(Core::kDepth) + " chunk " + std::to_string(chunk);
}

template <class Core, class Element = typename Core::Element>
void add_grid(const Setup& setup, const OwnLayer<Element>& sizes, Recurrences<Element>& variants) {
  using Exchange = GridExchange<Element>;
  const auto cut = cut_weights<Core>(sizes.hidden, Core::kUnitsTogether);
  if (!cut || cut->blocks > multiprocessors() || device_attribute(cudaDevAttrCooperativeLaunch) == 0) return;
  const int group_rows = ceil_div(sizes.batch, multiprocessors() / cut->blocks);
  const int groups = ceil_div(sizes.batch, group_rows);
  const int row_vectors = cut->pitch / Vector<Element>::kSize;
  const int most = std::min(largest_chunk(*cut), Exchange::kThreadVectors * kRecurrenceThreads / row_vectors);
  if (most == 0) return;
  // With two chunks or more, one travels while another is multiplied.
  const int fewest = ceil_div(group_rows, most);
  for (const int chunk : std::set{ceil_div(group_rows, fewest), ceil_div(group_rows, std::max(fewest, 2))}) {
    const Plan plan = make_plan<Core>(*cut, group_rows, chunk);
    const auto build = [=]() -> Recurrence<Element> {
      Grid grid{dim3(cut->blocks, groups), kRecurrenceThreads, stream_of(setup),
                SharedLayout<Core, Exchange>(plan).end * sizeof(uint4)};
      grid.attribute = {.id = cudaLaunchAttributeCooperative, .val = {.cooperative = 1}};
      allow_shared_bytes(recur<Core, Exchange>, grid.shared_bytes);
      const Index vectors = Index{sizes.steps} * sizes.batch * row_vectors;
      const Workspace<uint4> mailbox(setup, vectors);
      return [=](const OwnLayer<Element>& layer) {
        launch(open_mailbox<Element>, {blocks_for(vectors, kRecurrenceThreads), kRecurrenceThreads, grid.stream}, layer,
               plan.pitch, mailbox.data());
        launch(recur<Core, Exchange>, grid, layer, plan, reinterpret_cast<Element*>(mailbox.data()));
      };
    };
    variants.push_back({name_of<Core>("grid", *cut, groups, chunk), build});
  }
}

template <class Core, class Element = typename Core::Element>
void add_cluster(const Setup& setup, const OwnLayer<Element>& sizes, Recurrences<Element>& variants) {
  using Exchange = ClusterExchange<Element>;
  const auto cut = cut_weights<Core>(sizes.hidden, Vector<Element>::kSize);
  if (!cut || cut->blocks > kLargestCluster || device_attribute(cudaDevAttrClusterLaunch) == 0) return;
  const auto kernel = recur<Core, Exchange>;
  // Asking for over half of the shared memory gives each block a multiprocessor to itself.
  const std::size_t lone_bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / 2;
  Grid grid{dim3(cut->blocks), kRecurrenceThreads, stream_of(setup), lone_bytes};
  grid.attribute = {.id = cudaLaunchAttributeClusterDimension, .val = {.clusterDim = {grid.blocks.x, 1, 1}}};
  allow_shared_bytes(kernel, lone_bytes);
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1), "cudaFuncSetAttribute");
  int resident = 0;
  const cudaLaunchConfig_t config = grid.config();
  if (cudaOccupancyMaxActiveClusters(&resident, kernel, &config) != cudaSuccess || resident == 0) {
    static_cast<void>(cudaGetLastError());  // This card has no clusters so large.
    return;
  }

  // Clusters never wait for each other, so those that do not fit at once simply follow in another wave.
  const int waves = ceil_div(sizes.batch, resident * largest_chunk(*cut));
  const int chunk = ceil_div(sizes.batch, resident * waves);
  const Plan plan = make_plan<Core>(*cut, chunk, chunk);
  grid.blocks.y = ceil_div(sizes.batch, chunk);
  grid.shared_bytes = std::max(lone_bytes, SharedLayout<Core, Exchange>(plan).end * sizeof(uint4));
  variants.push_back({name_of<Core>("cluster", *cut, grid.blocks.y, chunk), [=]() -> Recurrence<Element> {
                        allow_shared_bytes(kernel, grid.shared_bytes);
                        if (grid.blocks.y > kMostGridRows) throw Unsupported("the batch needs too many clusters");
                        return [=](const OwnLayer<Element>& layer) { launch(kernel, grid, layer, plan, nullptr); };
                      }});
}

template <class... Cores>
struct CoreList {};

template <class Element>
struct Cores {
  using InCluster = CoreList<MmaCore<Element, 2>, MmaCore<Element, 4>, MmaCore<Element, 6>, MmaCore<Element, 8>>;
  using InGrid = CoreList<MmaCore<Element, 4>, MmaCore<Element, 6>, MmaCore<Element, 8>, MmaCore<Element, 8, 4>,
                          MmaCore<Element, 8, 8>>;
};

template <>
struct Cores<float> {
  using InCluster = CoreList<SimtCore<8>, SimtCore<16>, SimtCore<32>, SimtCore<44>>;
  using InGrid = CoreList<SimtCore<8>, SimtCore<16>, SimtCore<20>, SimtCore<24>, SimtCore<32>, SimtCore<40>>;
};

}  // namespace

template <class Element>
Recurrences<Element> persistent_recurrences(const Setup& setup, const OwnLayer<Element>& layer, Technique technique) {
  Recurrences<Element> variants;
  if (sizeof(Element) == 2 && compute_capability() < 80) return variants;
  if (technique != Technique::grid) {
    [&]<class... Core>(CoreList<Core...>) {
      (add_cluster<Core>(setup, layer, variants), ...);
    }(typename Cores<Element>::InCluster{});
  }
  if (technique != Technique::cluster) {
    [&]<class... Core>(CoreList<Core...>) {
      (add_grid<Core>(setup, layer, variants), ...);
    }(typename Cores<Element>::InGrid{});
  }
  return variants;
}

template Recurrences<float> persistent_recurrences(const Setup&, const OwnLayer<float>&, Technique);
template Recurrences<__half> persistent_recurrences(const Setup&, const OwnLayer<__half>&, Technique);
template Recurrences<__nv_bfloat16> persistent_recurrences(const Setup&, const OwnLayer<__nv_bfloat16>&, Technique);

}  // namespace bench::lstm
