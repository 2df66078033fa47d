// One LSTM step in one launch: [x h] · [Wx Wh]ᵀ with the cell's arithmetic as its last act.
// For large batches that is the tiled product. For small ones the weights' bandwidth is all that counts, so a block
// streams one unit's four rows, 16 bytes a thread at a time, against a few batch rows.
#include "kernels/lstm/cuda_layer.cuh"
#include "kernels/lstm/cuda_operands.cuh"

namespace bench::lstm {
namespace {

using namespace gpu;

constexpr int kMostStreamThreads = 256;
constexpr int kLargestStreamBatch = 16;

template <class Element>
struct FinishStep {
  StepState<Element> state;
  const Element* bias;
  float4* gates;
  bool is_training;
  int hidden;

  __device__ __forceinline__ void operator()(int row, int column, float4 sums) const {
    const int unit = column / kGates;
    const int at = row * hidden + unit;
    sums = sums + gates_of(bias, unit, hidden);
    const Cell next = state.advance(at, gates == nullptr ? sums : sums + gates[at]);
    if (is_training) gates[at] = next.gates;
  }
};

template <class Element>
struct Step {
  using Inputs = Joined<Element, false>;
  using Weights = Joined<Element, true>;

  Step(const OwnLayer<Element>& layer, int step)
      : inputs(layer.gates == nullptr ? layer.x + step * layer.batch * layer.input : nullptr, input_depth(layer),
               layer.hidden_before(step), layer.hidden, layer.batch),
        weights(layer.gates == nullptr ? layer.input_weights : nullptr, input_depth(layer), layer.recurrent_weights,
                layer.hidden, kGates * layer.hidden),
        finish{layer.state_at(step), layer.bias, layer.gates == nullptr ? nullptr : layer.gates + step * layer.state(),
               layer.is_training, layer.hidden} {}

  static int input_depth(const OwnLayer<Element>& layer) { return layer.gates == nullptr ? layer.input : 0; }

  Inputs inputs;
  Weights weights;
  FinishStep<Element> finish;
};

template <class Element, int kRows, bool kAligned>
__global__ __launch_bounds__(kMostStreamThreads) void stream_weights(Step<Element> step) {
  constexpr int kSize = Vector<Element>::kSize;
  __shared__ float warp_sums[kMostStreamThreads / kWarp][kRows * kGates];
  const int column = blockIdx.x * kGates;
  const int top = blockIdx.y * kRows;
  float sums[kRows * kGates] = {};
#pragma unroll(kAligned ? 2 : 1)
  for (int k = threadIdx.x * kSize; k < step.inputs.first_depth + step.inputs.second_depth; k += blockDim.x * kSize) {
    Vector<Element> weights[kGates];
#pragma unroll
    for (int gate = 0; gate < kGates; ++gate)
      weights[gate] = fetch<kAligned>(step.weights, step.weights.line(column + gate), k);
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const Vector<Element> input = fetch<kAligned>(step.inputs, step.inputs.line(top + row), k);
#pragma unroll
      for (int i = 0; i < kGates * kSize; ++i) {
        sums[row * kGates + i % kGates] +=
            static_cast<float>(weights[i % kGates].at[i / kGates]) * static_cast<float>(input.at[i / kGates]);
      }
    }
  }

#pragma unroll
  for (int i = 0; i < kRows * kGates; ++i) {
    const float sum = warp_sum(sums[i]);
    if (threadIdx.x % kWarp == 0) warp_sums[threadIdx.x / kWarp][i] = sum;
  }
  __syncthreads();
  const int row = threadIdx.x;
  if (row >= kRows || top + row >= step.inputs.lines) return;
  float4 total{};
  for (unsigned warp = 0; warp < blockDim.x / kWarp; ++warp)
    total = total + gates_of(&warp_sums[warp][row * kGates], 0, 1);
  step.finish(top + row, column, total);
}

template <class Element>
std::function<void()> step_by_step(const OwnLayer<Element>& layer, auto kernel) {
  return [=] {
    for (int step = 0; step < layer.steps; ++step) kernel(Step<Element>(layer, step));
  };
}

template <class Element>
void add_streaming(const Setup& setup, const OwnLayer<Element>& layer, bool aligned,
                   std::vector<Candidate>& candidates) {
  const int rows = layer.batch == 1 && aligned ? 1 : 4;
  const auto kernel = !aligned    ? stream_weights<Element, 4, false>
                      : rows == 1 ? stream_weights<Element, 1, true>
                                  : stream_weights<Element, 4, true>;
  for (unsigned threads = kWarp; threads <= kMostStreamThreads; threads *= 2) {
    const Grid grid{dim3(layer.hidden, blocks_for(layer.batch, rows)), threads, stream_of(setup)};
    candidates.push_back({"step, streamed by " + std::to_string(threads), [=] {
                            return step_by_step(layer, [=](const Step<Element>& step) { launch(kernel, grid, step); });
                          }});
  }
}

}  // namespace

template <class Element>
std::vector<Candidate> step_recurrences(const Setup& setup, const OwnLayer<Element>& layer) {
  using Operands = Step<Element>;
  const Operands first(layer, 0);
  const bool aligned = first.inputs.aligned && first.weights.aligned;
  std::vector<Candidate> candidates;
  if (layer.batch <= kLargestStreamBatch) add_streaming(setup, layer, aligned, candidates);
  const ProductSizes sizes{layer.batch, kGates * layer.hidden, Operands::input_depth(layer) + layer.hidden};
  for (const auto& tiled : product_variants<typename Operands::Inputs, typename Operands::Weights, FinishStep<Element>>(
           setup, "step, ", sizes, aligned, StepLoops<Element>{})) {
    candidates.push_back({tiled.name, [=] {
                            return step_by_step(layer, [product = tiled.build()](const Operands& step) {
                              product(step.inputs, step.weights, step.finish);
                            });
                          }});
  }
  return candidates;
}

template std::vector<Candidate> step_recurrences(const Setup&, const OwnLayer<float>&);
template std::vector<Candidate> step_recurrences(const Setup&, const OwnLayer<__half>&);
template std::vector<Candidate> step_recurrences(const Setup&, const OwnLayer<__nv_bfloat16>&);

}  // namespace bench::lstm
