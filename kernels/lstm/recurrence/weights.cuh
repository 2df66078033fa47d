// A layer's weights as a matrix of columns, and their copies in the order in which a kernel reads them.
// Mapping: a thread gathers and stores one 16-byte vector of a copy.
#pragma once

#include <typeinfo>

#include "kernels/backends/cuda/shared_workspace.hpp"
#include "kernels/lstm/cell.cuh"
#include "kernels/lstm/recurrence/pass.cuh"

namespace bench::lstm {

/// One layer's weights and biases, as kernels/rnn/problem.hpp lays them out.
template <class Element>
struct Parameters {
  const Element* constant;  ///< In inference.
  const float* trained;     ///< In training, where they are fp32 and change between launches.
  int input, hidden;

  __device__ float operator[](int at) const {
    return trained != nullptr ? trained[at] : static_cast<float>(constant[at]);
  }
  [[nodiscard]] bool change() const { return trained != nullptr; }
  [[nodiscard]] __host__ __device__ int input_weights(int direction) const {
    return direction * kGates * hidden * (input + hidden + 1);
  }
  [[nodiscard]] __device__ int recurrent_weights(int direction) const {
    return input_weights(direction) + kGates * hidden * input;
  }
  [[nodiscard]] __device__ int bias(int direction) const {
    return recurrent_weights(direction) + kGates * hidden * hidden;
  }
};

/// The columns go unit by unit, so that a unit's four gates are neighbours. The input weights take the first
/// `input_depth` of the depth, and the recurrent ones follow. Everything beyond the weights is zero.
template <class Element>
struct WeightMatrix {
  Parameters<Element> parameters;
  int input_depth = 0;
  bool is_transposed = false;

  __device__ float operator()(int direction, int column, int k) const {
    const int hidden = parameters.hidden;
    const int gate = is_transposed ? k : column;
    const int along = is_transposed ? column : k;
    const bool is_input = along < input_depth;
    const int length = is_input ? parameters.input : hidden;
    const int at = is_input ? along : along - input_depth;
    if (gate >= kGates * hidden || at >= length) return 0;
    return parameters[(is_input ? parameters.input_weights(direction) : parameters.recurrent_weights(direction)) +
                      (gate % kGates * hidden + gate / kGates) * length + at];
  }
};

/// A plain matrix with rows of this length.
template <bool kIsKMajor>
struct MatrixOrder {
  int length;

  __device__ int2 operator()(int vector, int element, int size) const {
    const int row = vector * size / length;
    const int along = vector * size % length + element;
    return kIsKMajor ? int2{row, along} : int2{along, row};
  }
};

/// `order(vector, element, vector's size)` gives the column (x) and the depth (y) of each element of the copy.
template <class Element, class Order>
__global__ void pack_weights(WeightMatrix<Element> weights, Order order, int vectors, uint4* packed) {
  constexpr int kSize = gpu::Vector<Element>::kSize;
  if (gpu::grid_thread() >= vectors) return;
  const int index = gpu::grid_thread();
  gpu::Vector<Element> vector;
#pragma unroll
  for (int i = 0; i < kSize; ++i) {
    const int2 at = order(index, i, kSize);
    vector.at[i] = weights(blockIdx.y, at.x, at.y);
  }
  packed[blockIdx.y * vectors + index] = gpu::bits_of(vector);
}

/// Owns a copy for each direction, one after the other.
class PackedWeights {
 public:
  template <class Element, class Order>
  PackedWeights(const Setup& setup, const WeightMatrix<Element>& weights, Order order, int directions, Index columns,
                Index depth)
      : change_(weights.parameters.change()),
        copy_(setup, key_of(setup, weights, order, columns, depth),
              gpu::indexable({directions, columns, depth}) / gpu::Vector<Element>::kSize) {
    constexpr int kThreads = 256;
    const int vectors = gpu::narrow(columns * depth / gpu::Vector<Element>::kSize);
    pack_ = [=, to = copy_.data(), stream = gpu::stream_of(setup)] {
      gpu::launch(pack_weights<Element, Order>,
                  {dim3(gpu::blocks_for(vectors, kThreads), directions), kThreads, stream}, weights, order, vectors,
                  to);
    };
    pack_();
    setup.device->synchronize();  // A kernel that is launched early reads the copy without waiting.
  }

  /// Queues a new copy if the weights change between launches, and says whether it did.
  bool refresh() const {  // NOLINT(modernize-use-nodiscard)
    if (change_) pack_();
    return change_;
  }

  [[nodiscard]] const uint4* data() const { return copy_.data(); }

 private:
  /// A layer's segments share their copy. In training all layers' recurrences do, since each packs just before it runs.
  template <class Element, class Order>
  static std::string key_of(const Setup& setup, const WeightMatrix<Element>& weights, Order order, Index columns,
                            Index depth) {
    const Parameters<Element>& from = weights.parameters;
    if (from.change() && weights.input_depth == 0)
      return gpu::workspace_key("recurrent weights", gpu::stream_of(setup));
    return gpu::workspace_key(typeid(Order).name(), from, weights.input_depth, order, columns, depth);
  }

  bool change_;
  gpu::SharedWorkspace<uint4> copy_;
  std::function<void()> pack_;
};

}  // namespace bench::lstm
