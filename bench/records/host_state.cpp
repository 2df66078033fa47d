#include "bench/records/host_state.hpp"

#include <algorithm>
#include <cmath>

#include "bench/records/statistics.hpp"

namespace bench {
namespace {

std::optional<double> slowdown_of(std::span<const CaseResult> cases, std::optional<double> Sample::* probe) {
  constexpr std::size_t kLeastProbes = 3;
  std::vector<double> slowdowns;
  for (const CaseResult& result : cases) {
    const std::vector<double> probes = sample_readings(result.rounds, probe);
    if (probes.size() >= kLeastProbes) slowdowns.push_back(quantile(probes, 0.75) / quantile(probes, kQuietSamples));
  }
  return slowdowns.empty() ? std::nullopt : std::optional(std::round(100 * median(slowdowns)) / 100);
}

std::optional<double> crowding_of(std::span<const CaseResult> cases) {
  constexpr std::size_t kLeastProbes = 10;
  std::vector<double> together;
  std::vector<double> alone;
  for (const CaseResult& result : cases) {
    for (const Round& round : result.rounds) {
      for (const Sample& sample : round.samples) {
        if (!sample.arithmetic_probe || !sample.lone_probe) continue;
        together.push_back(*sample.arithmetic_probe);
        alone.push_back(*sample.lone_probe);
      }
    }
  }
  if (alone.size() < kLeastProbes) return std::nullopt;
  return std::round(100 * crowding_in(together, alone)) / 100;
}

}  // namespace

double crowding_in(const std::vector<double>& together, const std::vector<double>& alone) {
  return quantile(together, kQuietSamples) / std::ranges::min(alone);
}

std::optional<HostState> host_state(std::span<const CaseResult> cases) {
  HostState host{0, slowdown_of(cases, &Sample::arithmetic_probe), slowdown_of(cases, &Sample::memory_probe),
                 slowdown_of(cases, &Sample::launch_probe), crowding_of(cases)};
  bool has_samples = false;
  for (const CaseResult& result : cases) {
    for (const Round& round : result.rounds) {
      has_samples = has_samples || !round.samples.empty();
      host.other_load = std::max(host.other_load, round.other_load.value_or(0));
    }
  }
  host.busy = host.other_load >= kBusyLoad ||
              std::max({host.arithmetic_slowdown, host.memory_slowdown, host.launch_slowdown}) >= kBusySlowdown;
  return has_samples ? std::optional(host) : std::nullopt;
}

}  // namespace bench
