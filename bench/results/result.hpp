// The records of a run.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/api/device.hpp"

namespace bench {

inline constexpr int kResultFormat = 1;
inline constexpr std::string_view kCpuBackend = "eigen";

enum class Status : std::uint8_t { measured, skipped, wrong, failed };
inline constexpr std::array<std::string_view, 4> kStatusNames{"measured", "skipped", "wrong", "failed"};
inline std::string to_string(Status status) { return std::string(kStatusNames.at(static_cast<std::size_t>(status))); }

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
  bool operator==(const Round&) const = default;
};

struct CaseResult {
  std::string name;
  std::string backend;
  Status status = Status::measured;
  std::string reason;  ///< Why it is not measured.
  double flops = 0;
  double bytes = 0;
  std::vector<Round> rounds;  ///< Empty unless measured.

  [[nodiscard]] bool is_fault() const { return status == Status::wrong || status == Status::failed; }
  bool operator==(const CaseResult&) const = default;
};

/// Which cases to take.
struct Selection {
  std::string suite = "standard";
  std::string filter;
  std::vector<std::string> problems;
  std::vector<std::string> backends;
  bool operator==(const Selection&) const = default;
};

/// How to measure them.
struct Settings {
  int rounds = 3;
  int threads = 0;  ///< 0 until the machine is known: all that the process may use.
  std::string isa;  ///< Empty until the machine is known: the best that it has.
  int device = 0;
  std::string cache = "warm";
  std::string host_memory = "pinned";
  double sustain = 0;
  double min_time = 0;  ///< 0 takes the device's own default.
  double timeout = 120;
  std::uint64_t seed = 1;
  bool operator==(const Settings&) const = default;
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
  bool operator==(const CpuFacts&) const = default;
};

struct Machine {
  CpuFacts cpu;
  std::optional<GpuFacts> gpu;
  std::map<std::string, std::string> libraries;    ///< Versions, as loaded.
  std::map<std::string, std::string> unavailable;  ///< The reason, by backend.
  std::map<std::string, std::string> environment;  ///< Variables that change what the libraries compute.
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
  bool operator==(const Context&) const = default;
};

struct Result {
  Context context;
  std::vector<CaseResult> cases;
};

}  // namespace bench
