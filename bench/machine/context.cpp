#include "bench/machine/context.hpp"

#include <fmt/chrono.h>
#include <unistd.h>

#include <climits>
#include <cstdlib>

namespace bench {

Context make_context(const Selection& selection, const Settings& settings, Machine machine) {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  const char* node = std::getenv("SLURMD_NODENAME");  // Nodes can share a host name.
  std::vector<double> load(3);
  load.resize(std::max(0, getloadavg(load.data(), 3)));
  std::vector recorded{"NVIDIA_TF32_OVERRIDE", "BENCH_NO_CLUSTERS", "CUDNN_LIB_CONFIG", "CUBLAS_EMULATION_STRATEGY",
                       "CUBLAS_FIXEDPOINT_EMULATION_MANTISSA_BIT_COUNT"};
  recorded.insert(recorded.end(), kEmulationSwitches.begin(), kEmulationSwitches.end());
  for (const char* name : recorded) {
    if (const char* value = std::getenv(name)) machine.environment[name] = value;
  }
  std::string commit = kCommit;
  for (const auto& [backend, other] : machine.stale_modules) commit += fmt::format("+{}@{}", backend, other);
  return {.date = fmt::format("{:%Y-%m-%dT%H:%M:%S}+00:00", fmt::gmtime(std::time(nullptr))),
          .host_name = node == nullptr ? host.data() : node,
          .load_average = load,
          .build_type = kBuildType,
          .version = kVersion,
          .commit = commit,
          .selection = selection,
          .settings = settings,
          .machine = std::move(machine)};
}

}  // namespace bench
