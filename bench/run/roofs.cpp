#include "bench/run/roofs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "bench/machine/cpu.hpp"
#include "bench/records/name_parts.hpp"
#include "bench/run/runner.hpp"
#include "bench/support/interruption.hpp"
#include "kernels/sdk/operation.hpp"

namespace bench {
namespace {

/// One round of the first backend that can run it: the device's libraries, if `of_library`, and then its own.
std::optional<double> probe_time(Runner& runner, const Inventory& inventory, const Problem& problem, DeviceKind device,
                                 Task task, bool of_library = false) {
  std::vector<Case> cases = cases_of(problem, inventory);
  std::ranges::stable_partition(cases, [](const Case& each) { return each.kind.role == BackendRole::library; });
  for (const Case& each : cases) {
    const bool is_fit = each.kind.role == BackendRole::own || (of_library && each.kind.role == BackendRole::library);
    if (!is_fit || each.kind.device != device || each.implementation != each.backend) continue;
    if (const Reply reply = runner.run({each, task}); reply.status == Status::measured) return reply.round.real_time;
  }
  return std::nullopt;
}

/// What each level of a device's caches holds, the smallest first. Adding in a core's first level takes less time than
/// starting the threads does, so that level has no roof of its own.
std::vector<Index> cache_sizes(const Inventory& inventory, DeviceKind device) {
  const Machine& machine = inventory.machine;
  if (device == DeviceKind::gpu) return {machine.gpu ? machine.gpu->l2_bytes : 0};
  std::vector<Index> sizes;
  for (const CpuCache& cache : machine.cpu.caches) {
    const Index bytes = cache_bytes(machine.cpu, cache, inventory.settings.threads);
    if (cache.level > 1 && (sizes.empty() || bytes > sizes.back())) sizes.push_back(bytes);
  }
  return sizes;
}

Roofs roofs_of(Runner& runner, const Inventory& inventory, DeviceKind device, const std::set<std::string>& precisions) {
  const Machine& machine = inventory.machine;
  const bool on_gpu = device == DeviceKind::gpu;
  Roofs roofs;
  // Three arrays of this many floats are six times the last cache level.
  const Index cache = on_gpu && machine.gpu ? machine.gpu->l2_bytes : last_level_cache_bytes(machine.cpu);
  const Index least = Index{1} << (on_gpu ? 26 : 24);
  const auto bandwidth = [&](Index floats) -> std::optional<double> {
    const Problem add = parse_problem(fmt::format("add/n:{}/fp32", std::max<Index>(floats, 1)));
    const auto time = probe_time(runner, inventory, add, device, Task::measure);
    return time ? std::optional(tensor_bytes(add) / *time) : std::nullopt;
  };
  roofs.gbytes_per_s = bandwidth(std::clamp(cache / 2, least, Index{1} << 26));
  for (const Index bytes : cache_sizes(inventory, device)) {
    // Three arrays of this many floats fill three eighths of the level.
    if (const auto rate = bandwidth(bytes / 32)) roofs.caches.push_back({bytes, *rate});
  }
  roofs.launch_time = probe_time(runner, inventory, parse_problem("add/n:1/fp32"), device, Task::measure);
  for (const std::string& precision : precisions) {
    // Tensor cores and a CPU's bf16 units are reached only through a library. Most cards are very slow in fp64.
    const bool of_library = on_gpu || below_fp32(parse_precision(precision).value_or(Precision::fp32));
    const int size = precision == "fp64" || !on_gpu ? 2048 : 4096;
    const char* trans = precision == "fp8" ? "nt" : "nn";  // The only one that most cards have in fp8.
    // The fastest emulation of fp32 takes three products in fp16.
    const bool is_emulated = precision == "fp32e";
    const Problem product = parse_problem(
        fmt::format("gemm/m:{0}/n:{0}/k:{0}/trans:{1}/{2}", size, trans, is_emulated ? "fp16" : precision));
    if (const auto time =
            probe_time(runner, inventory, product, device, of_library ? Task::measure : Task::peak, of_library))
      roofs.gflops[precision] = product.operation->work(product).flops / *time / (is_emulated ? 3 : 1);
  }
  return roofs;
}

}  // namespace

std::map<std::string, Roofs> measure_roofs(Inventory inventory, const Result& run) {
  std::map<DeviceKind, std::set<std::string>> precisions;
  for (const CaseResult& result : run.cases) {
    const std::string precision = last_part(problem_of(result.name));
    if (!result.rounds.empty() && parse_precision(precision)) precisions[result.kind().device].insert(precision);
  }
  const Settings& used = inventory.settings;
  inventory.settings = {.threads = used.threads, .isa = used.isa, .device = used.device, .seed = used.seed};
  std::map<std::string, Roofs> roofs;
  try {
    // The libraries set a GPU's roof, also where --backend left them out.
    if (precisions.contains(DeviceKind::gpu) && !run.context.selection.backends.empty())
      inventory = take_inventory(inventory.settings, {}, false);
    Runner runner(inventory);
    for (const auto& [device, wanted] : precisions)
      roofs[to_string(device)] = roofs_of(runner, inventory, device, wanted);
  } catch (const Interrupted&) {
    return roofs;  // The run itself is still to be stored.
  }
  return roofs;
}

}  // namespace bench
