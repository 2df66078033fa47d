// The own attention, forward: takes the faster of the kernels for few and for many queries.
#include "kernels/attention/cuda_attention.cuh"
#include "kernels/sdk/backend.hpp"

namespace bench::attention {
namespace {

using namespace gpu;

std::string supports(const Problem& problem) {
  const Index dim = problem.size("dim");
  return dim % 8 == 0 && dim <= kMostDim ? "" : "the own attention needs a dim that is a multiple of 8, up to 128";
}

template <class Element>
Launch prepare_in(const Setup& setup) {
  const Shape shape = shape_of(setup.problem);
  const Operands<Element> operands{setup.tensor<Element>(kQ), setup.tensor<Element>(kK), setup.tensor<Element>(kV),
                                   setup.tensor<Element>(kO)};
  const std::vector<Candidate> candidates =
      joined({decode_kernels(setup, shape, operands), prefill_kernels(setup, shape, operands)});
  if (candidates.empty()) throw Unsupported("the own attention needs compute capability 9.0, or 8.0 for a few queries");
  return fastest_of(setup, candidates);
}

const Register kCuda([] {
  return Implementation{.name = "cuda",
                        .operations = {"attention"},
                        .precisions = {Precision::fp16, Precision::bf16},
                        .supports = supports,
                        .prepare = [](const Setup& setup) {
                          return setup.problem.precision == Precision::fp16 ? prepare_in<__half>(setup)
                                                                            : prepare_in<__nv_bfloat16>(setup);
                        }};
});

}  // namespace
}  // namespace bench::attention
