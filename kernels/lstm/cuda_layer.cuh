// The parts of the own LSTM kernels, and how a layer is put together from them.
#pragma once

#include <string>
#include <vector>

#include "kernels/api/text.hpp"
#include "kernels/api/tuning.hpp"
#include "kernels/lstm/layer_flow.cuh"

namespace bench::lstm {

/// A layer with the workspace of the own kernels.
template <class Element>
struct OwnLayer : LayerFlow<Element> {
  /// [steps,batch,hidden]: each unit's four input sums. Null makes a step kernel multiply x itself.
  float4* gates = nullptr;
  bool keeps_gates = false;  ///< Replaces the sums with the activated gates, for the backward pass.
};

/// Queues all the steps of a layer, of the sizes that it was made for.
template <class Element>
using Recurrence = std::function<void(const OwnLayer<Element>&)>;
template <class Element>
using Recurrences = std::vector<Variant<Recurrence<Element>>>;

/// Which recurrences to choose among.
enum class Technique : std::uint8_t { any, step, grid, cluster };

/// One fused launch a step. Every layer that will be run is in `layers`.
template <class Element>
Recurrences<Element> step_recurrences(const Setup& setup, const std::vector<OwnLayer<Element>>& layers);

/// One launch for all steps, with the weights held on the chip; empty where they do not fit.
template <class Element>
Recurrences<Element> persistent_recurrences(const Setup& setup, const OwnLayer<Element>& layer, Technique technique);

/// The forward pass through layers that differ only in their tensors and the width of their input.
template <class Element>
Launch prepare_layers(const Setup& setup, const std::vector<OwnLayer<Element>>& layers, Technique technique);

/// Runs the parts in order, and names each distinct algorithm once.
inline Launch in_sequence(const std::vector<Launch>& parts) {
  std::vector<std::string> names;
  for (const Launch& part : parts) {
    if (!part.algorithm.empty() && std::ranges::count(names, part.algorithm) == 0) names.push_back(part.algorithm);
  }
  return {[parts] {
            for (const Launch& part : parts) part.run();
          },
          join(names, kPartSeparator)};
}

}  // namespace bench::lstm
