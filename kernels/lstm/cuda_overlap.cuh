// Overlaps the layers of a stack. The sequence is cut into segments, each layer has its own stream, and a layer starts
// a segment as soon as the layer below has finished it. That pays where one layer leaves most of the card idle.
// Limits: only the cluster recurrence is used. The grid recurrence spins on other blocks, which is unsafe when several
// launches share the card.
#pragma once

#include "kernels/backends/cuda/side_stream.hpp"
#include "kernels/lstm/cuda_layer.cuh"

namespace bench::lstm {

template <class Element>
Launch prepare_overlapped(const Setup& setup, std::vector<OwnLayer<Element>> layers) {
  constexpr int kSegments = 4;
  constexpr std::size_t kMostLayers = 16;
  if (layers.size() < 2 || layers.size() > kMostLayers || layers.front().directions > 1)
    throw Unsupported("overlapping takes 2 to 16 layers in one direction");
  struct LayerStream {
    std::shared_ptr<gpu::SideStream> side;
    gpu::Workspace<gpu::Four<Element>> gates;
    gpu::Workspace<Element> y;
    std::vector<std::pair<Launch, gpu::StreamEvent>> segments;
  };
  std::vector<LayerStream> streams;
  Sequence tuning(setup);
  for (std::size_t index = 0; index < layers.size(); ++index) {
    // Layers that run at the same time each need their own workspace.
    OwnLayer<Element>& layer = layers[index];
    const int length = ceil_div(layer.steps, kSegments);
    const bool is_top = index + 1 == layers.size();
    LayerStream& own = streams.emplace_back(LayerStream{std::make_shared<gpu::SideStream>(*setup.device),
                                                        {setup, layer.segment(0, length).gate_count()},
                                                        {setup, is_top ? 0 : layer.steps * layer.state()}});
    layer.gates = own.gates.data();
    if (!is_top) layers[index + 1].x = layer.y = own.y.data();

    const InputWeights<Element> weights(setup, layer);
    for (int first = 0; first < layer.steps; first += length) {
      const OwnLayer<Element> segment = layer.segment(first, length);
      const Launch tuned = prepare_layer(tuning.setup(), segment, weights, layer_label(index), Technique::cluster);
      tuning.add({[] {}, tuned.algorithm});
      setup.device->synchronize();
      Setup on_side_stream = setup;
      on_side_stream.device = own.side.get();
      on_side_stream.choice = tuned.algorithm;
      own.segments.emplace_back(prepare_layer(on_side_stream, segment, weights, layer_label(index), Technique::cluster),
                                gpu::StreamEvent());
      own.side->synchronize();
    }
  }

  const auto run = [streams, start = gpu::StreamEvent(), stream = gpu::stream_of(setup)] {
    start.record(stream);
    for (std::size_t segment = 0; segment < streams.front().segments.size(); ++segment) {
      const gpu::StreamEvent* below = &start;
      for (const LayerStream& own : streams) {
        const auto& [launch, done] = own.segments[segment];
        below->await(static_cast<cudaStream_t>(own.side->stream()));
        launch.run();
        done.record(static_cast<cudaStream_t>(own.side->stream()));
        below = &done;
      }
    }
    streams.back().segments.back().second.await(stream);
  };
  return {run, tuning.launch().algorithm};
}

}  // namespace bench::lstm
