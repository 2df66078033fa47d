// How many launches a timed replay holds. A kernel's speed can depend on that, so the tuner's play-off and the
// measurement choose alike.
#pragma once

#include <functional>

#include "kernels/sdk/device.hpp"

namespace bench {

constexpr double kMostGraphLaunches = 500;

struct TimedReplay {
  Replay replay;
  Index launches = 0;
  double seconds = 0;  ///< Of the whole replay.

  [[nodiscard]] double seconds_a_launch() const { return seconds / static_cast<double>(launches); }
};

/// `once` is the time of a replay of one launch. `whole` turns a wanted number of launches into a possible one.
/// Long graphs hide the timer best, but a short one is taken where it is clearly faster a launch: as for a library that
/// forks streams.
inline TimedReplay replay_of_best_length(double once, const std::function<Index(double)>& whole,
                                         const std::function<TimedReplay(Index)>& record_and_time) {
  constexpr double kLongSeconds = 0.002;
  constexpr double kShortSeconds = 0.0004;
  constexpr double kClearlyLess = 0.97;
  TimedReplay longer = record_and_time(whole(kLongSeconds / once));
  const Index fewer = whole(kShortSeconds / once);
  if (fewer >= longer.launches) return longer;
  const TimedReplay shorter = record_and_time(fewer);
  return shorter.seconds_a_launch() < kClearlyLess * longer.seconds_a_launch() ? shorter : longer;
}

}  // namespace bench
