// One training step on the own kernels. The forward pass is that of lstm_seq, and keeps its gates and cell states. Then
// each layer, from the top, is backpropagated through time and updated. In fp16 and bf16 the weights are rounded as
// they are packed, and the gradients have that type until the update, as cuDNN's do.
#include "kernels/lstm_train/cuda_update.cuh"
#include "kernels/rnn_train/head.cuh"
#include "kernels/sdk/backend.hpp"

namespace bench::lstm_train {
namespace {

using namespace gpu;

/// What the forward pass through one layer leaves for the backward pass.
template <class Element>
struct KeptLayer {
  lstm::OwnLayer<Element> layer;
  lstm::InputWeights<Element> input_weights;
  std::tuple<Workspace<Element>, Workspace<Four<Element>>, Workspace<float>> workspace;
};

template <class Element>
KeptLayer<Element> keep_layer(const Setup& setup, Index index, const Element* x, const Element* zero_state) {
  const Shape shape = shape_of(setup.problem);
  const Layer places = shape.layer(index);
  const Workspace<Element> y(setup, shape.rows() * shape.width());
  lstm::OwnLayer<Element> layer{
      {narrow(places.input), narrow(shape.hidden), narrow(shape.batch), narrow(shape.steps), narrow(shape.directions),
       x, zero_state, zero_state, y.data(), nullptr, nullptr},
      {nullptr, State(setup).parameters + places.input_weights, narrow(places.input), narrow(shape.hidden)}};
  const Index step = shape.batch * layer.units();
  const Workspace<Four<Element>> gates(setup, indexable({layer.gate_count(), kGates}) / kGates);
  const Workspace<float> cells(setup, layer.gate_count() + 2 * step);
  layer.gates = gates.data();
  layer.cells = cells.data() + step;
  return {layer, {setup, layer}, {y, gates, cells}};
}

template <class Element>
Launch prepare_step(const Setup& whole) {
  if (sizeof(Element) == 2 && kernel_capability() < 80) throw Unsupported("tensor cores need compute capability 8.0");
  const Shape shape = shape_of(whole.problem);
  Sequence sequence(whole);
  const Setup& setup = sequence.setup();
  const Workspace<Element> zero_state(setup, shape.directions * shape.state());
  std::vector<KeptLayer<Element>> layers;
  for (Index index = 0; index < shape.layers; ++index) {
    const Element* x = index == 0 ? setup.tensor<Element>(kX) : layers.back().layer.y;
    const KeptLayer<Element>& kept = layers.emplace_back(keep_layer(setup, index, x, zero_state.data()));
    sequence.add(
        lstm::prepare_layer(setup, kept.layer, kept.input_weights, lstm::layer_label(index), lstm::Technique::any));
  }

  const float scale = loss_scale<Element>(shape);
  const Workspace<Element> from_head(setup, shape.rows() * shape.width());  // Zero but for what the head reads.
  sequence.add({prepare_head(setup, layers.back().layer.y, from_head.data(), scale)});
  OutputGradient<Element> from_above{from_head.data(), nullptr, narrow(shape.width())};

  const int columns = kGates * layers.back().layer.units();
  const int pitch = layers.back().input_weights.depth();
  const Index below_size = shape.layers > 1 ? shape.rows() * pitch : 0;
  const Workspace<Element> below(setup, shape.directions * below_size);
  const Updates<Element> updates(setup, columns, scale);
  for (Index index = shape.layers - 1; index >= 0; --index) {
    const auto& [layer, input_weights, workspace] = layers[index];
    sequence.add(prepare_backward(setup, layer, from_above));
    for (int direction = 0; direction < layer.directions; ++direction) {
      const Element* own = reinterpret_cast<const Element*>(layer.gates) + direction * shape.rows() * columns;
      sequence.add(updates.prepare(setup, layer, index, direction, own));
      if (index == 0) continue;
      sequence.add(
          lstm::prepare_plain<Element>(setup, "d-below ",
                                       {shape.rows(),
                                        pitch,
                                        columns,
                                        {own, shape.rows(), columns, true},
                                        {input_weights.data(direction), pitch, columns, !input_weights.kIsKMajor},
                                        below.data() + direction * below_size},
                                       lstm::Spread::wide));
    }
    from_above = {below.data(), layer.directions == 2 ? below.data() + below_size : nullptr, pitch};
  }
  sequence.add({[owned = std::tuple(layers, zero_state, from_head, below),
                 update_head = prepare_adam(setup, shape.weight_count())] { update_head(); }});
  return sequence.launch();
}

const Register kCuda([] {
  using enum Precision;
  const auto prepare = [](const Setup& setup) {
    return with_element(setup.problem, [&]<class Element>() { return prepare_step<Element>(setup); });
  };
  return Implementation{.name = "cuda",
                        .operations = {"lstm_train"},
                        .precisions = {fp32, fp32e, fp16, bf16},
                        .prepare = prepare,
                        .extensions = {"directions"}};
});

}  // namespace
}  // namespace bench::lstm_train
