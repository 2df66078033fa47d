#include "bench/analysis/prediction.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bench/records/name_parts.hpp"

namespace bench {
namespace {

enum WorkKind : std::uint8_t { kProducts, kConvolutions, kSequences, kStreaming, kOtherOperators, kTransfers };

// Reaches, as natural logarithms. A part's is its floor, and a share of how far its time is scaled.
struct Doubt {
  double floor;
  double of_change;
};
constexpr Doubt kMeasured{0.04, 0.15};
constexpr Doubt kEstimated{0.04, 0.5};
constexpr double kOtherArchitecture = 0.2;  // For what is not measured. The method is unchecked there.
constexpr double kRecordingReach = 0.015;
constexpr double kOwnTimesReach = 0.4;  // A framework's kernels are not bench's.
constexpr double kOwnEstimateReach = 0.25;

bool is_datasheet(const Performer& performer) { return performer.context->origin == kDatasheet; }

/// A time that stands for the problem within a model.
std::optional<Timing> sound_timing(const Performer& performer, const std::string& problem) {
  const std::optional<Timing> timing = performer.timings.of(problem);
  return timing && !is_datasheet(performer) && !performer.capability.ran_from_cache(*timing) ? timing : std::nullopt;
}

/// Measured problems that are like one that is not, each with its weight.
using Neighbours = std::vector<std::pair<double, std::string>>;

/// Among those of its kind that both have, the nearest in arithmetic, bytes, operation and precision.
Neighbours neighbours_of(const WorkloadEntry& entry, const Performer& one, const Performer& other) {
  constexpr std::size_t kNeighbours = 3;
  constexpr double kMismatch = 2;
  constexpr double kFarthest = 12;
  const auto apart = [](double a, double b) { return std::abs(std::log((a + 1) / (b + 1))); };
  Neighbours found;
  for (const std::string& problem : one.timings.problems()) {
    const bool is_same_operation = operation_of(problem) == operation_of(entry.name);
    const bool is_alike = work_kind_of(problem) == work_kind_of(entry.name) &&
                          (work_kind_of(problem) != kSequences ||
                           problem.starts_with("attention") == entry.name.starts_with("attention"));
    const std::optional<Timing> timing =
        is_alike && sound_timing(other, problem) ? sound_timing(one, problem) : std::nullopt;
    if (!timing || problem.starts_with("copy/")) continue;
    const double distance = apart(entry.flops, timing->result->flops) + apart(entry.bytes, timing->result->bytes) +
                            (is_same_operation ? 0 : kMismatch) +
                            (last_part(problem) == last_part(entry.name) ? 0 : kMismatch);
    if (distance < kFarthest) found.emplace_back(1 / (1 + distance), problem);
  }
  std::ranges::sort(found, std::greater());
  found.resize(std::min(found.size(), kNeighbours));
  return found;
}

/// The time that the roofs allow, corrected by how far the neighbours lie from theirs.
double estimated_time(const WorkloadEntry& entry, const Performer& performer, const Neighbours& neighbours) {
  double logarithms = 0;
  double weights = 0;
  for (const auto& [weight, problem] : neighbours) {
    const Timing timing = performer.timings.of(problem).value_or(Timing{});
    logarithms += weight * std::log(timing.time.value / performer.capability.time_of(*timing.result));
    weights += weight;
  }
  return performer.capability.time_of(entry) * (neighbours.empty() ? 1 : std::exp(logarithms / weights));
}

double weight_of(const Neighbours& neighbours) {
  double sum = 0;
  for (const auto& [weight, problem] : neighbours) sum += weight;
  return sum;
}

/// By the same neighbours, so that what is peculiar to those cancels. A run of just a trace's problems shares none with
/// a published run, so the cards' twins stand in where they have nearer ones.
std::pair<double, double> estimated_times(const WorkloadEntry& entry, const Performer& one, const Performer& other) {
  const Performer& one_twin = one.twin ? *one.twin : one;
  const Performer& other_twin = other.twin ? *other.twin : other;
  const Neighbours own = neighbours_of(entry, other, one);
  const Neighbours borrowed = neighbours_of(entry, other_twin, one_twin);
  if (weight_of(borrowed) > weight_of(own))
    return {estimated_time(entry, one_twin, borrowed), estimated_time(entry, other_twin, borrowed)};
  return {estimated_time(entry, one, own), estimated_time(entry, other, own)};
}

/// A prediction's parts while they are added up.
class Sum {
 public:
  /// `weight` is its part in what the measured share is a share of.
  void add(std::size_t kind, double time, double reach, double weight, bool is_measured) {
    by_kind_.at(kind) += time;
    doubt_ += time * reach;
    weight_ += weight;
    measured_ += is_measured ? weight : 0;
  }

  [[nodiscard]] Prediction whole(double method_reach, bool scales_recording) const {
    const double total = std::max(1.0, std::accumulate(by_kind_.begin(), by_kind_.end(), 0.0));
    return {{total, method_reach, doubt_ / total}, weight_ > 0 ? measured_ / weight_ : 0, by_kind_, scales_recording};
  }

 private:
  TimeByKind by_kind_{};
  double doubt_ = 0;
  double weight_ = 0;
  double measured_ = 0;
};

Prediction by_ratio(const Workload& workload, const Recording& recording, const Performer& target,
                    const Performer& recorder) {
  const auto architecture_of = [](const Performer& each) {
    return each.context->machine.gpu.value_or(GpuFacts{}).compute_capability;
  };
  const double unchecked = architecture_of(target) == architecture_of(recorder) ? 0 : kOtherArchitecture;
  const double scalar_ratio = recorder.capability.scalar_rate / target.capability.scalar_rate;
  Sum sum;
  // Of the recorded time, `explained` follows the ratio. The rest is spent far from any roof.
  const auto add = [&](std::size_t kind, double recorded, double explained, double ratio, bool is_measured) {
    if (!(recorded > 0)) return;
    explained = std::clamp(explained, 0.0, recorded);
    const double time = explained * ratio + (recorded - explained) * scalar_ratio;
    const Doubt doubt = is_measured ? kMeasured : kEstimated;
    const double reach =
        doubt.floor + doubt.of_change * std::abs(std::log(time / recorded)) + (is_measured ? 0 : unchecked);
    sum.add(kind, time, target.context == recorder.context ? 0 : reach, recorded, is_measured);
  };
  for (const WorkloadEntry& entry : workload.entries) {
    const std::optional<Timing> here = sound_timing(recorder, entry.name);
    const std::optional<Timing> there = sound_timing(target, entry.name);
    const auto [before, after] =
        here && there ? std::pair(here->time.value, there->time.value) : estimated_times(entry, recorder, target);
    const double recorded = 1e3 * entry.recorded_us.value_or(0);
    // A framework calls the same libraries for the large operations, but has its own kernels for the rest.
    const std::size_t kind = work_kind_of(entry.name);
    add(kind, recorded, kind == kStreaming ? entry.count * before : recorded, after / before, here && there);
  }
  for (const OtherOperator& other : recording.other) {
    const double recorded = 1e3 * other.recorded_us;
    if (other.is_transfer) {
      add(kTransfers, recorded, recorded, 1, false);
    } else {
      add(kOtherOperators, recorded, other.bytes / recorder.capability.gbytes_per_s,
          recorder.capability.gbytes_per_s / target.capability.gbytes_per_s, false);
    }
  }
  return sum.whole(kRecordingReach, true);
}

Prediction by_own_times(const Workload& workload, const Recording& recording, const Performer& target) {
  Sum sum;
  const auto add = [&](std::size_t kind, double time, double reach, double recorded_us, bool is_measured) {
    if (time > 0) sum.add(kind, time, reach, recording.gpu_us > 0 ? std::max(0.0, recorded_us) : time, is_measured);
  };
  for (const WorkloadEntry& entry : workload.entries) {
    const std::optional<Timing> timing = sound_timing(target, entry.name);
    const double time =
        timing ? timing->time.value : estimated_time(entry, target, neighbours_of(entry, target, target));
    add(work_kind_of(entry.name), entry.count * time,
        timing ? std::hypot(timing->time.shared_reach, timing->time.own_reach) : kOwnEstimateReach,
        entry.recorded_us.value_or(0), timing.has_value());
  }
  for (const OtherOperator& other : recording.other) {
    if (other.is_transfer && !target.timings.uses_gpu()) continue;
    const double time = other.count * target.capability.launch_time + other.bytes / target.capability.gbytes_per_s;
    add(other.is_transfer ? kTransfers : kOtherOperators, other.is_transfer ? 1e3 * other.recorded_us : time,
        kOwnEstimateReach, other.recorded_us, false);
  }
  return sum.whole(kOwnTimesReach, false);
}

}  // namespace

std::size_t work_kind_of(const std::string& problem) {
  if (problem.starts_with("gemm/")) return kProducts;
  if (problem.starts_with("conv/")) return kConvolutions;
  return problem.starts_with("attention/") || problem.starts_with("lstm_") || problem.starts_with("gru_") ? kSequences
                                                                                                          : kStreaming;
}

Prediction predict(const Workload& workload, const Performer& target, const Performer* recorder) {
  const Recording recording = workload.recording.value_or(Recording{});
  if (recorder != nullptr && target.timings.uses_gpu() && recording.gpu_us > 0)
    return by_ratio(workload, recording, target, *recorder);
  return by_own_times(workload, recording, target);
}

}  // namespace bench
