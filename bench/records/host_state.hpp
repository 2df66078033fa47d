#pragma once

#include <optional>
#include <span>

#include "bench/records/result.hpp"

namespace bench {

/// What a run's probes and rounds say of the host. A slowdown is how much longer a probe took in the slowest quarter
/// of a case's samples than in its quietest tenth, for the median case.
struct HostState {
  double other_load = 0;  ///< In the busiest round.
  std::optional<double> arithmetic_slowdown;
  std::optional<double> memory_slowdown;
  std::optional<double> launch_slowdown;
  /// How much longer arithmetic took on all threads in the quiet samples than on one alone at its best. Unlike the
  /// slowdowns, it shows a shortage of cores that lasts for the whole run, and so is in the figures.
  std::optional<double> crowding;
  bool busy = false;

  /// Whether the crowding is above what a lone core's higher clock explains.
  [[nodiscard]] bool shares_cores() const { return crowding >= 1.5; }
};

/// A busy host only adds time, so a time on its clock is this quantile of the samples.
inline constexpr double kQuietSamples = 0.1;
inline constexpr double kBusyLoad = 0.1;
inline constexpr double kBusySlowdown = 1.3;

/// The crowding in these readings of the arithmetic probe, on all threads and on one. Needs at least one of each.
double crowding_in(const std::vector<double>& together, const std::vector<double>& alone);

/// Nothing for a result without samples.
std::optional<HostState> host_state(std::span<const CaseResult> cases);

}  // namespace bench
