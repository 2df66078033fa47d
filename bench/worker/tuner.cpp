#include "bench/worker/tuner.hpp"

#include <algorithm>
#include <cmath>
#include <exception>
#include <iostream>
#include <limits>
#include <numeric>
#include <thread>
#include <utility>

#include "bench/records/statistics.hpp"
#include "bench/support/text.hpp"
#include "bench/worker/replay_length.hpp"
#include "kernels/sdk/stopwatch.hpp"
#include "kernels/sdk/tuning.hpp"

namespace bench {
namespace {

/// Up to here the timer's own cost, and how launches overlap, are a good part of a kernel's time.
constexpr double kBriefKernel = 5e-5;

Replay record(Device& device, const std::function<void()>& run, Index launches) {
  return device.record(
      [&run, launches] {
        for (Index i = 0; i < launches; ++i) run();
      },
      true);
}

/// The best of a few short replays, or a rough time for a candidate that is far behind `to_beat`. Adds to `loading`
/// what the first call takes beyond the next.
double trial_seconds(Device& device, const std::function<void()>& run, double to_beat, double& loading) {
  constexpr double kTrialReplaySeconds = 4e-4;
  constexpr double kTrialSeconds = 2e-2;
  constexpr double kMostLaunches = 32;
  constexpr int kMostReplays = 5;
  const auto call = [&] {
    run();
    device.synchronize();
  };
  const double first = seconds_of(call);
  const double once = seconds_of(call);
  loading += std::max(0.0, first - once);
  // An ordinary call may be bound by the host, and several times slower than its replay.
  if (once > std::max(5 * to_beat, kTrialReplaySeconds) || once > kTrialSeconds) return once;

  const int launches = static_cast<int>(std::clamp(kTrialReplaySeconds / once, 1.0, kMostLaunches));
  const Replay replay = record(device, run, launches);
  double best = std::numeric_limits<double>::infinity();
  const Stopwatch watch;
  for (int i = 0; i < kMostReplays && watch.seconds() < kTrialSeconds; ++i) {
    best = std::min(best, replay.run_seconds() / launches);
    if (best > (i == 0 ? 2 : 1.15) * to_beat) break;
  }
  return best;
}

/// Rests for as long as the trial worked, and returns the seconds of rest.
double rest_after(const Stopwatch& trial) {
  constexpr double kMostRest = 0.02;
  const std::chrono::duration<double> rest(std::min(trial.seconds(), kMostRest));
  return seconds_of([&] { std::this_thread::sleep_for(rest); });
}

/// A candidate's time in its trial, and its place in the task.
using Trial = std::pair<double, std::size_t>;

/// The time of a launch as the measurement will find it.
double play_off_seconds(Device& device, const std::function<void()>& run, double trial) {
  const auto median_of_three = [&](Index launches) {
    const Replay replay = record(device, run, launches);
    return TimedReplay{replay, launches, median({replay.run_seconds(), replay.run_seconds(), replay.run_seconds()})};
  };
  const double once = trial < kBriefKernel ? median_of_three(1).seconds : trial;
  const auto whole = [](double wanted) { return std::llround(std::clamp(wanted, 1.0, kMostGraphLaunches)); };
  return replay_of_best_length(once, whole, median_of_three).seconds_a_launch();
}

/// A trial is too short to tell near ties apart, and a brief kernel may settle into a slower pace when it repeats for
/// longer. So the candidates are timed again in the order of their trials, while the next could still win.
void play_off(Device& device, const TuningTask& task, std::vector<Trial> trials, bool rests) {
  constexpr double kLongKernel = 1e-2;  // Its replays would heat the card.
  constexpr double kNearTie = 1.05;
  constexpr double kMostFading = 2;
  std::ranges::sort(trials);
  const double lead = trials.front().first;
  const bool is_brief = lead < kBriefKernel;
  if (trials.size() < 2 || lead > kLongKernel || trials[1].first > (is_brief ? kMostFading : kNearTie) * lead) return;
  trials.resize(std::min<std::size_t>(trials.size(), is_brief ? 8 : 3));
  double best = std::numeric_limits<double>::infinity();
  for (const auto& [trial, index] : trials) {
    if (trial > kNearTie * std::max(lead, best)) break;
    task.build(index);
    const Stopwatch watch;
    const double seconds = play_off_seconds(device, task.run, trial);
    if (rests) rest_after(watch);
    std::clog << "  " << task.names[index] << ": " << seconds * 1e6 << " us in the play-off\n";
    if (seconds >= best) continue;
    task.keep();
    best = seconds;
  }
}

/// One stall of the host can spoil a trial, and all rounds would then run on fewer threads than is best. The likely
/// winners are listed first, so only those before the winner are tried again.
void retry_losers(Device& device, const TuningTask& task, std::span<const Trial> trials) {
  constexpr double kHopeless = 8;
  const auto winner = std::ranges::min_element(trials);
  double best = winner->first;
  double loading = 0;
  for (const auto& [earlier, index] : std::span(trials.begin(), winner)) {
    if (earlier > kHopeless * best) continue;
    task.build(index);
    const double seconds = trial_seconds(device, task.run, best, loading);
    std::clog << "  " << task.names[index] << ": " << seconds * 1e6 << " us at the second try\n";
    if (seconds >= best) continue;
    task.keep();
    best = seconds;
  }
}

/// Decides which candidates drop out, and remembers why.
class Attempts {
 public:
  Attempts(Device& device, BackendRole role) : device_(&device), role_(role) {}

  /// False if the candidate drops out in `attempt`.
  bool survives(const std::string& name, const std::function<void()>& attempt) {
    try {
      attempt();
      return true;
    } catch (const Unsupported& reason) {
      refusal_ = reason.what();
      std::clog << "  " << name << ": " << refusal_ << '\n';
    } catch (const std::runtime_error& error) {
      if (role_ != BackendRole::library) throw;
      failure_ = std::current_exception();
      std::clog << "  " << name << " failed: " << error.what() << '\n';
      device_->synchronize();  // Throws if it has broken the device.
    }
    return false;
  }

  [[noreturn]] void give_up() const {
    if (failure_) std::rethrow_exception(failure_);
    throw Unsupported(refusal_);
  }

 private:
  Device* device_;
  BackendRole role_;
  std::string refusal_ = "the library offers no algorithm for this problem";
  std::exception_ptr failure_;
};

bool keep_earlier_choice(const TuningTask& task) {
  const auto earlier = std::ranges::find_first_of(task.names, parts_of(task.choice));
  if (earlier == task.names.end()) return false;
  task.build(earlier - task.names.begin());
  task.keep();
  return true;
}

}  // namespace

void keep_fastest(Device& device, const TuningTask& task, BackendRole role, TuningCare care) {
  if (keep_earlier_choice(task)) return;
  std::optional<double> best;
  std::vector<Trial> trials;
  Attempts attempts(device, role);
  // Loading code and resting are not searching, or a machine with cold caches would try fewer candidates.
  double loading = 0;
  const Stopwatch watch;
  for (std::size_t i = 0; i < task.names.size() && (!best || watch.seconds() - loading <= task.search_seconds); ++i) {
    attempts.survives(task.names[i], [&] {
      task.build(i);
      if (!best) loading = watch.seconds();
      const double to_beat = best.value_or(std::numeric_limits<double>::infinity());
      const Stopwatch trial;
      const double seconds = task.names.size() == 1 ? 0 : trial_seconds(device, task.run, to_beat, loading);
      if (care.rests) loading += rest_after(trial);
      if (seconds > 0)
        std::clog << "  " << task.names[i] << ": " << seconds * 1e6 << " us, at " << watch.seconds() << " s\n";
      trials.emplace_back(seconds, i);
      if (seconds >= to_beat) return;
      task.keep();
      best = seconds;
    });
  }
  if (!best) attempts.give_up();
  if (care.retries) retry_losers(device, task, trials);
  if (care.plays_off) play_off(device, task, trials, care.rests);
}

void VariantCoverage::keep_next(Device& device, const TuningTask& task, BackendRole role) {
  if (keep_earlier_choice(task)) return;
  const std::string outer_path = path_;
  std::string key = path_ + join(task.names, "\n");
  key += "#" + std::to_string(occurrences_[key]++);
  std::set<std::size_t>& finished = finished_[key];
  std::vector<std::size_t> order(task.names.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_partition(order, [&](std::size_t i) { return !finished.contains(i); });

  const bool had_more = has_more_;
  Attempts attempts(device, role);
  for (const std::size_t i : order) {
    path_ = key + ">" + std::to_string(i);
    has_more_ = false;
    const bool is_built = attempts.survives(task.names[i], [&] { task.build(i); });
    if (!is_built || !has_more_) finished.insert(i);
    path_ = outer_path;
    has_more_ = had_more || finished.size() < order.size();
    if (is_built) {
      task.keep();
      return;
    }
  }
  attempts.give_up();
}

bool VariantCoverage::start_another() {
  occurrences_.clear();
  return std::exchange(has_more_, false);
}

}  // namespace bench
