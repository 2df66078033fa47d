// Layers side by side: the sequence is cut into stretches, each layer has a stream, and a layer starts a stretch as
// soon as the one below has finished it. That pays where a layer leaves most of the card idle, so it takes only the
// cluster recurrence, whose blocks also never spin on ones that may not be running.
#pragma once

#include "kernels/backends/cuda/side_stream.hpp"
#include "kernels/lstm/cuda_layer.cuh"

namespace bench::lstm {

/// Steps [first, first + count) as a layer of their own. The cell state passes through `last_cell`.
template <class Element>
OwnLayer<Element> stretch_of(OwnLayer<Element> layer, int first, int count) {
  if (first > 0) layer.first_cell = layer.last_cell;
  if (first + count < layer.steps) layer.last_hidden = nullptr;
  layer.first_hidden = layer.hidden_before(first);
  layer.x += first * layer.batch * layer.input;
  layer.y += first * layer.state();
  layer.gates += first * layer.state();
  layer.steps = count;
  return layer;
}

template <class Element>
Launch prepare_overlapped(const Setup& setup, std::vector<OwnLayer<Element>> layers) {
  constexpr int kStretches = 4;
  constexpr std::size_t kMostLayers = 16;
  if (layers.size() < 2 || layers.size() > kMostLayers) throw Unsupported("overlapping takes 2 to 16 layers");
  struct Lane {
    std::shared_ptr<gpu::SideStream> side;
    gpu::Workspace<float4> gates;
    gpu::Workspace<Element> y;
    std::vector<std::pair<Launch, gpu::Milestone>> stretches;
  };
  std::vector<Lane> lanes;
  Sequence tuning(setup);
  for (std::size_t index = 0; index < layers.size(); ++index) {
    // Layers that run at once cannot take turns with one workspace.
    OwnLayer<Element>& layer = layers[index];
    const bool is_top = index + 1 == layers.size();
    Lane& lane = lanes.emplace_back(Lane{std::make_shared<gpu::SideStream>(*setup.device),
                                         {setup, layer.steps * layer.state()},
                                         {setup, is_top ? 0 : layer.steps * layer.state()}});
    layer.gates = lane.gates.data();
    if (!is_top) layers[index + 1].x = layer.y = lane.y.data();

    for (int first = 0, length = ceil_div(layer.steps, kStretches); first < layer.steps; first += length) {
      const OwnLayer<Element> stretch = stretch_of(layer, first, std::min(length, layer.steps - first));
      const Launch tuned = prepare_layer(tuning.setup(), stretch, index == 0, Technique::cluster);
      tuning.add({[] {}, tuned.algorithm});
      setup.device->synchronize();
      Setup beside = setup;
      beside.device = lane.side.get();
      beside.choice = tuned.algorithm;
      lane.stretches.emplace_back(prepare_layer(beside, stretch, index == 0, Technique::cluster), gpu::Milestone());
      lane.side->synchronize();
    }
  }

  const auto run = [lanes, start = gpu::Milestone(), stream = gpu::stream_of(setup)] {
    start.mark(stream);
    for (std::size_t stretch = 0; stretch < lanes.front().stretches.size(); ++stretch) {
      const gpu::Milestone* below = &start;
      for (const Lane& lane : lanes) {
        const auto& [launch, done] = lane.stretches[stretch];
        below->await(static_cast<cudaStream_t>(lane.side->stream()));
        launch.run();
        done.mark(static_cast<cudaStream_t>(lane.side->stream()));
        below = &done;
      }
    }
    lanes.back().stretches.back().second.await(stream);
  };
  return {run, tuning.launch().algorithm};
}

}  // namespace bench::lstm
