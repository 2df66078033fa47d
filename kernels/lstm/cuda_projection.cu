// Multiplies the inputs of all steps with their weights, in one product for each direction. The step kernel
// serves for a short sequence, since it starts sooner and takes rows of any alignment.
#include "kernels/lstm/cuda_layer.cuh"
#include "kernels/lstm/plain_product.cuh"
#include "kernels/matmul/padded.cuh"

namespace bench::lstm {
namespace {

using namespace gpu;

template <class Element>
Launch prepare_products(const Setup& setup, const OwnLayer<Element>& layer, const InputWeights<Element>& weights,
                        const std::string& label) {
  const Index columns = kGates * layer.units();
  Sequence sequence(setup);
  sequence.add({[weights] { weights.refresh(); }});
  const MatrixOperand<Element> x =
      StoredOperand<Element>{"copy of the inputs", {layer.x, layer.rows(), layer.input, true}}.aligned(sequence);
  for (int direction = 0; direction < layer.directions; ++direction) {
    sequence.add(prepare_plain<Element>(sequence.setup(), label,
                                        {layer.rows(),
                                         columns,
                                         weights.depth(),
                                         x,
                                         {weights.data(direction), columns, weights.depth(), weights.kIsKMajor},
                                         reinterpret_cast<Element*>(layer.gates) + direction * layer.rows() * columns,
                                         direction + 1 == layer.directions},
                                        Spread::narrow));
  }
  return sequence.launch();
}

}  // namespace

template <class Element>
InputWeights<Element>::InputWeights(const Setup& setup, const OwnLayer<Element>& layer)
    : columns_(kGates * layer.units()),
      depth_(round_up(layer.input, Vector<Element>::kSize)),
      packed_(setup, WeightMatrix<Element>{layer.parameters, depth_},
              MatrixOrder<kIsKMajor>{kIsKMajor ? depth_ : columns_}, layer.directions, columns_, depth_) {}

template <class Element>
Launch prepare_projection(Setup setup, const OwnLayer<Element>& layer, const InputWeights<Element>& weights,
                          const std::string& label, const Launch& recurrence) {
  constexpr int kFewRows = 512;
  const auto by_products = [&] { return prepare_products(setup, layer, weights, label); };
  if (layer.rows() > kFewRows || layer.parameters.change()) return by_products();
  // A short product is timed with the recurrence, which can load its weights meanwhile if the product leaves it room.
  setup.tune = [tune = setup.tune, then = recurrence.run](TuningTask task) {
    task.run = [run = task.run, then] {
      run();
      then();
    };
    tune(task);
  };
  return fastest_way(setup,
                     {{label + "as a step", [&] { return fastest_of(setup, step_projections(setup, layer, label)); }},
                      {label + "as a product", by_products}});
}

#define BENCH_INSTANTIATE(Element)                                                                  \
  template class InputWeights<Element>;                                                             \
  template Launch prepare_projection(Setup, const OwnLayer<Element>&, const InputWeights<Element>&, \
                                     const std::string&, const Launch&)

BENCH_INSTANTIATE(float);
BENCH_INSTANTIATE(__half);
BENCH_INSTANTIATE(__nv_bfloat16);
#undef BENCH_INSTANTIATE

}  // namespace bench::lstm
