#include "kernels/backends/cuda/nvml.hpp"

#include <array>

#include "kernels/backends/cuda/runtime.hpp"

namespace bench::gpu {
namespace {

// From nvml.h, which is not always installed.
constexpr int kMultiprocessorClock = 1;
struct ProcessInfo {
  unsigned pid;
  unsigned long long memory_bytes;
  unsigned gpu_instance;
  unsigned compute_instance;
};
// The bits left out say only that the card is idle or at the clocks it was set to.
constexpr std::array<std::pair<unsigned long long, const char*>, 6> kThrottleReasons{{{0x4, "power cap"},
                                                                                      {0x8, "hardware slowdown"},
                                                                                      {0x10, "sync boost"},
                                                                                      {0x20, "thermal"},
                                                                                      {0x40, "hardware thermal"},
                                                                                      {0x80, "power brake"}}};

}  // namespace

Nvml::Nvml(int cuda_device) {
  if (status() != 0) return;
  std::array<char, 32> bus{};
  check(cudaDeviceGetPCIBusId(bus.data(), bus.size(), cuda_device), "cudaDeviceGetPCIBusId");
  call("nvmlDeviceGetHandleByPciBusId_v2", bus.data(), &device_);
}

std::optional<std::string> Nvml::id() const {
  constexpr std::size_t kFirstGroup = 12;
  const std::optional<std::string> uuid = text("nvmlDeviceGetUUID", device_);
  if (!uuid) return std::nullopt;
  return uuid->substr(0, kFirstGroup);
}

std::optional<double> Nvml::power_limit_watts() const {
  unsigned milliwatts = 0;
  if (!call("nvmlDeviceGetEnforcedPowerLimit", device_, &milliwatts)) return std::nullopt;
  return milliwatts / 1000.0;
}

Conditions Nvml::conditions() const {
  Conditions conditions;
  unsigned megahertz = 0;
  if (call("nvmlDeviceGetClockInfo", device_, kMultiprocessorClock, &megahertz)) conditions.clock_mhz = megahertz;
  unsigned long long bits = 0;
  if (!call("nvmlDeviceGetCurrentClocksEventReasons", device_, &bits))
    call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &bits);
  for (const auto& [bit, name] : kThrottleReasons) {
    if ((bits & bit) != 0) conditions.throttle_reasons.emplace_back(name);
  }
  // Counted and not matched by pid, since a container has pids of its own. Some show no process at all.
  std::array<ProcessInfo, 256> processes{};
  auto count = static_cast<unsigned>(processes.size());
  if (call("nvmlDeviceGetComputeRunningProcesses_v3", device_, &count, processes.data()) && count > 0)
    conditions.other_processes = count - 1;
  return conditions;
}

std::optional<double> Nvml::joules_used() const {
  // Under MIG the counter would include the work of the card's other tenants.
  unsigned mig = 0;
  unsigned pending = 0;
  if (call("nvmlDeviceGetMigMode", device_, &mig, &pending) && mig != 0) return std::nullopt;
  unsigned long long millijoules = 0;
  if (!call("nvmlDeviceGetTotalEnergyConsumption", device_, &millijoules)) return std::nullopt;
  return static_cast<double>(millijoules) / 1000;
}

}  // namespace bench::gpu
