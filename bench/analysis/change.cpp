#include "bench/analysis/change.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "bench/records/host_state.hpp"
#include "bench/support/mapped.hpp"

namespace bench {
namespace {

// Times are natural logarithms here, so 0.01 is about 1%.
constexpr int kMostBorrowedDegrees = 8;
constexpr double kCpuProcessAllowance = 0.22;
constexpr double kGpuProcessAllowance = 0.07;
constexpr double kClearChange = 0.58;           // Under a doubling, which must never pass for noise.
constexpr double kClearCopyChange = 0.92;       // A pageable copy is the host's work, but has no calibration load.
constexpr double kGpuLoneRoundAllowance = 0.3;  // A lone round may have had another algorithm, or a bad moment.
constexpr double kLoneRoundScatters = 20;       // On a host, the worst lone round lies this far beyond the usual one.
constexpr std::size_t kLeastCasesForDrift = 5;
constexpr double kMostDriftInNoises = 1.5;

constexpr double kSensitivityPrior = 0.02;  // Until the rounds show otherwise, a case slows as its calibration does.
constexpr double kMostChanceErrors = 3;

struct Evidence {
  double old_time = 0;
  double shift = 0;  ///< Of the typical time.
  double least = 0;  ///< The shift's other readings lie between these two.
  double most = 0;
  double squares = 0;
  int degrees = 0;
  double weight = 0;            ///< The variance of a shift over that of a round.
  std::optional<double> drift;  ///< The machine's part in the shift; absent where nothing measured it.
};

/// Rounds, or differences of rounds, with their calibrations where all have one.
struct LogTimes {
  std::vector<double> times;
  std::vector<double> loads;

  /// With the part that the calibration explains taken out.
  [[nodiscard]] std::vector<double> adjusted(double sensitivity) const {
    std::vector<double> values = times;
    for (std::size_t i = 0; i < loads.size(); ++i) values[i] -= sensitivity * loads[i];
    return values;
  }
};

using Calibration = std::optional<double> Round::*;

bool has_in_every_round(const CaseResult& result, Calibration calibration) {
  return std::ranges::all_of(result.rounds, [&](const Round& round) { return (round.*calibration).has_value(); });
}

/// The reading of its tensors for a memory-bound case, provided that both runs took it; or else the cores' load.
Calibration calibration_for(const CasePair& pair) {
  const bool have_reads =
      has_in_every_round(*pair.old, &Round::read_time) && has_in_every_round(*pair.now, &Round::read_time);
  return have_reads ? &Round::read_time : &Round::calibration_time;
}

LogTimes log_times_of(const CaseResult& result, TimeOf time, Calibration calibration) {
  LogTimes sample{logarithms(times(result, time))};
  if (!has_in_every_round(result, calibration)) return sample;
  for (const Round& round : result.rounds) sample.loads.push_back(std::log((round.*calibration).value_or(1)));
  return sample;
}

double sum_of_products(std::span<const double> one, std::span<const double> other) {
  const double centre = mean(one);
  double sum = 0;
  for (std::size_t i = 0; i < one.size(); ++i) sum += (one[i] - centre) * other[i];
  return sum;
}

double sum_of_squares(std::span<const double> values) {
  return std::pow(standard_deviation(values), 2) * static_cast<double>(values.size() - 1);
}

/// How much of the calibration's slowdown the case feels, learned within each sample and never between them.
double sensitivity_of(std::initializer_list<const LogTimes*> samples) {
  double products = kSensitivityPrior;
  double squares = kSensitivityPrior;
  for (const LogTimes* sample : samples) {
    products += sum_of_products(sample->loads, sample->times);
    squares += sum_of_squares(sample->loads);
  }
  return std::clamp(products / squares, 0.0, 1.0);
}

Evidence paired_evidence(double old_time, const LogTimes& old, LogTimes shifts) {
  const std::size_t count = std::min(old.times.size(), shifts.times.size());
  shifts.times.resize(count);
  shifts.loads.resize(old.loads.empty() || shifts.loads.empty() || count < 3 ? 0 : count);
  for (std::size_t i = 0; i < count; ++i) shifts.times[i] -= old.times[i];
  for (std::size_t i = 0; i < shifts.loads.size(); ++i) shifts.loads[i] -= old.loads[i];
  // Taking turns, the calibrations differ only by chance, unless the two builds' own loads differ.
  const bool adjusts = !shifts.loads.empty() && std::abs(mean(shifts.loads)) * std::sqrt(count) <
                                                    kMostChanceErrors * standard_deviation(shifts.loads);
  const std::vector<double> values = shifts.adjusted(adjusts ? sensitivity_of({&shifts}) : 0);
  const auto [least, most] = std::minmax({mean(values), median(values)});
  return {old_time,
          median(values),
          least,
          most,
          sum_of_squares(values),
          static_cast<int>(count) - (adjusts ? 2 : 1),
          1 / static_cast<double>(count),
          0};
}

/// The logarithms of one figure in the two runs.
struct OldAndNew {
  double old = 0;
  double now = 0;

  [[nodiscard]] double shift() const { return now - old; }
};

OldAndNew least_of(const std::vector<double>& old, const std::vector<double>& now) {
  return {std::ranges::min(old), std::ranges::min(now)};
}

/// A reading in a CPU case's quiet samples; nothing unless all samples of every round have it. Where slow spells fill
/// most of every round, even the fastest round is slow, and only these show the case's speed.
std::optional<OldAndNew> quiet_of(const CasePair& pair, auto reading) {
  const auto is_whole = [&](const Round& round) {
    return !round.samples.empty() && sample_readings({&round, 1}, reading).size() == round.samples.size();
  };
  if (pair.old->on_gpu() || !std::ranges::all_of(pair.old->rounds, is_whole) ||
      !std::ranges::all_of(pair.now->rounds, is_whole))
    return std::nullopt;
  const auto quiet = [&](const CaseResult* result) {
    return std::log(quantile(sample_readings(result->rounds, reading), kQuietSamples));
  };
  return OldAndNew{quiet(pair.old), quiet(pair.now)};
}

Evidence evidence_of(const CasePair& pair, const Method& method, TimeOf time) {
  const Sampling sampling = method.sampling;
  const Calibration calibration = calibration_for(pair);
  const LogTimes old = log_times_of(*pair.old, time, calibration);
  const LogTimes now = log_times_of(*pair.now, time, calibration);
  const double old_median = median(times(*pair.old, time));
  if (sampling == Sampling::alternating) return paired_evidence(old_median, old, now);
  Evidence evidence{.old_time = old_median,
                    .squares = sum_of_squares(old.times) + sum_of_squares(now.times),
                    .degrees = static_cast<int>(old.times.size() + now.times.size()) - 2,
                    .weight = 1 / static_cast<double>(old.times.size()) + 1 / static_cast<double>(now.times.size())};
  const OldAndNew fastest = least_of(old.times, now.times);
  if (sampling == Sampling::one_process || !depends_on_host(*pair.old) || time != real_time) {
    const double of_medians = median(now.times) - median(old.times);
    const bool is_host_copy = time != real_time && depends_on_host(*pair.old);
    evidence.shift = is_host_copy ? fastest.shift() : of_medians;
    if (is_host_copy) evidence.old_time = std::exp(fastest.old);
    double drift = time == real_time ? 0 : host_drift_of(pair, method, time);
    // Neighbours can slow most copies over the link for minutes, so what the fastest round does not show is drift.
    if (time == copy_time) drift += std::max(0.0, evidence.shift - fastest.shift());
    evidence.least = std::min(of_medians, evidence.shift) - drift;
    evidence.most = std::max(of_medians, evidence.shift);
    evidence.drift = drift;
    return evidence;
  }
  const OldAndNew typical = quiet_of(pair, &Sample::call_time).value_or(fastest);
  evidence.old_time = std::exp(typical.old);
  evidence.shift = typical.shift();
  double drift_of_fastest = 0;
  double sensitivity = 0;
  const std::optional<OldAndNew> probes = quiet_of(pair, &Sample::arithmetic_probe);
  if (!old.loads.empty() && !now.loads.empty()) {
    sensitivity = sensitivity_of({&old, &now});
    drift_of_fastest = sensitivity * least_of(old.loads, now.loads).shift();
    evidence.drift = probes && calibration != &Round::read_time ? sensitivity * probes->shift() : drift_of_fastest;
    evidence.squares = sum_of_squares(old.adjusted(sensitivity)) + sum_of_squares(now.adjusted(sensitivity));
    if (evidence.degrees > 1) --evidence.degrees;
  }
  // A thread that shares its core loses half of the core's caches too, which can cost as much again.
  if (probes && probes->shift() >= std::log(kBusySlowdown))
    evidence.drift = std::max(evidence.drift.value_or(0), 2 * probes->shift());
  // Drift widens the interval and never moves the ratio. The fastest round and the mean have to agree, since luck
  // moves the quiet end.
  std::tie(evidence.least, evidence.most) = std::minmax(
      {evidence.shift, evidence.shift - evidence.drift.value_or(0), fastest.shift(), fastest.shift() - drift_of_fastest,
       mean(now.adjusted(sensitivity)) - mean(old.adjusted(sensitivity))});
  return evidence;
}

/// What one device's cases have in common.
struct Pool {
  double variance = 0;
  int degrees = 0;
  double drift = 0;    ///< For cases without a calibration: the common shift, as far as the noise makes it credible.
  double scatter = 0;  ///< How far the usual case's shift lies from the common one.
};

Pool pool_of(std::span<const CasePair> pairs, std::span<const Evidence> evidence, bool on_gpu) {
  Pool pool;
  std::vector<double> variances;
  std::vector<double> shifts;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (pairs[i].old->on_gpu() != on_gpu) continue;
    if (evidence[i].degrees > 0) variances.push_back(evidence[i].squares / evidence[i].degrees);
    shifts.push_back(evidence[i].shift);
    pool.degrees += evidence[i].degrees;
  }
  if (!variances.empty()) pool.variance = median(variances);
  if (shifts.size() < kLeastCasesForDrift) return pool;
  const double common = median(shifts);
  const double most = kMostDriftInNoises * std::sqrt(pool.variance);
  pool.drift = std::clamp(common, -most, most);
  pool.scatter = median(mapped(shifts, [&](double shift) { return std::abs(shift - common); }));
  return pool;
}

/// What the rounds' own noise leaves open; nothing where there are too few to tell.
std::optional<double> margin_of_rounds(const Evidence& own, const Pool& pool, double tail) {
  const int borrowed = std::min(kMostBorrowedDegrees, pool.degrees - own.degrees);
  const int degrees = own.degrees + borrowed;
  if (degrees == 0) return std::nullopt;
  return student_quantile(tail, degrees) * std::sqrt((own.squares + borrowed * pool.variance) / degrees * own.weight);
}

/// How far the interval reaches to each side, before drift.
struct Margin {
  double reach = 0;
  double limit = kClearChange;               ///< Of all that widens the interval, except measured drift.
  double usual_shift = 0;                    ///< Of the days that the baseline knows.
  std::optional<double> reach_without_days;  ///< Of a device time.

  /// Faster days narrow a device time's interval, but never beyond that of a baseline without days: they may be of
  /// faster code.
  [[nodiscard]] double reach_below(double drift) const {
    const double plain = reach + std::max({0.0, drift, usual_shift});
    if (!reach_without_days || usual_shift >= 0) return plain;
    return std::max(plain + usual_shift, std::min(plain, *reach_without_days));
  }
};

Margin margin_of(const CasePair& pair, const Evidence& own, const Pool& pool, const Method& method, TimeOf time,
                 double tail) {
  const std::optional<double> of_rounds = margin_of_rounds(own, pool, tail);
  if (method.sampling == Sampling::one_process) {
    const double assumed = pair.old->on_gpu() ? kGpuProcessAllowance : kCpuProcessAllowance;
    const double allowance = method.foreign_noise ? std::log1p(*method.foreign_noise) : assumed;
    return {std::hypot(of_rounds.value_or(0), allowance), std::max(kClearChange, allowance)};
  }
  if (pair.now->rounds.size() == 1 && (depends_on_host(*pair.old) || time != real_time)) {
    const double reach = std::max(kClearChange, kLoneRoundScatters * pool.scatter);
    return {reach, reach};
  }
  if (!of_rounds) return {kGpuLoneRoundAllowance};
  if (method.sampling == Sampling::alternating) return {*of_rounds};
  if (method.is_newly_crowded && !pair.old->on_gpu()) return {kClearChange};
  const DaySpread days = day_spread_of(*pair.old, time, method.cards);
  const double deviations = student_quantile(tail, std::numeric_limits<int>::max());
  return {std::hypot(*of_rounds, days.reach(deviations)), is_pageable_copy(*pair.old) ? kClearCopyChange : kClearChange,
          days.centre, days.farthest ? std::optional(std::hypot(*of_rounds, deviations * days.assumed)) : std::nullopt};
}

}  // namespace

bool depends_on_host(const CaseResult& result) {
  const auto has = [&](const char* part) { return result.name.find(part) != std::string::npos; };
  return !result.on_gpu() || has("/direction:h2d/") || has("/direction:d2h/");
}

bool is_pageable_copy(const CaseResult& result) {
  return depends_on_host(result) && result.name.find("/memory:pageable/") != std::string::npos;
}

double typical_time(const CaseResult& result, TimeOf time) {
  const std::vector<double> values = times(result, time);
  return depends_on_host(result) ? std::ranges::min(values) : median(values);
}

std::optional<double> launch_probe_of(std::span<const Round> rounds) {
  const std::vector<double> probes = sample_readings(rounds, &Sample::launch_probe);
  return probes.empty() ? std::nullopt : std::optional(median(probes));
}

double host_drift_of(const CasePair& pair, const Method& method, TimeOf time) {
  constexpr double kOtherHost = 2;
  constexpr double kClearlySlower = 1.15;
  const std::optional<double> before = launch_probe_of(pair.old->rounds);
  const std::optional<double> after = launch_probe_of(pair.now->rounds);
  const double probed = before && after ? *after / *before : 1;
  const double of_share =
      std::log1p(host_share_of(*pair.old, time) * (std::max(probed, method.same_host ? 1 : kOtherHost) - 1));
  // Launches that hid behind the device's work can come to bound the whole call. They slow by about the square of the
  // probe, part of which is a wait for the GPU.
  return std::max(of_share, probed > kClearlySlower ? 2 * std::log(probed) : 0);
}

std::vector<Change> estimate_changes(std::span<const CasePair> pairs, const Method& method, TimeOf time) {
  const auto evidence = mapped(pairs, [&](const CasePair& pair) { return evidence_of(pair, method, time); });
  const Pool cpu = pool_of(pairs, evidence, false);
  const Pool gpu = pool_of(pairs, evidence, true);
  const double budget = time == real_time ? kFalseAlarmBudget : kFalseAlarmBudget / 2;

  std::vector<Change> changes;
  changes.reserve(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const Evidence& own = evidence[i];
    const CaseResult& old = *pairs[i].old;
    const Pool& pool = old.on_gpu() ? gpu : cpu;
    const Margin margin = margin_of(pairs[i], own, pool, method, time, budget / static_cast<double>(pairs.size()));
    const double common_drift = own.drift ? 0 : pool.drift;
    const double measured_drift = own.drift.value_or(0);
    const double below = std::min(own.shift - own.least + margin.reach_below(common_drift),
                                  margin.limit + std::max(0.0, measured_drift));
    const double above =
        std::min(own.most - own.shift + margin.reach + std::max({0.0, -common_drift, -margin.usual_shift}),
                 margin.limit + std::max(0.0, -measured_drift));
    const double ratio = std::exp(own.shift);
    changes.push_back({own.old_time,
                       own.old_time * ratio,
                       {ratio, ratio / std::exp(below), ratio * std::exp(above)},
                       std::exp(own.drift.value_or(pool.drift)),
                       margin.reach_without_days ? std::exp(std::min(0.0, margin.usual_shift)) : 1});
  }
  return changes;
}

}  // namespace bench
