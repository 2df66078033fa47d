// The own LSTM's forward pass. A layer is one product that projects the inputs of all steps, followed by whichever
// recurrence timed fastest.
#include <map>

#include "kernels/backends/cuda/candidates.hpp"
#include "kernels/backends/cuda/parts.hpp"
#include "kernels/lstm/cuda_overlap.cuh"
#include "kernels/lstm/forward_pass.cuh"
#include "kernels/lstm/recurrence/product_steps.cuh"
#include "kernels/sdk/backend.hpp"

namespace bench::lstm {
namespace {

using namespace gpu;

template <class Element>
Launch prepare_recurrence(const Setup& setup, const OwnLayer<Element>& layer, Technique technique) {
  const auto allows = [&](Technique one) { return technique == Technique::any || technique == one; };
  std::vector<Candidate> all;
  if (layer.gates != nullptr && allows(Technique::cluster)) all = cluster_recurrences(setup, layer);
  // The others divide a small layer among too few blocks, or have too long a step.
  if (constexpr int kSmall = 256; !all.empty() && layer.hidden <= kSmall) return fastest_of(setup, all);
  if (layer.gates != nullptr && allows(Technique::grid))
    all = joined({all, polled_recurrences(setup, layer), pipelined_recurrences(setup, layer)});
  if (allows(Technique::step) && steps_may_win(all, layer.batch)) all = joined({all, step_recurrences(setup, layer)});
  if (all.empty()) throw Unsupported("this GPU cannot hold the weights that way");
  if (!allows(Technique::step)) return fastest_of(setup, all);
  return fastest_recurrence(setup, ForwardPass<Element>{layer}, all, layer.fused_input());
}

/// A long sequence in one direction is taken in even segments of this many steps, which bounds the workspace.
template <class Element>
int segment_steps(const OwnLayer<Element>& layer) {
  constexpr Index kMostBytes = Index{96} << 20;
  if (layer.directions > 1) return layer.steps;
  const Index step_bytes = layer.batch * (Index{kGates} * layer.units() + layer.input) * Index{sizeof(Element)};
  return narrow(part_size(layer.steps, step_bytes, kMostBytes));
}

template <class Element>
Launch prepare_layers(const Setup& setup, const std::vector<OwnLayer<Element>>& layers, Technique technique) {
  if (layers.front().gates == nullptr) return prepare_recurrence(setup, layers.front(), technique);
  Sequence sequence(setup);
  const int length = segment_steps(layers.front());
  for (Index index = 0; const OwnLayer<Element>& layer : layers) {
    const InputWeights<Element> weights(setup, layer);
    for (int first = 0; first < layer.steps; first += length)
      sequence.add(
          prepare_layer(sequence.setup(), layer.segment(first, length), weights, layer_label(index), technique));
    ++index;
  }
  return sequence.launch();
}

/// Runs the layers one after another or overlapped, whichever is faster. When every variant is being verified,
/// overlapping is left to `cuda-overlap`.
template <class Element>
Launch prepare_best(const Setup& setup, const std::vector<OwnLayer<Element>>& layers) {
  if (layers.size() == 1 || layers.front().directions > 1 || setup.tries_every_variant)
    return prepare_layers(setup, layers, Technique::any);
  std::map<std::string, std::string> algorithms;
  const auto way = [&](const std::string& name, const std::function<Launch()>& prepare) {
    return Candidate{name, [&algorithms, name, prepare] {
                       const Launch launch = prepare();
                       algorithms[name] = launch.algorithm;
                       return launch.run;
                     }};
  };
  constexpr double kSearchSeconds = 30;
  Launch best = fastest_of(setup,
                           std::vector{way("in turn", [&] { return prepare_layers(setup, layers, Technique::any); }),
                                       way("overlapped", [&] { return prepare_overlapped(setup, layers); })},
                           kSearchSeconds);
  best.algorithm = std::string(best.algorithm).append(kPartSeparator).append(algorithms[best.algorithm]);
  return best;
}

template <class Element>
Launch prepare_stack(const Setup& setup, Technique technique) {
  const Shape shape = shape_of(setup.problem);
  const Stack<Element> stack(setup);
  const bool fuses_input = shape.steps == 1 && shape.layers == 1 && technique == Technique::any;
  std::vector<OwnLayer<Element>> layers;
  for (Index index = 0; index < shape.layers; ++index) {
    const LayerTensors<Element> tensors = stack.layer(index);
    layers.push_back(
        {tensors, {stack.weights() + shape.layer(index).input_weights, nullptr, tensors.input, tensors.hidden}});
  }
  Workspace<Four<Element>> gates;
  const Index gate_count = layers.front().segment(0, segment_steps(layers.front())).gate_count();
  if (!fuses_input) gates = {setup, indexable({gate_count, kGates}) / kGates};
  for (OwnLayer<Element>& layer : layers) layer.gates = gates.data();
  const Launch forward = [&] {
    if (technique == Technique::overlap) return prepare_overlapped(setup, layers);
    return technique == Technique::any ? prepare_best(setup, layers) : prepare_layers(setup, layers, technique);
  }();
  return {[stack, gates, run = forward.run] { run(); }, forward.algorithm};
}

template <Technique kTechnique>
Implementation describe(const char* name, const std::vector<std::string>& operations) {
  const auto prepare = [](const Setup& setup) {
    return with_element(setup.problem, [&]<class Element>() { return prepare_stack<Element>(setup, kTechnique); });
  };
  return {.name = name,
          .operations = operations,
          .precisions = {Precision::fp32, Precision::fp32e, Precision::fp16, Precision::bf16},
          .prepare = prepare,
          .extensions = {"directions"}};
}

const Register kBest([] { return describe<Technique::any>("cuda", {"lstm_step", "lstm_seq"}); });
const Register kStep([] { return describe<Technique::step>("cuda-step", {"lstm_seq"}); });
const Register kGrid([] { return describe<Technique::grid>("cuda-grid", {"lstm_seq"}); });
const Register kCluster([] { return describe<Technique::cluster>("cuda-cluster", {"lstm_seq"}); });
const Register kOverlap([] { return describe<Technique::overlap>("cuda-overlap", {"lstm_seq"}); });

}  // namespace

template <class Element>
Launch prepare_layer(const Setup& setup, const OwnLayer<Element>& layer, const InputWeights<Element>& input_weights,
                     const std::string& label, Technique technique) {
  const Launch recurrence = prepare_recurrence(setup, layer, technique);
  Sequence sequence(setup);
  sequence.add(prepare_projection(setup, layer, input_weights, label, recurrence));
  sequence.add(recurrence);
  return sequence.launch();
}

template Launch prepare_layer(const Setup&, const OwnLayer<float>&, const InputWeights<float>&, const std::string&,
                              Technique);
template Launch prepare_layer(const Setup&, const OwnLayer<__half>&, const InputWeights<__half>&, const std::string&,
                              Technique);
template Launch prepare_layer(const Setup&, const OwnLayer<__nv_bfloat16>&, const InputWeights<__nv_bfloat16>&,
                              const std::string&, Technique);

}  // namespace bench::lstm
