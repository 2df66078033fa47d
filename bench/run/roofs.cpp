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

/// The best time in one round of the first backend that can run it: the device's libraries, if `of_library`, and then
/// its own.
std::optional<double> probe_time(Runner& runner, const Inventory& inventory, const Problem& problem, DeviceKind device,
                                 Task task, bool of_library = false) {
  std::vector<Case> cases = cases_of(problem, inventory);
  std::ranges::stable_partition(cases, [](const Case& each) { return each.kind.role == BackendRole::library; });
  for (const Case& each : cases) {
    const bool is_fit = each.kind.role == BackendRole::own || (of_library && each.kind.role == BackendRole::library);
    if (!is_fit || each.kind.device != device || each.implementation != each.backend) continue;
    const Reply reply = runner.run({each, task});
    if (reply.status != Status::measured) continue;
    const bool is_sampled = device == DeviceKind::cpu && !reply.round.samples.empty();
    return is_sampled ? std::ranges::min(reply.round.samples, {}, &Sample::call_time).call_time : reply.round.real_time;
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

/// GFLOP/s.
std::optional<double> arithmetic_rate(Runner& runner, const Inventory& inventory, DeviceKind device,
                                      const std::string& precision) {
  const bool on_gpu = device == DeviceKind::gpu;
  // Tensor cores and a CPU's bf16 units are reached only through a library.
  const bool of_library = on_gpu || below_fp32(parse_precision(precision).value_or(Precision::fp32));
  std::vector sizes{on_gpu && precision != "fp64" ? 4096 : 2048};  // Most cards are very slow in fp64.
  // A CPU's matrix units may be fastest on what fits in its cores' own caches.
  if (of_library && !on_gpu) sizes.push_back(1024);
  const char* trans = precision == "fp8" ? "nt" : "nn";  // The only one that most cards have in fp8.
  // The fastest emulation of fp32 takes three products in fp16.
  const bool is_emulated = precision == "fp32e";
  std::optional<double> best;
  for (const int size : sizes) {
    const Problem product = parse_problem(
        fmt::format("gemm/m:{0}/n:{0}/k:{0}/trans:{1}/{2}", size, trans, is_emulated ? "fp16" : precision));
    const Task task = of_library ? Task::measure : Task::peak;
    if (const auto time = probe_time(runner, inventory, product, device, task, of_library))
      best = std::max(best.value_or(0), product.operation->work(product).flops / *time / (is_emulated ? 3 : 1));
  }
  return best;
}

/// Raises each roof to what its load attains now.
void raise_roofs(Roofs& roofs, const Inventory& inventory, DeviceKind device, const std::set<std::string>& precisions) {
  Runner runner(inventory);
  const Machine& machine = inventory.machine;
  const bool on_gpu = device == DeviceKind::gpu;
  const auto bandwidth = [&](const std::string& name) -> std::optional<double> {
    const Problem problem = parse_problem(name);
    const auto time = probe_time(runner, inventory, problem, device, Task::measure);
    return time ? std::optional(tensor_bytes(problem) / *time) : std::nullopt;
  };
  const auto add = [](Index floats) { return fmt::format("add/n:{}/fp32", std::max<Index>(floats, 1)); };
  // Three arrays of this many floats are six times the last cache level.
  const Index cache = on_gpu && machine.gpu ? machine.gpu->l2_bytes : last_level_cache_bytes(machine.cpu);
  const Index least = Index{1} << (on_gpu ? 26 : 24);
  roofs.gbytes_per_s = std::max(roofs.gbytes_per_s, bandwidth(add(std::clamp(cache / 2, least, Index{1} << 26))));
  for (const Index bytes : cache_sizes(inventory, device)) {
    // Either load fills three eighths of the level. A cache may be read faster than it is written.
    const std::string reading = fmt::format("gemm/m:1/n:{}/k:384/trans:nt/fp32", std::max<Index>(bytes / 4096, 1));
    const auto rate = std::max(bandwidth(add(bytes / 32)), bandwidth(reading));
    if (!rate) continue;
    auto level = std::ranges::lower_bound(roofs.caches, bytes, {}, &CacheRoof::bytes);
    if (level == roofs.caches.end() || level->bytes != bytes) level = roofs.caches.insert(level, {bytes});
    level->gbytes_per_s = std::max(level->gbytes_per_s, *rate);
  }
  if (const auto time = probe_time(runner, inventory, parse_problem(add(1)), device, Task::measure))
    roofs.launch_time = std::min(*time, roofs.launch_time.value_or(*time));
  for (const std::string& precision : precisions) {
    if (const auto rate = arithmetic_rate(runner, inventory, device, precision))
      roofs.gflops[precision] = std::max(roofs.gflops[precision], *rate);
  }
}

}  // namespace

void RoofMeter::after_round() {
  constexpr int kCpuTries = 3;
  if (++rounds_ <= kCpuTries) measure(DeviceKind::cpu);
}

void RoofMeter::finish() { measure(DeviceKind::gpu); }

void RoofMeter::measure(DeviceKind device) {
  std::set<std::string> precisions;
  for (const CaseResult& result : run_->cases) {
    const std::string precision = last_part(problem_of(result.name));
    if (!result.rounds.empty() && result.kind().device == device && parse_precision(precision))
      precisions.insert(precision);
  }
  if (!is_wanted_ || precisions.empty() || stop_signal() != 0) return;
  const Settings& used = inventory_->settings;
  Inventory plain = *inventory_;
  plain.settings = {.threads = used.threads, .isa = used.isa, .device = used.device, .seed = used.seed};
  try {
    // The libraries set a GPU's roof, also where --backend left them out.
    if (device == DeviceKind::gpu && !run_->context.selection.backends.empty())
      plain = take_inventory(plain.settings, {}, false);
    raise_roofs(run_->context.roofs[to_string(device)], plain, device, precisions);
  } catch (const Interrupted&) {
    return;  // The run itself is still to be stored.
  }
}

}  // namespace bench
