// Backpropagation through time: compiles the polled recurrence and the step kernel for it, and takes the fastest way.
#include "kernels/backends/cuda/candidates.hpp"
#include "kernels/lstm/recurrence/polled_candidates.cuh"
#include "kernels/lstm/recurrence/product_steps.cuh"
#include "kernels/lstm/recurrence/step_candidates.cuh"
#include "kernels/lstm_train/backward_pass.cuh"

namespace bench::lstm_train {
namespace {

using namespace gpu;

template <class Element>
std::vector<Candidate> in_one_launch(const Setup& setup, const BackwardPass<Element>& pass) {
  using lstm::SimtMultiplier;
  using lstm::TensorMultiplier;
  if constexpr (std::is_same_v<Element, float>) {
    return joined({lstm::polled_candidates<SimtMultiplier<4, 4, 2>, SimtMultiplier<4, 8, 4>, SimtMultiplier<4, 4, 8>,
                                           SimtMultiplier<2, 6, 6>, SimtMultiplier<2, 4, 8>>(setup, pass),
                   pipelined_backward(setup, pass)});
  } else {
    return lstm::polled_candidates<TensorMultiplier<Element, 2, 4>, TensorMultiplier<Element, 2, 8>,
                                   TensorMultiplier<Element, 2, 12>, TensorMultiplier<Element, 1, 16>>(setup, pass);
  }
}

template <class Element>
std::vector<Candidate> step_by_step(const Setup& setup, const BackwardPass<Element>& pass) {
  const lstm::StepCandidates steps(setup, pass, pass.kLabel);
  if constexpr (std::is_same_v<Element, float>) {
    return steps.template of<lstm::SimtTile<float, 4, 8>, lstm::SimtTile<float, 4, 16>, lstm::SimtTile<float, 4, 64>>();
  } else {
    return steps.template of<lstm::TensorTile<Element, 1, 1>, lstm::TensorTile<Element, 2, 2>,
                             lstm::TensorTile<Element, 3, 4>>();
  }
}

}  // namespace

template <class Element>
Launch prepare_backward(const Setup& setup, const lstm::OwnLayer<Element>& layer, OutputGradient<Element> from_above) {
  const BackwardPass<Element> pass{layer, from_above};
  std::vector<Candidate> all = in_one_launch(setup, pass);
  if (lstm::steps_may_win(all, layer.batch)) all = joined({all, step_by_step(setup, pass)});
  return lstm::fastest_recurrence(setup, pass, all);
}

template Launch prepare_backward(const Setup&, const lstm::OwnLayer<float>&, OutputGradient<float>);
template Launch prepare_backward(const Setup&, const lstm::OwnLayer<__half>&, OutputGradient<__half>);
template Launch prepare_backward(const Setup&, const lstm::OwnLayer<__nv_bfloat16>&, OutputGradient<__nv_bfloat16>);

}  // namespace bench::lstm_train
