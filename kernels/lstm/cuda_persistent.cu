// The forward pass on the persistent recurrence: a quad is one unit's four gates, the message is h, and a unit carries
// its cell state.
#include "kernels/lstm/cuda_layer.cuh"
#include "kernels/lstm/persistent/candidates.cuh"

namespace bench::lstm {
namespace {

template <class Stored>
struct ForwardPass {
  using Element = Stored;
  using Loaded = float4;
  static constexpr int kUnitsPerQuad = 1;
  static constexpr bool kIsBackward = false;
  struct Result {
    Element message;
    float carry;
    float4 gates;
  };

  __device__ Element weight(int unit, int gate, int k) const {
    return unit < layer.hidden && k < layer.hidden
               ? layer.recurrent_weights[(gate * layer.hidden + unit) * layer.hidden + k]
               : Element{};
  }
  __device__ gpu::Vector<Element> first_message(int row, int first) const {
    return gpu::load_in_row(layer.first_hidden + row * layer.hidden, first, layer.hidden);
  }
  __device__ float first_carry(int index) const { return layer.first_cell[index]; }
  __device__ float4 constants(int unit, int /*helper*/) const { return gates_of(layer.bias, unit, layer.hidden); }
  __device__ float4 load(int at) const { return layer.gates[at]; }
  __device__ static float4 combine(float4 input_sums, float4 bias) { return input_sums + bias; }

  __device__ static Result advance(float4 known, float4 sums, float old_cell) {
    const Cell next = next_cell(known + sums, old_cell);
    return {next.hidden, next.cell, next.gates};
  }

  __device__ void store(int at, int /*unit*/, const Result& result) const {
    layer.y[at] = result.message;
    if (!layer.is_training) return;
    layer.gates[at] = result.gates;
    layer.cells[at] = result.carry;
  }

  __device__ void close(int index, float cell) const {
    if (layer.last_cell != nullptr) layer.last_cell[index] = cell;
    if (layer.last_hidden != nullptr) layer.last_hidden[index] = layer.y[(layer.steps - 1) * layer.state() + index];
  }

  OwnLayer<Element> layer;
};

}  // namespace

template <class Element>
std::vector<Candidate> persistent_recurrences(const Setup& setup, const OwnLayer<Element>& layer, Technique technique) {
  const PersistentCandidates ways(setup, ForwardPass<Element>{layer}, layer.is_training);
  std::vector<Candidate> candidates;
  if constexpr (std::is_same_v<Element, float>) {
    if (technique != Technique::grid)
      ways.template add_in_cluster<SimtCore<8>, SimtCore<16>, SimtCore<32>, SimtCore<48>>(candidates);
    if (technique == Technique::cluster) return candidates;
    ways.template add_in_grid<SimtCore<16>, SimtCore<24>, SimtCore<32>, SimtCore<40>, SimtCore<48>>(candidates);
    // The further from the registers that weights lie, the more each row costs.
    if (candidates.empty()) ways.template add_in_grid<SimtCore<80, 4>>(candidates);
    if (candidates.empty()) ways.template add_in_grid<SimtCore<128, 3, 3>>(candidates);
  } else if (gpu::compute_capability() >= 80) {
    if (technique != Technique::grid)
      ways.template add_in_cluster<MmaCore<Element, 2>, MmaCore<Element, 4>, MmaCore<Element, 8>>(candidates);
    if (technique != Technique::cluster)
      ways.template add_in_grid<MmaCore<Element, 4>, MmaCore<Element, 8>, MmaCore<Element, 11, 1>,
                                MmaCore<Element, 10, 6>>(candidates);
  }
  return candidates;
}

template std::vector<Candidate> persistent_recurrences(const Setup&, const OwnLayer<float>&, Technique);
template std::vector<Candidate> persistent_recurrences(const Setup&, const OwnLayer<__half>&, Technique);
template std::vector<Candidate> persistent_recurrences(const Setup&, const OwnLayer<__nv_bfloat16>&, Technique);

}  // namespace bench::lstm
