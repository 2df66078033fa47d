// Compiles the pipelined recurrence for the forward pass.
#include "kernels/backends/cuda/candidates.hpp"
#include "kernels/lstm/forward_pass.cuh"
#include "kernels/lstm/recurrence/pipelined_candidates.cuh"

namespace bench::lstm {

template <class Element>
std::vector<Candidate> pipelined_recurrences(const Setup& setup, const OwnLayer<Element>& layer) {
  const ForwardPass<Element> pass{layer};
  if constexpr (std::is_same_v<Element, float>) {
    std::vector<Candidate> strict =
        pipelined_candidates<SimtMultiplier<8, 8, 4>, SimtMultiplier<8, 6, 6>, SimtMultiplier<8, 4, 8>,
                             SimtMultiplier<4, 10, 5>>(setup, pass);
    if (!may_emulate(setup)) return strict;
    return gpu::joined(
        {pipelined_candidates<TensorMultiplier<float, 3, 6>, TensorMultiplier<float, 2, 8>>(setup, pass), strict});
  } else {
    return pipelined_candidates<TensorMultiplier<Element, 4, 3>, TensorMultiplier<Element, 4, 4>,
                                TensorMultiplier<Element, 3, 6>, TensorMultiplier<Element, 4, 8>>(setup, pass);
  }
}

template std::vector<Candidate> pipelined_recurrences(const Setup&, const OwnLayer<float>&);
template std::vector<Candidate> pipelined_recurrences(const Setup&, const OwnLayer<__half>&);
template std::vector<Candidate> pipelined_recurrences(const Setup&, const OwnLayer<__nv_bfloat16>&);

}  // namespace bench::lstm
