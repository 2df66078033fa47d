#include <thread>

#include "bench/records/statistics.hpp"
#include "bench/worker/measurement.hpp"
#include "bench/worker/replay_length.hpp"
#include "bench/worker/timing_loop.hpp"
#include "kernels/sdk/stopwatch.hpp"

namespace bench {
namespace {

constexpr double kGpuSeconds = 0.014;     // Short enough that a GPU stays at its boost clock.
constexpr double kGpuVisits = 3;          // A launch's cost moves less than a CPU's speed does.
constexpr double kMostGpuSeconds = 0.05;  // Long calls get fewer visits.

int replay_count(double seconds, double replay_seconds) {
  constexpr double kLeastReplaySeconds = 1e-4;  // Bounds the count where a broken clock reads almost nothing.
  constexpr double kLongReplay = 0.25;          // From here on one a round is enough.
  constexpr double kMostReplays = 1e7;
  return static_cast<int>(count_within(seconds / std::max(replay_seconds, kLeastReplaySeconds),
                                       replay_seconds > kLongReplay ? 1 : 3, kMostReplays));
}

/// Keeps this process's bursts of load apart. Preparing the next case fills most of the gap.
class Burst {
 public:
  Burst() { std::this_thread::sleep_until(rested_at); }
  Burst(const Burst&) = delete;
  Burst& operator=(const Burst&) = delete;
  ~Burst() { rested_at = std::chrono::steady_clock::now() + std::chrono::duration<double>(kGpuSeconds); }

 private:
  static inline std::chrono::time_point<std::chrono::steady_clock, std::chrono::duration<double>> rested_at;
};

}  // namespace

Replay Measurement::record(Index launches) {
  return device_->record(
      [this, launches] {
        for (Index i = 0; i < launches; ++i) rotation_.next().launch().run();
      },
      rotation_.first().launch().capturable);
}

void Measurement::time_device() {
  const Burst burst;
  const auto best_of_two = [&](Index launches) {
    const Replay replay = record(launches);
    return TimedReplay{replay, launches,
                       std::ranges::min(time_replays(replay.run_seconds, 2, [&] { rotation_.evict(); }))};
  };
  const double once = best_of_two(1).seconds;
  const auto whole_turns = [&](double wanted) { return rotation_.launches(wanted, kMostGraphLaunches); };
  const TimedReplay chosen = replay_of_best_length(once, whole_turns, best_of_two);
  const Replay& replay = chosen.replay;
  const Index launches = chosen.launches;
  const int count = replay_count(budget(kGpuSeconds), chosen.seconds);
  round_.real_time =
      sampled(launches, [&] { return time_replays(replay.run_seconds, count, [&] { rotation_.evict(); }); }) /
      static_cast<double>(launches);
  round_.conditions = device_->conditions();
  round_.iterations = launches * count;
  round_.timing = replay.method;
  round_.host_delayed = replay.is_host_delayed();
}

void Measurement::start_on_gpu() {
  call_.run = [this] { rotation_.call(); };
  for (Index i = 0; i < rotation_.size(); ++i) call_.run();
  check("");
  time_device();
  check(kTimedLaunches);
  call_.seconds = seconds_of(call_.run);
  const auto on_device = [](const TensorSpec& spec) { return spec.place == Place::device; };
  if (std::ranges::all_of(task_.data->specs(), on_device)) {  // Otherwise the call is the copy.
    call_with_copies_.run = [this] {
      const Instance& instance = rotation_.next();
      instance.transfer(Role::input);
      instance.launch().run();
      instance.transfer(Role::output);
      device_->synchronize();
    };
    call_with_copies_.seconds = seconds_of(call_with_copies_.run);
  }
  const double longest = std::max(call_.seconds, call_with_copies_.seconds);
  visits_ = std::min(kGpuVisits, std::round(std::max(kMostGpuSeconds, settings().min_time) / longest));
  revisit();
}

void Measurement::sample_on_gpu(Sample& sample) {
  const double seconds = budget(kGpuSeconds) / kGpuVisits / 4;
  sample.call_time = time_briefly(call_, seconds);
  // A call with copies holds a whole call, so where it comes out shorter, the copies are lost in the noise.
  sample.copy_time = std::max(sample.call_time, call_with_copies_.run ? time_briefly(call_with_copies_, seconds) : 0);
}

}  // namespace bench
