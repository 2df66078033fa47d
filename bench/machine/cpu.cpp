#include "bench/machine/cpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "bench/machine/limits.hpp"
#include "bench/records/hardware.hpp"
#include "bench/support/affinity.hpp"
#include "bench/support/system_files.hpp"
#include "bench/support/text.hpp"

namespace bench {
namespace {

int count_mask_bits(std::string_view mask) {
  int bits = 0;
  for (const std::string& word : split(mask, ",")) bits += std::popcount(std::strtoul(word.c_str(), nullptr, 16));
  return bits;
}

std::vector<CpuCache> read_caches() {
  std::vector<CpuCache> caches;
  for (int index = 0;; ++index) {
    const std::string folder = fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/", index);
    const auto kilobytes = leading_number(system_text(folder + "size"));
    if (!kilobytes) return caches;
    caches.push_back({system_text(folder + "type"),
                      static_cast<int>(leading_number(system_text(folder + "level")).value_or(0)),
                      static_cast<Index>(*kilobytes) * 1024, count_mask_bits(system_text(folder + "shared_cpu_map"))});
  }
}

std::string model_name(const std::string& cpuinfo) {
  if (std::string name = labelled_value(cpuinfo, "model name"); !name.empty()) return name;
  const std::string part = labelled_value(cpuinfo, "CPU part");  // Arm reports only numbers.
  return part.empty() ? "unknown CPU"
                      : fmt::format("implementer {} part {}", labelled_value(cpuinfo, "CPU implementer"), part);
}

std::string generation_name(const std::string& cpuinfo) {
  const std::string family = labelled_value(cpuinfo, "cpu family");
  const auto model = leading_number(labelled_value(cpuinfo, "model"));
  return family.empty() || !model ? "" : fmt::format("family {} model {:g}", family, *model);
}

}  // namespace

std::vector<std::string> supported_isas() {
#ifdef __x86_64__
  std::vector<std::string> levels{"x86-64"};
  if (__builtin_cpu_supports("x86-64-v3")) levels.emplace_back("x86-64-v3");
  if (__builtin_cpu_supports("x86-64-v4")) levels.emplace_back("x86-64-v4");
  return levels;
#else
  return {"generic"};
#endif
}

CpuFacts describe_cpu() {
  const std::string cpuinfo = system_text("/proc/cpuinfo");
  const std::string governor = system_text("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
  const cpu_set_t cpus = allowed_cpus();
  const ResourceLimits limits = read_limits();
  return {.model = model_name(cpuinfo),
          .threads = static_cast<int>(std::max(1.0, std::min<double>(CPU_COUNT(&cpus), std::floor(limits.cpus)))),
          .isa = supported_isas().back(),
          .memory_bytes = limits.total_memory,
          .logical_cpus = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)),
          .mhz = static_cast<int>(leading_number(labelled_value(cpuinfo, "cpu MHz")).value_or(0)),
          .scaling_enabled = !governor.empty() && governor != "performance",
          .caches = read_caches(),
          .generation = generation_name(cpuinfo)};
}

Index cache_bytes(const CpuFacts& cpu, const CpuCache& cache, int threads) {
  return cache.size * std::min(threads, ceil_div(cpu.logical_cpus, std::max(1, cache.num_sharing)));
}

Index last_level_cache_bytes(const CpuFacts& cpu) {
  constexpr Index kWhereUnknown = Index{64} << 20;
  const CpuCache* last = last_cache(cpu);
  return last == nullptr ? kWhereUnknown : cache_bytes(cpu, *last, cpu.threads);
}

}  // namespace bench
