// Compiles the step kernel for the forward pass.
#include "kernels/backends/cuda/candidates.hpp"
#include "kernels/lstm/forward_pass.cuh"
#include "kernels/lstm/recurrence/step_candidates.cuh"

namespace bench::lstm {
namespace {

template <class Element>
std::vector<Candidate> of_all_tiles(const Setup& setup, const StepCandidates<ForwardPass<Element>>& steps) {
  if constexpr (std::is_same_v<Element, float>) {
    std::vector<Candidate> strict =
        steps
            .template of<SimtTile<float, 2, 1>, SimtTile<float, 4, 1>, SimtTile<float, 4, 4>, SimtTile<float, 4, 8>,
                         SimtTile<float, 4, 16>, SimtTile<float, 4, 32>, SimtTile<float, 4, 64>, SimtTile<float, 8, 28>,
                         SimtTile<float, 8, 32>, SimtTile<float, 8, 56>, SimtTile<float, 8, 64>>();
    if (!may_emulate(setup)) return strict;
    return gpu::joined({steps.template of<TensorTile<float, 2, 2>, TensorTile<float, 4, 4>>(), strict});
  } else {
    if constexpr (std::is_same_v<Element, __half>) {
      if (gpu::kernel_capability() < 80) return steps.template of<SimtTile<__half, 4, 4>>();
    }
    if (gpu::kernel_capability() < 80) return {};
    return steps.template of<TensorTile<Element, 1, 1>, TensorTile<Element, 2, 1>, TensorTile<Element, 2, 2>,
                             TensorTile<Element, 2, 4>, TensorTile<Element, 3, 4>, TensorTile<Element, 4, 4>,
                             TensorTile<Element, 4, 8>>();
  }
}

}  // namespace

template <class Element>
std::vector<Candidate> step_recurrences(const Setup& setup, const OwnLayer<Element>& layer) {
  return of_all_tiles<Element>(setup, {setup, {layer}, "", layer.fused_input()});
}

template <class Element>
std::vector<Candidate> step_projections(const Setup& setup, OwnLayer<Element> layer, const std::string& label) {
  layer.batch = layer.rows();
  layer.steps = 1;
  return of_all_tiles<Element>(setup, {setup, {layer}, label, {layer.x, layer.input, layer.input, 0}, layer.gates});
}

#define BENCH_INSTANTIATE(Element)                                                          \
  template std::vector<Candidate> step_recurrences(const Setup&, const OwnLayer<Element>&); \
  template std::vector<Candidate> step_projections(const Setup&, OwnLayer<Element>, const std::string&)

BENCH_INSTANTIATE(float);
BENCH_INSTANTIATE(__half);
BENCH_INSTANTIATE(__nv_bfloat16);
#undef BENCH_INSTANTIATE

}  // namespace bench::lstm
