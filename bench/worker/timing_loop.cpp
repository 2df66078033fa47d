#include "bench/worker/timing_loop.hpp"

#include <benchmark/benchmark.h>

#include <exception>
#include <stdexcept>

namespace bench {
namespace {

struct Collector : benchmark::BenchmarkReporter {
  std::vector<double> seconds;

  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Iteration)
        seconds.push_back(run.real_accumulated_time / static_cast<double>(run.iterations));
    }
  }
};

std::vector<double> drive(const std::function<void(benchmark::State&)>& loop, Index iterations, int samples,
                          bool manual) {
  // Google Benchmark is not exception-safe, so an error waits here until it has returned.
  std::exception_ptr error;
  auto* registered = benchmark::RegisterBenchmark("case", [&](benchmark::State& state) {
    try {
      if (!error) loop(state);
    } catch (...) {
      error = std::current_exception();
    }
    if (error) state.SkipWithError("the launch failed");
  });
  registered->Iterations(iterations)->Repetitions(samples);
  manual ? registered->UseManualTime() : registered->UseRealTime();
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, "all");
  benchmark::ClearRegisteredBenchmarks();
  if (error) std::rethrow_exception(error);
  if (std::ssize(collector.seconds) != samples)
    throw std::runtime_error("Google Benchmark did not run the timing loop");
  return collector.seconds;
}

}  // namespace

std::vector<double> time_calls(const std::function<void()>& call, Index calls, int samples,
                               const std::function<void()>& before) {
  const auto loop = [&](benchmark::State& state) {
    before();
    for ([[maybe_unused]] const auto iteration : state) call();
  };
  return drive(loop, calls, samples, false);
}

std::vector<double> time_replays(const std::function<double()>& replay, int samples,
                                 const std::function<void()>& before) {
  const auto loop = [&](benchmark::State& state) {
    before();
    for ([[maybe_unused]] const auto iteration : state) state.SetIterationTime(replay());
  };
  return drive(loop, 1, samples, true);
}

}  // namespace bench
