#include "bench/analysis/differences.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "bench/records/hardware.hpp"
#include "bench/records/statistics.hpp"

namespace bench {
namespace {

constexpr double kNotableClockChange = 0.02;
constexpr double kNotableDrift = 0.05;

/// The conditions of some rounds, taken together.
struct Weather {
  std::vector<double> clocks;
  std::vector<double> calibrations;
  std::vector<double> launches;
  std::vector<double> reads;  ///< Comparable only within one case.
  std::set<std::string> throttles;
  int other_processes = 0;

  Weather(std::span<const CasePair> pairs, const CaseResult* CasePair::* side) {
    for (const CasePair& pair : pairs) {
      for (const Round& round : (pair.*side)->rounds) {
        if (round.conditions.clock_mhz) clocks.push_back(*round.conditions.clock_mhz);
        if (round.calibration_time) calibrations.push_back(*round.calibration_time);
        if (const std::optional<double> probe = launch_probe_of({&round, 1})) launches.push_back(*probe);
        if (round.read_time) reads.push_back(*round.read_time);
        throttles.insert(round.conditions.throttle_reasons.begin(), round.conditions.throttle_reasons.end());
        other_processes = std::max(other_processes, round.conditions.other_processes.value_or(0));
      }
    }
  }
};

void note_drift(std::string_view load, const std::vector<double>& old, const std::vector<double>& now,
                std::vector<std::string>& notes) {
  if (old.empty() || now.empty()) return;
  const double drift = median(now) / median(old) - 1;
  if (std::abs(drift) > kNotableDrift)
    notes.push_back(fmt::format("machine drift: {} took {:+.0f}%", load, 100 * drift));
}

void note_weather(const Weather& old, const Weather& now, std::vector<std::string>& notes) {
  if (!old.clocks.empty() && !now.clocks.empty() &&
      std::abs(median(now.clocks) - median(old.clocks)) > kNotableClockChange * median(old.clocks)) {
    notes.push_back(fmt::format("GPU clock {:.0f} -> {:.0f} MHz", median(old.clocks), median(now.clocks)));
  }
  if (now.throttles != old.throttles) {
    const auto listed = [](const Weather& side) {
      return side.throttles.empty() ? "none" : fmt::to_string(fmt::join(side.throttles, ", "));
    };
    notes.push_back(fmt::format("throttling {} -> {}", listed(old), listed(now)));
  }
  if (now.other_processes > 0 || old.other_processes > 0)
    notes.push_back(
        fmt::format("another process was on the GPU in the {} run", now.other_processes > 0 ? "new" : "old"));
  note_drift("the CPU's fixed calibration load", old.calibrations, now.calibrations, notes);
  note_drift("a fixed set of launches", old.launches, now.launches, notes);
}

}  // namespace

std::vector<std::string> case_differences(const CaseResult& old, const CaseResult& now) {
  std::vector<std::string> notes;
  const std::string& before = old.rounds.front().algorithm;
  const std::string& after = now.rounds.front().algorithm;
  if (before != after && !before.empty() && !after.empty())
    notes.push_back(fmt::format("algorithm '{}' -> '{}'", before, after));
  const std::array pair{CasePair{&old, &now}};
  const Weather old_weather(pair, &CasePair::old);
  const Weather new_weather(pair, &CasePair::now);
  note_weather(old_weather, new_weather, notes);
  note_drift("only reading the case's tensors", old_weather.reads, new_weather.reads, notes);
  return notes;
}

std::vector<std::string> setup_differences(const Context& old, const Context& now, std::span<const CasePair> pairs) {
  std::vector<std::string> notes = software_changes(software_of(old), software_of(now));
  if (old.is_foreign() || now.is_foreign()) return notes;
  if (std::ranges::any_of(pairs, [](const CasePair& pair) { return pair.old->on_gpu(); })) {
    if (const std::string power = power_change(old.machine, now.machine); !power.empty()) notes.push_back(power);
    if (const std::string card = card_change(old.machine, now.machine); !card.empty()) notes.push_back(card);
    if (old.settings.host_memory != now.settings.host_memory)
      notes.push_back(fmt::format("--host-memory {} -> {}, so the times with copies are not judged",
                                  old.settings.host_memory, now.settings.host_memory));
  }
  for (const Setting& each : all_settings()) {
    if (each.difference == Setting::Difference::noted && each.differs(old.settings, now.settings) &&
        std::ranges::any_of(pairs, [&](const CasePair& pair) { return each.affects(pair.old->on_gpu()); }))
      notes.push_back(fmt::format("{} {} -> {}", each.option(), each.text(old.settings), each.text(now.settings)));
  }
  return notes;
}

std::vector<std::string> run_differences(const Context& old, const Context& now, std::span<const CasePair> pairs) {
  std::vector<std::string> notes = setup_differences(old, now, pairs);
  if (!old.build_type.empty() && !now.build_type.empty() && old.build_type != now.build_type)
    notes.push_back(fmt::format("build type {} -> {}", old.build_type, now.build_type));
  note_weather({pairs, &CasePair::old}, {pairs, &CasePair::now}, notes);
  if (!old.complete) notes.emplace_back("the old run is incomplete");
  if (!now.complete) notes.emplace_back("the new run is incomplete");
  return notes;
}

}  // namespace bench
