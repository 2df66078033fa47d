#include "bench/worker/calibration.hpp"

#include <array>

#include "kernels/api/stopwatch.hpp"

namespace bench {
namespace {

/// Bound by the core's throughput, which is what a busy sibling thread or a lower clock takes away. The vectors are
/// spelt out, so that the compiler has no choice to make.
void fixed_load() {
  using Four = float __attribute__((vector_size(16)));
  constexpr int kPasses = 2000;
  constexpr std::size_t kVectors = 512;
  std::array<Four, kVectors> sums{};
  std::array<Four, kVectors> steps{};
  for (int pass = 0; pass < kPasses; ++pass) {
    asm volatile("" : : "r"(sums.data()), "r"(steps.data()) : "memory");
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kVectors; ++i) sums[i] = sums[i] * 0.5F + steps[i];
  }
}

}  // namespace

std::vector<double> calibration_samples(int threads) {
  constexpr int kSamples = 7;
  std::vector<double> seconds(kSamples);
  for (double& sample : seconds) {
    sample = seconds_of([&] {
#pragma omp parallel num_threads(threads)
      fixed_load();
    });
  }
  return seconds;
}

}  // namespace bench
