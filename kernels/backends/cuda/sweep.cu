#include "kernels/backends/cuda/kernel.cuh"
#include "kernels/backends/cuda/sweep.hpp"

namespace bench::gpu {
namespace {

__global__ void read_words(const volatile long long* words, Index count) {
  if (grid_thread() < count) static_cast<void>(words[grid_thread()] + 0);
}

}  // namespace

void sweep_memory(const void* from, Index bytes, cudaStream_t stream) {
  constexpr int kThreads = 256;
  const Index count = bytes / static_cast<Index>(sizeof(long long));
  launch(read_words, {blocks_for(count, kThreads), kThreads, stream}, static_cast<const long long*>(from), count);
}

}  // namespace bench::gpu
