// An LSTM on cuBLAS, without cuDNN. One tuned GEMM projects all of a layer's inputs. Each step is then one tuned GEMM
// and one pointwise kernel.
// Mapping: the pointwise kernel has one thread for each unit of each batch row.
// Limits: 32-bit indices.
#include <bit>

#include "kernels/backends/cublas/matmul.hpp"
#include "kernels/lstm/stack.cuh"
#include "kernels/sdk/backend.hpp"
#include "kernels/sdk/tuning.hpp"

namespace bench::lstm {
namespace {

using namespace gpu;

constexpr int kThreads = 256;

/// Between steps the cell state stays in fp32, so that rounding does not pile up.
template <class Element>
__global__ void finish_step(LayerTensors<Element> layer, int step, const Element* projected, const Element* recurrent,
                            const Element* bias, float* cells) {
  if (grid_thread() >= layer.state()) return;
  const int at = grid_thread();
  const int unit = at % layer.hidden;
  const int row = (at - unit) * kGates;
  const Cell next =
      next_cell<Element>(gates_of(projected, row, unit, layer.hidden) + gates_of(recurrent, row, unit, layer.hidden) +
                             gates_of(bias, 0, unit, layer.hidden),
                         step == 0 ? static_cast<float>(layer.first_cell[at]) : cells[at]);
  layer.y[step * layer.state() + at] = next.hidden;
  if (step + 1 < layer.steps) {
    cells[at] = next.cell;
    return;
  }
  layer.last_cell[at] = next.cell;
  if (layer.last_hidden != nullptr) layer.last_hidden[at] = next.hidden;
}

template <class Element>
Launch prepare_stack(const Setup& setup) {
  const Shape shape = shape_of(setup.problem);
  const Stack<Element> stack(setup);
  const Workspace<Element> projected(setup, shape.rows() * shape.gates());
  const Workspace<Element> recurrent(setup, shape.batch * shape.gates());
  const Workspace<float> cells(setup, shape.state());
  // Every step's and layer's operands start at a multiple of the hidden size.
  const unsigned alignment = 1U << std::countr_zero(shape.hidden * sizeof(Element) | 256U);

  const auto tune_projection = [&](const std::string& label, Index index) {
    const Layer places = shape.layer(index);
    return cublas::Matmul(setup, label, {shape.rows(), shape.gates(), places.input, false, true}, stack.layer(index).x,
                          stack.weights() + places.input_weights, projected.data(), alignment);
  };
  const cublas::Matmul step(setup, "step ", {shape.batch, shape.gates(), shape.hidden, false, true},
                            stack.layer(0).first_hidden, stack.weights() + shape.layer(0).recurrent_weights,
                            recurrent.data(), alignment);
  std::vector<cublas::Matmul> projections{tune_projection("input ", 0)};
  if (shape.layers > 1) projections.push_back(tune_projection("upper ", 1));
  std::string algorithm = step.algorithm();
  for (const cublas::Matmul& projection : projections) algorithm.append(kPartSeparator).append(projection.algorithm());

  const Grid grid{blocks_for(shape.state(), kThreads), kThreads, stream_of(setup)};
  const auto run = [=] {
    for (Index index = 0; index < shape.layers; ++index) {
      const LayerTensors<Element> layer = stack.layer(index);
      const Layer places = shape.layer(index);
      (index == 0 ? projections.front() : projections.back())(layer.x, stack.weights() + places.input_weights,
                                                              projected.data());
      for (int t = 0; t < layer.steps; ++t) {
        step(t == 0 ? layer.first_hidden : layer.y + (t - 1) * layer.state(),
             stack.weights() + places.recurrent_weights, recurrent.data());
        launch(finish_step<Element>, grid, layer, t, projected.data() + t * layer.state() * kGates, recurrent.data(),
               stack.weights() + places.bias, cells.data());
      }
    }
  };
  return {run, algorithm};
}

Launch prepare(const Setup& setup) {
  return with_element(setup.problem, [&]<class Element>() { return prepare_stack<Element>(setup); });
}

const Register kCublas([] {
  using enum Precision;
  return Implementation{.name = "cublas",
                        .operations = {"lstm_step", "lstm_seq"},
                        .precisions = {fp32, fp32e, tf32, fp16, bf16},
                        .prepare = prepare};
});

}  // namespace
}  // namespace bench::lstm
