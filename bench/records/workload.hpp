// What a user's model runs: problems with their counts, and what a profiler saw of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/sdk/precision.hpp"

namespace bench {

struct WorkloadEntry {
  std::string name;  ///< A problem or a case, as bench prints it.
  double count = 1;
  std::optional<double> recorded_us;  ///< In a trace: the GPU time of all those calls.
  double flops = 0;                   ///< Of one call. These two are not stored, but counted anew for a report.
  double bytes = 0;
  bool operator==(const WorkloadEntry&) const = default;
};

/// GPU work in a trace that is no problem. A name recurs where its calls move their bytes at different rates.
struct OtherOperator {
  std::string name;
  double count = 0;
  double recorded_us = 0;
  double bytes = 0;          ///< Of all those calls, as far as their inputs tell.
  bool is_transfer = false;  ///< Between GPUs, or to or from the host, so that another card does not change it.
  bool operator==(const OtherOperator&) const = default;
};

/// One step of a profiler's trace.
struct Recording {
  std::string device;  ///< Empty if the trace names none, or has no GPU work.
  Index steps = 1;     ///< How many it is the mean of.
  double gpu_us = 0;   ///< The sum over all streams.
  double busy_us = 0;  ///< While any stream had work.
  double wall_us = 0;
  std::vector<OtherOperator> other;
  double device_bytes = 0;  ///< The card's memory; 0 if the trace does not say.
  bool operator==(const Recording&) const = default;
};

/// What one step of a built-in model makes and needs.
struct ModelFacts {
  std::string unit;  ///< "token" or "image".
  double count = 0;
  double resident_bytes = 0;
  std::string resident;  ///< What those are, such as "weights and cache".
  bool operator==(const ModelFacts&) const = default;
};

struct Workload {
  std::string name;
  std::vector<WorkloadEntry> entries;
  std::optional<Recording> recording;
  std::optional<ModelFacts> model;
  std::vector<std::string> notes;  ///< What was assumed or left out, in sentences.

  /// Its weights then come from memory, and not from a cache.
  [[nodiscard]] bool is_whole_model() const { return recording || model; }
  bool operator==(const Workload&) const = default;
};

}  // namespace bench
