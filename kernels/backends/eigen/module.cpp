#include <array>
#include <atomic>
#include <cstring>
#include <limits>

#include "kernels/backends/eigen/arrays.hpp"
#include "kernels/backends/eigen/team.hpp"
#include "kernels/sdk/backend.hpp"
#include "kernels/sdk/stopwatch.hpp"

namespace bench::eigen {
namespace {

/// A team's fp32 FLOP/s on nothing but independent multiply-adds in registers. Its threads take the work in pieces, or
/// one that shares its core would set the pace of all.
double team_peak_flops(int threads) {
  constexpr int kChains = 12;
  constexpr int kSteps = 5'000;
  constexpr int kPiecesAThread = 40;
  constexpr int kTries = 10;
  const auto multiply_and_add = [] {
    volatile float opaque = 0.5F;
    const float factor = opaque;
    std::array<Lanes<float>, kChains> chains;
    for (Lanes<float>& chain : chains) chain.setConstant(static_cast<float>(opaque));
    for (int step = 0; step < kSteps; ++step) {
#pragma GCC unroll 12
      for (int i = 0; i < kChains; ++i) chains[i] = chains[i] * factor + factor;
    }
    for (const Lanes<float>& chain : chains) opaque = std::min(factor, chain.sum());
  };
  double best = std::numeric_limits<double>::infinity();
  for (int attempt = 0; attempt < kTries; ++attempt) {
    std::atomic<int> pieces_left = kPiecesAThread * threads;
    const auto take_pieces = [&](Member /*member*/) {
      while (--pieces_left >= 0) multiply_and_add();
    };
    best = std::min(best, seconds_of([&] { run_team(threads, take_pieces); }));
  }
  return 2.0 * kChains * kSteps * kLanes<float> * kPiecesAThread * threads / best;
}

double share_of_fp32_rate(Precision precision) { return precision == Precision::fp64 ? 0.5 : 1; }

/// Touches large buffers from all threads, so that their pages land near the threads that will use them.
class ThreadedDevice : public HostDevice {
 public:
  explicit ThreadedDevice(int threads) : threads_(threads) {}

  void copy(void* to, const void* from, Index bytes) override {
    in_shares(bytes, [&](Range part) {
      std::memcpy(static_cast<char*>(to) + part.begin, static_cast<const char*>(from) + part.begin, part.size());
    });
  }
  void fill(void* to, unsigned char byte, Index bytes) override {
    in_shares(bytes, [&](Range part) { std::memset(static_cast<char*>(to) + part.begin, byte, part.size()); });
  }
  void sweep(const void* from, Index bytes) override {
    in_shares(bytes, [&](Range part) { HostDevice::sweep(static_cast<const char*>(from) + part.begin, part.size()); });
  }
  double least_seconds(double flops, Precision precision) override {
    constexpr double kMatrixUnitGain = 16;  // The most that a library gets out of bf16.
    if (below_fp32(precision)) flops /= kMatrixUnitGain;
    // As if no thread shared a core or lost clock to the others.
    if (ideal_flops_ == 0) ideal_flops_ = team_peak_flops(1) * threads_;
    return flops / (ideal_flops_ * share_of_fp32_rate(precision));
  }
  std::optional<double> peak_flops(Precision precision) override {
    if (below_fp32(precision)) return std::nullopt;
    return team_peak_flops(threads_) * share_of_fp32_rate(precision);
  }

 private:
  void in_shares(Index bytes, const std::function<void(Range)>& action) const {
    constexpr Index kPage = 4096;
    run_team(bytes > kPage * threads_ ? threads_ : 1, [&](Member member) { action(member.share(bytes, kPage)); });
  }

  int threads_;
  double ideal_flops_ = 0;
};

std::string eigen_version() {
  // From version 5 on, the "world" number stays at 3 and the other three say it all.
#ifdef EIGEN_VERSION_STRING
  return EIGEN_VERSION_STRING;
#else
  return std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION) + "." +
         std::to_string(EIGEN_MINOR_VERSION);
#endif
}

const Register kModule([](Backend& backend) {
  backend.name = "eigen";
  backend.role = BackendRole::own;
  backend.versions = [] { return std::map<std::string, std::string>{{"eigen", eigen_version()}}; };
  backend.open_device = [](const DeviceOptions& options) { return std::make_unique<ThreadedDevice>(options.threads); };
});

}  // namespace
}  // namespace bench::eigen
