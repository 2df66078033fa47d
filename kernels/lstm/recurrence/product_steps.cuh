// A pass in which each step is one of the plain products, followed by a pointwise kernel. It wins where the batch and
// the layer are so large that only the product's rate matters. pass.cuh has the terms.
// Mapping: a thread has one unit of one batch row (x) in one direction (z).
// Limits: 32-bit indices. The sums are rounded to the element type.
#pragma once

#include "kernels/backends/cuda/early_launch.cuh"
#include "kernels/lstm/plain_product.cuh"
#include "kernels/lstm/recurrence/weights.cuh"

namespace bench::lstm {

/// The same operand and result serve every step, so that one prepared product does.
template <class Element>
struct StepOperands {
  Element* inputs;  ///< [direction, batch, depth]: x, if the step multiplies that itself, and then the messages.
  Element* sums;    ///< [direction, batch, columns]
  float* carries;
  int x_depth, depth, columns;
};

/// Mapping: a thread has one vector of the inputs.
template <class Element>
__global__ void gather_first_inputs(Rows<Element> x, Rows<Element> messages, int batch, StepOperands<Element> to) {
  constexpr int kSize = gpu::Vector<Element>::kSize;
  gpu::wait_for_earlier_kernels();
  if constexpr (sizeof(Element) == 2) gpu::admit_next_kernel();
  const int row = gpu::grid_thread() / (to.depth / kSize);
  const int k = gpu::grid_thread() % (to.depth / kSize) * kSize;
  if (row >= batch) return;
  const Rows<Element>& from = k < to.x_depth ? x : messages;
  gpu::store_vector(to.inputs + (blockIdx.z * batch + row) * to.depth + k,
                    gpu::load_in_row(from.at(blockIdx.z, row), k < to.x_depth ? k : k - to.x_depth, from.length));
}

template <class Pass>
__global__ void finish_product(Pass pass, int step, StepOperands<typename Pass::Element> operands) {
  using Element = typename Pass::Element;
  const auto& layer = pass.layer;
  const int index = gpu::grid_thread();
  const Site site{static_cast<int>(blockIdx.z), step, index / layer.hidden, index % layer.hidden};
  gpu::wait_for_earlier_kernels();
  // Blocks that start early share out unevenly, which costs a long fp32 product more than it gains.
  if constexpr (sizeof(Element) == 2) gpu::admit_next_kernel();
  if (site.row >= layer.batch) return;
  const int row = site.direction * layer.batch + site.row;
  const Element* const own = operands.sums + row * operands.columns + site.unit * kColumnsPerUnit<Pass>;
  typename Pass::Sums sums;
  if constexpr (kColumnsPerUnit<Pass> == 1) {
    sums = *own;
  } else {
    sums = gpu::widened<Element>(*reinterpret_cast<const gpu::Four<Element>*>(own));
  }
  float* const carry = operands.carries + layer.state_index(site);
  const auto result =
      Pass::advance(Pass::prepare(pass.load(pass.place(site)), pass.constants(site.direction, site.unit)), sums,
                    step == 0 ? pass.first_carry(site) : *carry);
  pass.store(pass.place(site), result);
  if (step + 1 == layer.steps) return pass.close(site, result);
  *carry = result.carry;
  reinterpret_cast<typename Pass::Message*>(operands.inputs + row * operands.depth)[site.unit] = result.message;
}

/// `x` is empty unless the one step multiplies it itself.
template <class Pass, class Element = typename Pass::Element>
Launch prepare_product_steps(const Setup& setup, const Pass& pass, Rows<Element> x) {
  constexpr int kThreads = 256;
  constexpr int kSize = gpu::Vector<Element>::kSize;
  constexpr bool kIsKMajor = sizeof(Element) == 2;
  const int batch = pass.layer.batch;
  const int directions = pass.layer.directions;
  WeightMatrix<Element> matrix = pass.weights();
  matrix.input_depth = round_up(x.length, kSize);
  const int depth = matrix.input_depth + round_up(pass.layer.hidden * kSentPerUnit<Pass>, kSize);
  const int columns = round_up(pass.layer.hidden * kColumnsPerUnit<Pass>, kSize);
  const PackedWeights weights(setup, matrix, MatrixOrder<kIsKMajor>{kIsKMajor ? depth : columns}, directions, columns,
                              depth);
  const auto inputs = gpu::scratch<Element>(setup, "step inputs", gpu::indexable({directions, batch, depth}));
  const auto sums = gpu::scratch<Element>(setup, "step sums", gpu::indexable({directions, batch, columns}));
  const gpu::Workspace<float> carries(setup, directions * pass.layer.state());

  Sequence products(setup);
  for (int direction = 0; direction < directions; ++direction) {
    const Element* right = reinterpret_cast<const Element*>(weights.data()) + direction * columns * depth;
    products.add(prepare_plain<Element>(products.setup(), std::string(Pass::kLabel) + "each ",
                                        {batch,
                                         columns,
                                         depth,
                                         {inputs.data() + direction * batch * depth, batch, depth, true},
                                         {right, columns, depth, kIsKMajor},
                                         sums.data() + direction * batch * columns},
                                        Spread::wide));
  }
  const Launch multiply = products.launch();
  const auto grid = [directions, stream = gpu::stream_of(setup)](Index threads) {
    return gpu::Grid{dim3(gpu::blocks_for(threads, kThreads), 1, directions), kThreads, stream};
  };
  const auto run = [=, x_depth = matrix.input_depth] {
    const StepOperands<Element> operands{inputs.data(), sums.data(), carries.data(), x_depth, depth, columns};
    weights.refresh();
    gpu::launch_early(gather_first_inputs<Element>, grid(batch * depth / kSize), x, pass.messages(0), batch, operands);
    for (int step = 0; step < pass.layer.steps; ++step) {
      multiply.run();
      gpu::launch_early(finish_product<Pass>, grid(pass.layer.state()), pass, step, operands);
    }
  };
  return {run, multiply.algorithm};
}

/// The fastest of the fused kernels, or of those and the plain products where the sizes give these a chance.
template <class Pass>
Launch fastest_recurrence(const Setup& setup, const Pass& pass, const std::vector<Candidate>& fused,
                          Rows<typename Pass::Element> x = {}) {
  constexpr int kLargeBatch = 96;
  constexpr int kLargeLayer = 512;
  if (pass.layer.batch < kLargeBatch || pass.layer.hidden < kLargeLayer || gpu::kernel_capability() < 80)
    return fastest_of(setup, fused);
  const std::string label = Pass::kLabel;
  return gpu::fastest_way(setup, {{label + "fused", [&] { return fastest_of(setup, fused); }},
                                  {label + "by products", [&] { return prepare_product_steps(setup, pass, x); }}});
}

}  // namespace bench::lstm
