#include "bench/worker/calibration.hpp"

#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/sdk/stopwatch.hpp"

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

/// One byte of each cache line, shared out among the threads of the enclosing region.
void touch_lines(std::span<const char> bytes) {
  constexpr std::size_t kLine = 64;
  const volatile char* data = bytes.data();
#pragma omp for schedule(static) nowait
  for (std::size_t i = 0; i < bytes.size(); i += kLine) static_cast<void>(data[i] + 0);
}

/// Whole nanoseconds. The first try only wakes the threads and fills the caches.
double probe_time(const std::function<void()>& load) {
  load();
  return std::ceil(1e9 * seconds_of(load));
}

double arithmetic_probe(int threads) {
  return probe_time([&] {
#pragma omp parallel num_threads(threads)
    fixed_load();
  });
}

/// The threads take turns, since a neighbour may keep the core of any one busy.
double lone_probe(int threads) {
  static int calls = 0;
  const int turn = calls++ % threads;
  double time = 0;
#pragma omp parallel num_threads(threads)
  if (omp_get_thread_num() == turn % omp_get_num_threads()) time = probe_time(fixed_load);
  return time;
}

/// Reads more than a core's own caches hold, and so meets what the cores share with their neighbours.
double memory_probe(int threads) {
  constexpr std::size_t kBytesAThread = 4U << 20U;
  static std::vector<char> bytes;
  const std::size_t size = kBytesAThread * threads;
  if (bytes.size() < size) bytes.resize(size, 1);
  const auto read = [&] {
#pragma omp parallel num_threads(threads)
    touch_lines(std::span(bytes).first(size));
  };
  // A last-level cache takes several passes to keep the lines.
  return std::min(probe_time(read), probe_time(read));
}

double launch_probe(Device& device) {
  constexpr int kLaunches = 16;
  constexpr Index kBytes = 256;
  const Memory target = device.allocate(kBytes);
  return probe_time([&] {
    for (int i = 0; i < kLaunches; ++i) device.fill(target.get(), 0, kBytes);
    device.synchronize();
  });
}

}  // namespace

Sample probe_host(Device& device, bool on_gpu, int threads) {
  if (on_gpu) return {.launch_probe = launch_probe(device)};
  // First, so that the other probes wake the threads that had to wait.
  const double alone = lone_probe(threads);
  return {.arithmetic_probe = arithmetic_probe(threads), .memory_probe = memory_probe(threads), .lone_probe = alone};
}

std::vector<double> read_samples(std::span<const std::span<const char>> tensors, int threads) {
  constexpr int kSamples = 5;
  constexpr std::size_t kLongestRead = 128U << 20U;  // Of one tensor: past the caches, and still quick.
  constexpr std::size_t kSampleBytes = 32U << 20U;
  constexpr std::size_t kMostPasses = 1000;
  std::size_t total = 1;
  for (const auto& tensor : tensors) total += tensor.size();
  const std::size_t passes = std::min(kMostPasses, 1 + kSampleBytes / total);
  std::vector<double> seconds(kSamples);
  for (double& sample : seconds) {
    sample = seconds_of([&] {
#pragma omp parallel num_threads(threads)
      for (std::size_t pass = 0; pass < passes; ++pass) {
        for (const auto& tensor : tensors) touch_lines(tensor.first(std::min(tensor.size(), kLongestRead)));
      }
    });
  }
  return seconds;
}

}  // namespace bench
