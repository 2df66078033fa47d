// Compiles the pipelined recurrence for the backward pass in fp32.
#include "kernels/lstm/recurrence/pipelined_candidates.cuh"
#include "kernels/lstm_train/backward_pass.cuh"

namespace bench::lstm_train {

std::vector<Candidate> pipelined_backward(const Setup& setup, const BackwardPass<float>& pass) {
  using lstm::SimtMultiplier;
  return lstm::pipelined_candidates<SimtMultiplier<4, 4, 8>, SimtMultiplier<2, 6, 6>, SimtMultiplier<2, 4, 8>>(setup,
                                                                                                               pass);
}

}  // namespace bench::lstm_train
