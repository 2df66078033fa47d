#include "kernels/lstm_train/reference.hpp"

#include <cmath>

#include "kernels/lstm/reference.hpp"
#include "kernels/reference/matrix.hpp"

namespace bench::lstm_train {
namespace {

using reference::Matrix;
using reference::multiply_add;

/// Sets the loss and the head's gradients. Returns the loss's derivative by the top layer's outputs.
std::vector<double> head(const Shape& shape, std::span<const double> parameters, const lstm::Trace& top,
                         std::span<const double> targets, Backward& result) {
  const double* weights = &parameters[shape.weight_count()];
  double* gradients = &result.gradients[shape.weight_count()];
  std::vector<double> d_outputs(shape.steps * shape.state());
  for (Index row = 0; row < shape.batch; ++row) {
    const double* last = &top.hidden[shape.steps * shape.state() + row * shape.hidden];
    double error = weights[shape.hidden] - targets[row];
    for (Index unit = 0; unit < shape.hidden; ++unit) error += weights[unit] * last[unit];
    result.loss += error * error / static_cast<double>(shape.batch);
    const double slope = 2 * error / static_cast<double>(shape.batch);
    gradients[shape.hidden] += slope;
    for (Index unit = 0; unit < shape.hidden; ++unit) {
      gradients[unit] += slope * last[unit];
      d_outputs[(shape.steps - 1) * shape.state() + row * shape.hidden + unit] = slope * weights[unit];
    }
  }
  return d_outputs;
}

/// The derivatives by the gates' sums, [steps,batch,4,hidden].
std::vector<double> through_time(const Shape& shape, const double* recurrent_weights, const lstm::Trace& trace,
                                 std::vector<double> d_hidden) {
  const Index hidden = shape.hidden;
  std::vector<double> d_sums(trace.gates.size());
  std::vector<double> d_cell(shape.state());
  for (Index step = shape.steps - 1; step >= 0; --step) {
#pragma omp parallel for if (shape.state() > 2048)
    for (Index i = 0; i < shape.state(); ++i) {
      const Index at = step * shape.state() + i;
      const Index first = at / hidden * shape.gates() + i % hidden;
      const double input = trace.gates[first];
      const double forget = trace.gates[first + hidden];
      const double candidate = trace.gates[first + 2 * hidden];
      const double output = trace.gates[first + 3 * hidden];
      const double squashed = std::tanh(trace.cell[at + shape.state()]);
      d_cell[i] += d_hidden[at] * output * (1 - squashed * squashed);
      d_sums[first] = d_cell[i] * candidate * input * (1 - input);
      d_sums[first + hidden] = d_cell[i] * trace.cell[at] * forget * (1 - forget);
      d_sums[first + 2 * hidden] = d_cell[i] * input * (1 - candidate * candidate);
      d_sums[first + 3 * hidden] = d_hidden[at] * squashed * output * (1 - output);
      d_cell[i] *= forget;
    }
    if (step == 0) break;
    multiply_add(shape.batch, hidden, shape.gates(), {&d_sums[step * shape.batch * shape.gates()], shape.gates()},
                 {recurrent_weights, hidden}, &d_hidden[(step - 1) * shape.state()]);
  }
  return d_sums;
}

}  // namespace

Backward backpropagate(const Shape& shape, std::span<const double> parameters, std::span<const double> x,
                       std::span<const double> targets) {
  const std::vector<lstm::Trace> traces = lstm::forward(shape, parameters, x);
  Backward result{.gradients = std::vector<double>(parameters.size())};
  std::vector<double> d_outputs = head(shape, parameters, traces.back(), targets, result);
  for (Index index = shape.layers - 1; index >= 0; --index) {
    const Layer layer = shape.layer(index);
    const std::vector<double> d_sums =
        through_time(shape, &parameters[layer.recurrent_weights], traces[index], d_outputs);
    const Matrix by_row{d_sums.data(), shape.gates()};
    const double* input = index == 0 ? x.data() : &traces[index - 1].hidden[shape.state()];
    multiply_add(shape.gates(), layer.input, shape.rows(), by_row.transposed(), {input, layer.input},
                 &result.gradients[layer.input_weights]);
    multiply_add(shape.gates(), shape.hidden, shape.rows(), by_row.transposed(),
                 {traces[index].hidden.data(), shape.hidden}, &result.gradients[layer.recurrent_weights]);
    for (Index row = 0; row < shape.rows(); ++row) {
      for (Index gate = 0; gate < shape.gates(); ++gate) result.gradients[layer.bias + gate] += by_row(row, gate);
    }
    if (index == 0) break;
    d_outputs.assign(d_outputs.size(), 0);
    multiply_add(shape.rows(), shape.hidden, shape.gates(), by_row, {&parameters[layer.input_weights], shape.hidden},
                 d_outputs.data());
  }
  return result;
}

}  // namespace bench::lstm_train
