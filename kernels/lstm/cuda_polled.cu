// Compiles the polled recurrence for the forward pass.
#include "kernels/lstm/forward_pass.cuh"
#include "kernels/lstm/recurrence/polled_candidates.cuh"

namespace bench::lstm {

template <class Element>
std::vector<Candidate> polled_recurrences(const Setup& setup, const OwnLayer<Element>& layer) {
  const ForwardPass<Element> pass{layer};
  if constexpr (std::is_same_v<Element, float>) {
    std::vector<Candidate> strict =
        polled_candidates<SimtMultiplier<8, 12, 3>, SimtMultiplier<8, 4, 4>, SimtMultiplier<8, 8, 4>,
                          SimtMultiplier<8, 6, 6>, SimtMultiplier<8, 4, 8>, SimtMultiplier<4, 10, 5>,
                          SimtMultiplier<8, 6, 12>>(setup, pass);
    if (!may_emulate(setup)) return strict;
    return gpu::joined({polled_candidates<TensorMultiplier<float, 4, 4>>(setup, pass), strict});
  } else {
    if (gpu::kernel_capability() < 80) return {};
    return polled_candidates<
        TensorMultiplier<Element, 4, 2>, TensorMultiplier<Element, 8, 2>, TensorMultiplier<Element, 2, 3>,
        TensorMultiplier<Element, 6, 3>, TensorMultiplier<Element, 2, 4>, TensorMultiplier<Element, 4, 4>,
        TensorMultiplier<Element, 8, 4>, TensorMultiplier<Element, 3, 6>, TensorMultiplier<Element, 4, 8>>(setup, pass);
  }
}

template std::vector<Candidate> polled_recurrences(const Setup&, const OwnLayer<float>&);
template std::vector<Candidate> polled_recurrences(const Setup&, const OwnLayer<__half>&);
template std::vector<Candidate> polled_recurrences(const Setup&, const OwnLayer<__nv_bfloat16>&);

}  // namespace bench::lstm
