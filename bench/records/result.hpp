// The records of a run.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/records/backends.hpp"
#include "bench/records/settings.hpp"
#include "bench/records/workload.hpp"

namespace bench {

inline constexpr int kResultFormat = 1;

enum class Status : std::uint8_t { measured, skipped, wrong, failed };
inline constexpr std::array<std::string_view, 4> kStatusNames{"measured", "skipped", "wrong", "failed"};
inline std::string to_string(Status status) { return std::string(kStatusNames.at(static_cast<std::size_t>(status))); }

/// For a case that was checked and not timed.
inline std::string check_outcome(Status status) { return status == Status::measured ? "verified" : to_string(status); }

/// A few milliseconds of a case on the host's clock, and the fixed loads that show what state the host was in just
/// before. Times are nanoseconds for one call.
struct Sample {
  double call_time = 0;
  std::optional<double> copy_time;
  std::optional<double> arithmetic_probe;  ///< These two go with a CPU's case.
  std::optional<double> memory_probe;
  std::optional<double> launch_probe;  ///< This goes with a GPU's.
  std::optional<double> lone_probe;    ///< The arithmetic probe on one of the threads, while the others wait.
  bool operator==(const Sample&) const = default;
};

/// One case in one worker process. Times are nanoseconds for one call.
struct Round {
  double real_time = 0;  ///< The device's time on a GPU, the wall time on a CPU.
  double call_time = 0;
  std::optional<double> copy_time;
  Index iterations = 0;
  double relative_error = 0;
  std::string algorithm;
  std::string timing;  ///< How real_time was taken: "graph", "stream" or "wall".
  bool in_cache = false;
  Conditions conditions;
  std::optional<double> calibration_time;  ///< On a CPU: a fixed load, timed around the case, that shows drift.
  std::optional<double> watts;             ///< With --sustain, where the device has an energy counter.
  std::optional<double> joules;
  std::optional<double> read_time;   ///< On a memory-bound CPU case: reading its tensors, which shows drift.
  bool host_delayed = false;         ///< The GPU had to wait for the host within `real_time`.
  std::vector<Sample> samples;       ///< `call_time` and `copy_time` are their medians. Older files have none.
  std::optional<double> other_load;  ///< The share of the CPUs' time that went to other programs during the round.
  bool operator==(const Round&) const = default;
};

/// Names and versions: the libraries, the driver, the variables that steer them, and bench's commit.
using Software = std::map<std::string, std::string>;

/// A baseline's case as another run measured it: each time over the baseline's own.
struct Day {
  std::string date;
  double real_time = 1;
  std::optional<double> call_time;
  std::optional<double> copy_time;
  std::optional<std::string> gpu_id;  ///< Of the card that ran a GPU case.
  bool operator==(const Day&) const = default;
};

struct CaseResult {
  std::string name;
  std::string backend;
  Status status = Status::measured;
  std::string reason;  ///< Why it is not measured.
  double flops = 0;
  double bytes = 0;
  std::vector<Round> rounds;  ///< Empty unless measured.

  std::optional<Software> software;     ///< In a baseline, for a case that is older than the file's context.
  std::optional<BackendKind> declared;  ///< Absent in older files and in other programs'.
  std::vector<Day> days;                ///< In a baseline, the oldest first.
  std::string card;                     ///< The GPU that a foreign file names for this case.
  std::optional<bool> is_cold;          ///< Where runs with different --cache were merged. Not stored.

  [[nodiscard]] BackendKind kind() const { return declared ? *declared : released_kind(backend); }
  [[nodiscard]] bool on_gpu() const { return kind().device == DeviceKind::gpu; }
  [[nodiscard]] bool is_fault() const { return status == Status::wrong || status == Status::failed; }
  bool operator==(const CaseResult&) const = default;
};

/// Which cases to take.
struct Selection {
  std::string suite = "standard";
  std::string filter;
  std::vector<std::string> problems;
  std::vector<std::string> backends;
  std::vector<std::string> plugins;  ///< Users' files, as they were named.
  std::vector<Workload> workloads;   ///< Their entries are among `problems` too.
  bool operator==(const Selection&) const = default;
};

struct CpuCache {
  std::string type;
  int level = 0;
  Index size = 0;
  int num_sharing = 0;
  bool operator==(const CpuCache&) const = default;
};

struct CpuFacts {
  std::string model;
  int threads = 0;  ///< What the affinity mask and the cgroup quota allow.
  std::string isa;
  Index memory_bytes = 0;
  int logical_cpus = 0;
  int mhz = 0;
  bool scaling_enabled = false;
  std::vector<CpuCache> caches;
  std::string generation;  ///< "family 6 model 143", since virtual machines give several generations one model name.
  bool operator==(const CpuFacts&) const = default;
};

struct CacheRoof {
  Index bytes = 0;  ///< What this level holds, over all the cores in use.
  double gbytes_per_s = 0;
  bool operator==(const CacheRoof&) const = default;
};

/// The most that a device was seen to do. What could not be measured is absent.
struct Roofs {
  std::optional<double> gbytes_per_s;
  std::map<std::string, double> gflops;  ///< By precision.
  std::optional<double> launch_time;     ///< The nanoseconds of a call that does next to nothing.
  std::vector<CacheRoof> caches;         ///< The smallest first.
  bool operator==(const Roofs&) const = default;
};

struct Machine {
  CpuFacts cpu;
  std::optional<GpuFacts> gpu;
  std::map<std::string, std::string> libraries;      ///< Versions, as loaded.
  std::map<std::string, std::string> unavailable;    ///< The reason, by backend.
  std::map<std::string, std::string> environment;    ///< Variables that change what the libraries compute.
  std::map<std::string, std::string> stale_modules;  ///< The commit of each that was not built with this program.
  bool operator==(const Machine&) const = default;
};

struct Context {
  std::string date;
  std::string host_name;
  std::vector<double> load_average;
  std::string build_type;
  std::string version;
  std::string commit;
  bool complete = false;
  Selection selection;
  Settings settings;
  Machine machine;
  std::map<std::string, Roofs> roofs;  ///< By "cpu" and "gpu".
  std::string origin;  ///< The kind of a foreign file, whose rounds are repetitions in one process. Else empty.

  [[nodiscard]] bool is_foreign() const { return !origin.empty(); }
  bool operator==(const Context&) const = default;
};

struct Result {
  Context context;
  std::vector<CaseResult> cases;
};

inline std::size_t count_measured(const Result& result) {
  return std::ranges::count_if(result.cases, [](const CaseResult& entry) { return !entry.rounds.empty(); });
}

/// A result with the file that it came from.
struct StoredResult {
  std::string path;
  Result result;
};

/// The result's backends of one kind, in the order of their first measured cases.
inline std::vector<std::string> measured_backends(const Result& result, BackendKind kind) {
  std::vector<std::string> names;
  for (const CaseResult& entry : result.cases) {
    if (!entry.rounds.empty() && entry.kind() == kind && std::ranges::count(names, entry.backend) == 0)
      names.push_back(entry.backend);
  }
  return names;
}

}  // namespace bench
