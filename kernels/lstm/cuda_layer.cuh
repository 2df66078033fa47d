// The parts of the own LSTM kernels, and how a layer is put together from them.
#pragma once

#include <string>
#include <vector>

#include "kernels/lstm/recurrence/weights.cuh"
#include "kernels/lstm/stack.cuh"
#include "kernels/sdk/tuning.hpp"

namespace bench::lstm {

/// A layer with the workspace of the own kernels.
template <class Element>
struct OwnLayer : LayerTensors<Element> {
  Parameters<Element> parameters;
  /// [directions,steps,batch,units()]: each unit's four input sums. Null makes the step kernel multiply x itself. In
  /// training the activated gates replace them.
  gpu::Four<Element>* gates = nullptr;
  /// In training, every cell state in the same shape, with one step of zeros before the first and after the last.
  float* cells = nullptr;

  /// Even, so that a row of gates is whole 16-byte vectors.
  [[nodiscard]] __host__ __device__ int units() const { return round_up(this->hidden, 2); }
  [[nodiscard]] Index gate_count() const { return Index{this->directions} * this->rows() * units(); }

  /// Up to `count` steps from `first` on, as a layer of their own, in one direction. The cell state passes through
  /// `last_cell`, and all segments use the same gates.
  [[nodiscard]] OwnLayer segment(int first, int count) const {
    OwnLayer part = *this;
    part.steps = std::min(count, this->steps - first);
    if (first + count < this->steps) part.last_hidden = nullptr;
    if (first == 0) return part;
    part.first_cell = this->last_cell;
    part.first_hidden = this->y + (first - 1) * this->state();
    part.x += first * this->batch * this->input;
    part.y += first * this->state();
    return part;
  }

  /// x if a step has to multiply it itself, and else empty.
  [[nodiscard]] Rows<Element> fused_input() const {
    return {this->x, gates == nullptr ? this->input : 0, this->input, 0};
  }

  [[nodiscard]] __device__ int state_index(const Site& site) const {
    return (site.direction * this->batch + site.row) * this->hidden + site.unit;
  }
  /// `pitch` is that of a row of outputs.
  [[nodiscard]] __device__ Place place(const Site& site, int time, int pitch) const {
    const int row = time * this->batch + site.row;
    return {(site.direction * this->rows() + row) * units() + site.unit,
            row * pitch + site.direction * this->hidden + site.unit};
  }
};

/// A layer's input weights for the plain products: in each direction a matrix of the gates' columns, unit by unit, and
/// a depth of whole 16-byte vectors.
template <class Element>
class InputWeights {
 public:
  /// Strict fp32 multiplies fastest with [depth,columns], and tensor cores with the transpose.
  static constexpr bool kIsKMajor = sizeof(Element) == 2;

  InputWeights(const Setup& setup, const OwnLayer<Element>& layer);

  void refresh() const { packed_.refresh(); }
  [[nodiscard]] int depth() const { return depth_; }
  [[nodiscard]] const Element* data(int direction) const {
    return reinterpret_cast<const Element*>(packed_.data()) + direction * columns_ * depth_;
  }

 private:
  int columns_, depth_;
  PackedWeights packed_;
};

/// Fills the layer's gates with the product of its inputs at all steps. `recurrence` is what will follow it.
template <class Element>
Launch prepare_projection(Setup setup, const OwnLayer<Element>& layer, const InputWeights<Element>& weights,
                          const std::string& label, const Launch& recurrence);

/// Which recurrences to choose among.
enum class Technique : std::uint8_t { any, step, grid, cluster, overlap };

/// One launch for all steps, with the weights in the registers of a cluster. Empty where they do not fit.
template <class Element>
std::vector<Candidate> cluster_recurrences(const Setup& setup, const OwnLayer<Element>& layer);

/// The same with the weights spread over the whole grid, for few batch rows.
template <class Element>
std::vector<Candidate> polled_recurrences(const Setup& setup, const OwnLayer<Element>& layer);

/// The same for many batch rows, on Hopper.
template <class Element>
std::vector<Candidate> pipelined_recurrences(const Setup& setup, const OwnLayer<Element>& layer);

/// One launch for each step.
template <class Element>
std::vector<Candidate> step_recurrences(const Setup& setup, const OwnLayer<Element>& layer);

/// The projection as one launch of the same kernel.
template <class Element>
std::vector<Candidate> step_projections(const Setup& setup, OwnLayer<Element> layer, const std::string& label);

/// Whether the recurrence may use tensor cores on fp32 tensors.
inline bool may_emulate(const Setup& setup) {
  return setup.problem.precision == Precision::fp32e && gpu::kernel_capability() >= 80;
}

/// Whether one launch for each step is worth trying beside these. It only wins where the arithmetic is long.
inline bool steps_may_win(const std::vector<Candidate>& persistent, Index batch) {
  constexpr Index kLargeBatch = 64;
  return persistent.empty() || batch >= kLargeBatch;
}

/// The forward pass through one layer. Layers with the same `label` share their choice of projection.
template <class Element>
Launch prepare_layer(const Setup& setup, const OwnLayer<Element>& layer, const InputWeights<Element>& input_weights,
                     const std::string& label, Technique technique);

inline const char* layer_label(Index index) { return index == 0 ? "input " : "upper "; }

}  // namespace bench::lstm
