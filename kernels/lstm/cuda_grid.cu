// Compiles the grid recurrence for the forward pass. The multipliers go up in steps of 256 hidden units.
#include "kernels/backends/cuda/candidates.hpp"
#include "kernels/lstm/forward_pass.cuh"
#include "kernels/lstm/recurrence/grid_candidates.cuh"

namespace bench::lstm {
namespace {

template <class Element, int kTiles, int kSpans>
using Mma = TensorMultiplier<Element, kTiles, kSpans>;

template <int kColumnLanes, int kLaneColumns, int kSpans>
using Fma = SimtMultiplier<kColumnLanes, kLaneColumns, kSpans>;

}  // namespace

template <class Element>
std::vector<Candidate> grid_recurrences(const Setup& setup, const OwnLayer<Element>& layer) {
  const GridCandidates grids(setup, ForwardPass<Element>{layer});
  if constexpr (std::is_same_v<Element, float>) {
    const std::vector<Candidate> strict =
        grids.template of<Fma<8, 8, 2>, Fma<8, 4, 4>, Fma<8, 8, 4>, Fma<8, 4, 6>, Fma<8, 6, 6>, Fma<8, 4, 8>,
                          Fma<4, 10, 5>, Fma<8, 6, 12>>();
    if (!may_emulate(setup)) return strict;
    return gpu::joined({grids.template of<Mma<float, 4, 4>, Mma<float, 3, 6>, Mma<float, 2, 8>>(), strict});
  } else {
    if (gpu::kernel_capability() < 80) return {};
    return grids.template of<Mma<Element, 2, 2>, Mma<Element, 8, 2>, Mma<Element, 2, 3>, Mma<Element, 6, 3>,
                             Mma<Element, 2, 4>, Mma<Element, 4, 4>, Mma<Element, 8, 4>, Mma<Element, 3, 5>,
                             Mma<Element, 5, 5>, Mma<Element, 3, 6>, Mma<Element, 4, 8>>();
  }
}

template std::vector<Candidate> grid_recurrences(const Setup&, const OwnLayer<float>&);
template std::vector<Candidate> grid_recurrences(const Setup&, const OwnLayer<__half>&);
template std::vector<Candidate> grid_recurrences(const Setup&, const OwnLayer<__nv_bfloat16>&);

}  // namespace bench::lstm
