#include "kernels/backends/cuda/kernel.cuh"
#include "kernels/backends/cuda/stream_kernels.hpp"

namespace bench::gpu {
namespace {

__global__ void read_words(const volatile long long* words, Index count) {
  if (grid_thread() < count) static_cast<void>(words[grid_thread()] + 0);
}

__global__ void wait_until_open(volatile Gate* gate) {
  constexpr long long kMostCycles = 20'000'000;
  const long long start = clock64();
  while (gate->is_open == 0) {
    if (clock64() - start < kMostCycles) continue;
    gate->timeouts = gate->timeouts + 1;
    return;
  }
}

}  // namespace

int kernel_capability() {
  // A worker keeps to one card.
  static const int capability = [] {
    cudaFuncAttributes attributes{};
    const cudaError_t status = cudaFuncGetAttributes(&attributes, wait_until_open);
    if (means_no_code(status)) {
      static_cast<void>(cudaGetLastError());
      return 0;
    }
    check(status, "cudaFuncGetAttributes");
    return attributes.ptxVersion;
  }();
  return capability;
}

void sweep_memory(const void* from, Index bytes, cudaStream_t stream) {
  constexpr int kThreads = 256;
  const Index count = bytes / static_cast<Index>(sizeof(long long));
  launch(read_words, {blocks_for(count, kThreads), kThreads, stream}, static_cast<const long long*>(from), count);
}

void hold_stream(volatile Gate* gate, cudaStream_t stream) { launch(wait_until_open, {1, 1, stream}, gate); }

}  // namespace bench::gpu
