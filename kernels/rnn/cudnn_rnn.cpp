#include "kernels/rnn/cudnn_rnn.hpp"

#include <array>

#include "kernels/backends/cudnn/compiled_once.hpp"

namespace bench::rnn {
namespace {

using cudnn::check;

// PERSIST_DYNAMIC compiles for each problem, which takes seconds, and falls far behind as the batch grows.
constexpr Index kLargestDynamicBatch = 4;

cudnnMathType_t math_type(Precision precision) {
  // The default would allow TF32.
  if (precision == Precision::fp32 || precision == Precision::fp32e) return CUDNN_FMA_MATH;
  return precision == Precision::tf32 ? CUDNN_DEFAULT_MATH : CUDNN_TENSOR_OP_MATH;
}

gpu::Owned<cudnnRNNDescriptor_t> describe(const Setup& setup, cudnnRNNAlgo_t algorithm) {
  const Shape shape = shape_of(setup.problem);
  const auto hidden = static_cast<int>(shape.hidden);
  auto rnn = gpu::own(cudnnDestroyRNNDescriptor, [](cudnnRNNDescriptor_t* created) {
    check(cudnnCreateRNNDescriptor(created), "cudnnCreateRNNDescriptor");
  });
  // Two biases, because the persistent algorithms refuse one.
  check(cudnnSetRNNDescriptor_v8(rnn.get(), algorithm, shape.is_gru ? CUDNN_GRU : CUDNN_LSTM, CUDNN_RNN_DOUBLE_BIAS,
                                 shape.directions == 2 ? CUDNN_BIDIRECTIONAL : CUDNN_UNIDIRECTIONAL, CUDNN_LINEAR_INPUT,
                                 cudnn::data_type(setup.problem.type()), CUDNN_DATA_FLOAT,
                                 math_type(setup.problem.precision), static_cast<int>(shape.input), hidden, hidden,
                                 static_cast<int>(shape.layers), nullptr, CUDNN_RNN_PADDED_IO_DISABLED),
        "cudnnSetRNNDescriptor_v8");
  if (algorithm == CUDNN_RNN_ALGO_PERSIST_DYNAMIC)
    check(cudnnBuildRNNDynamic(cudnn::handle(setup), rnn.get(), static_cast<int>(shape.batch)), "cudnnBuildRNNDynamic");
  return rnn;
}

gpu::Owned<cudnnRNNDataDescriptor_t> sequence_layout(cudnnDataType_t type, const std::vector<std::int32_t>& lengths,
                                                     Index width) {
  auto layout = gpu::own(cudnnDestroyRNNDataDescriptor, [](cudnnRNNDataDescriptor_t* created) {
    check(cudnnCreateRNNDataDescriptor(created), "cudnnCreateRNNDataDescriptor");
  });
  check(cudnnSetRNNDataDescriptor(layout.get(), type, CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED, lengths.front(),
                                  static_cast<int>(lengths.size()), static_cast<int>(width), lengths.data(), nullptr),
        "cudnnSetRNNDataDescriptor");
  return layout;
}

/// cuDNN numbers a pass's input matrices first and then its recurrent ones: the LSTM's in our order, and the GRU's with
/// reset before update. It has a bias for each. Those of the recurrent matrices stay zero, but for the GRU's last.
std::vector<Segment> find_segments(const CudnnRnn& owner, const Shape& shape, Index element_size) {
  const auto matrix_layout = cudnn::blank_tensor();
  const auto bias_layout = cudnn::blank_tensor();
  const auto offset = [&](void* address) {
    return (static_cast<char*>(address) - owner.weights.data()) / element_size;
  };
  std::vector<Segment> segments;
  for (int pass = 0; pass < shape.passes(); ++pass) {
    const Layer layer = shape.layer(pass / shape.directions, pass % shape.directions);
    for (int part = 0; part < 2 * shape.gate_count(); ++part) {
      void* matrix = nullptr;
      void* bias = nullptr;
      check(cudnnGetRNNWeightParams(owner.handle, owner.rnn.get(), pass, owner.weight_bytes, owner.weights.data(), part,
                                    matrix_layout.get(), &matrix, bias_layout.get(), &bias),
            "cudnnGetRNNWeightParams");
      const bool recurrent = part >= shape.gate_count();
      const Index theirs = part % shape.gate_count();
      const Index gate = shape.is_gru && theirs < 2 ? 1 - theirs : theirs;
      const Index count = shape.hidden * (recurrent ? shape.hidden : layer.input);
      segments.push_back(
          {(recurrent ? layer.recurrent_weights : layer.input_weights) + gate * count, offset(matrix), count});
      if (!recurrent) segments.push_back({layer.bias + gate * shape.hidden, offset(bias), shape.hidden});
      if (shape.is_gru && part + 1 == 2 * kGruGates)
        segments.push_back({layer.bias + shape.gates(), offset(bias), shape.hidden});
    }
  }
  return segments;
}

}  // namespace

CudnnRnn::CudnnRnn(const Setup& setup, cudnnRNNAlgo_t algorithm, cudnnForwardMode_t mode)
    : handle(cudnn::handle(setup)), mode(mode), state_layout(cudnn::blank_tensor()) {
  const Shape shape = shape_of(setup.problem);
  const cudnnDataType_t type = cudnn::data_type(setup.problem.type());
  const auto hidden = static_cast<int>(shape.hidden);
  const auto batch = static_cast<int>(shape.batch);
  rnn = cudnn::compiled_once(setup.problem, std::to_string(algorithm), [&] { return describe(setup, algorithm); });

  const std::vector<std::int32_t> steps(batch, static_cast<std::int32_t>(shape.steps));
  x_layout = sequence_layout(type, steps, shape.input);
  y_layout = sequence_layout(type, steps, shape.width());
  check(cudnnSetTensorNdDescriptor(state_layout.get(), type, 3,
                                   std::array{static_cast<int>(shape.passes()), batch, hidden}.data(),
                                   std::array{batch * hidden, hidden, 1}.data()),
        "cudnnSetTensorNdDescriptor");
  lengths = {setup, batch};
  setup.device->copy(lengths.data(), steps.data(), batch * static_cast<Index>(sizeof(std::int32_t)));
  setup.device->synchronize();

  check(cudnnGetRNNWeightSpaceSize(handle, rnn.get(), &weight_bytes), "cudnnGetRNNWeightSpaceSize");
  check(cudnnGetRNNTempSpaceSizes(handle, rnn.get(), mode, x_layout.get(), &work_bytes, &reserve_bytes),
        "cudnnGetRNNTempSpaceSizes");
  weights = {setup, static_cast<Index>(weight_bytes)};
  work = {setup, static_cast<Index>(work_bytes)};
  reserve = {setup, static_cast<Index>(reserve_bytes)};
  segments = find_segments(*this, shape, element_bytes(setup.problem.type()));
}

void CudnnRnn::forward(const void* x, const void* first_hidden, const void* first_cell, void* y, void* last_hidden,
                       void* last_cell) const {
  check(cudnnRNNForward(handle, rnn.get(), mode, lengths.data(), x_layout.get(), x, y_layout.get(), y,
                        state_layout.get(), first_hidden, last_hidden, state_layout.get(), first_cell, last_cell,
                        weight_bytes, weights.data(), work_bytes, work.data(), reserve_bytes, reserve.data()),
        "cudnnRNNForward");
}

Launch fastest_rnn(const Setup& setup, cudnnForwardMode_t mode,
                   const std::function<std::function<void()>(const CudnnRnn&)>& build) {
  std::vector<Candidate> candidates;
  const auto offer = [&](const char* name, cudnnRNNAlgo_t algorithm) {
    candidates.push_back({name, [&, algorithm] {
                            std::function<void()> run = build(CudnnRnn(setup, algorithm, mode));
                            run();  // Some algorithms refuse only now.
                            return run;
                          }});
  };
  offer("standard", CUDNN_RNN_ALGO_STANDARD);
  offer("persist static", CUDNN_RNN_ALGO_PERSIST_STATIC);
  offer("persist static small h", CUDNN_RNN_ALGO_PERSIST_STATIC_SMALL_H);
  if (shape_of(setup.problem).batch <= kLargestDynamicBatch) offer("persist dynamic", CUDNN_RNN_ALGO_PERSIST_DYNAMIC);
  constexpr double kSearchSeconds = 30;  // Long enough that a slow first load leaves no algorithm untried.
  return fastest_of(setup, candidates, kSearchSeconds);
}

}  // namespace bench::rnn
