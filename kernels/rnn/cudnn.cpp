#include "kernels/rnn/cudnn_rnn.hpp"
#include "kernels/rnn/tensors.hpp"
#include "kernels/sdk/backend.hpp"

namespace bench::rnn {
namespace {

Launch prepare(const Setup& setup) {
  const Tensors<char> tensors(setup);
  const Index size = element_bytes(setup.problem.type());
  return fastest_rnn(setup, CUDNN_FWD_MODE_INFERENCE, [&](const CudnnRnn& rnn) {
    for (const Segment& segment : rnn.segments) {
      setup.device->copy(rnn.weights.data() + segment.theirs * size, tensors.weights + segment.ours * size,
                         segment.count * size);
    }
    return [rnn, tensors] {
      rnn.forward(tensors.x, tensors.first_hidden, tensors.first_cell, tensors.y, tensors.last_hidden,
                  tensors.last_cell);
    };
  });
}

const Register kCudnn([] {
  using enum Precision;
  return Implementation{.name = "cudnn",
                        .operations = {"lstm_step", "lstm_seq", "gru_seq"},
                        .precisions = {fp32, fp32e, tf32, fp16, bf16},
                        .prepare = prepare,
                        .extensions = {"directions"}};
});

}  // namespace
}  // namespace bench::rnn
