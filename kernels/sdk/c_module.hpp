// Exports what this module has registered through its one C function. At least one of its files must include this.
#pragma once

#include <list>

#include "backend.hpp"
#include "c_device.hpp"
#include "c_operation.hpp"

namespace bench::c {

inline void tune_through(const bench_setup* setup, const TuningTask& task) {
  using Held = Holding<bench_candidates, const TuningTask*>;
  const std::vector<const char*> names = pointers_to(task.names);
  const Held held{{sizeof(bench_candidates), names.size(), names.data(), task.choice.c_str(), task.search_seconds,
                   [](auto* self, std::size_t index) { return guarded([&] { Held::of(self)->build(index); }); },
                   [](auto* self) { return guarded(Held::of(self)->run); },
                   [](auto* self) { return guarded(Held::of(self)->keep); }},
                  &task};
  check(setup->tune(setup, &held));
}

[[gnu::visibility("hidden")]] inline Setup import_setup(const bench_setup* setup) {
  static std::map<const bench_device*, ImportedDevice> devices;  // Launches keep pointers to them.
  return {.problem = import_problem(*setup->problem),
          .device = &devices.try_emplace(setup->device, setup->device).first->second,
          .tensors = {setup->tensors, setup->tensors + setup->tensor_count},
          .threads = setup->threads,
          .choice = text(setup->choice),
          .tries_every_variant = setup->tries_every_variant != 0,
          .tune = [setup](const TuningTask& task) { tune_through(setup, task); }};
}

class ExportedBackend : public bench_module {
 public:
  explicit ExportedBackend(const Backend& backend) : bench_module{} {
    for (const Implementation& each : backend.implementations) add(each);
    for (const Operation* each : bench::operations()) operations_.push_back(export_operation(each));
    static_cast<bench_module&>(*this) = {sizeof(bench_module),
                                         BENCH_SDK_VERSION,
                                         static_cast<int>(backend.device),
                                         static_cast<int>(backend.role),
                                         backend.name.c_str(),
                                         backend.commit.c_str(),
                                         implementations_.size(),
                                         implementations_.data(),
                                         operations_.size(),
                                         operations_.data(),
                                         backend.versions ? tell_versions : nullptr,
                                         backend.describe_gpu ? tell_gpu : nullptr,
                                         backend.open_device ? open : nullptr};
  }
  ExportedBackend(const ExportedBackend&) = delete;
  ExportedBackend& operator=(const ExportedBackend&) = delete;
  ~ExportedBackend() = default;

 private:
  using Held = Holding<bench_implementation, const Implementation*>;

  void add(const Implementation& each) {
    if (!each.prepare || each.operations.empty() || each.precisions.empty())
      throw InputError("each implementation needs `operations`, `precisions` and `prepare`");
    const std::vector<const char*>& served = lists_.emplace_back(pointers_to(each.operations));
    const std::vector<const char*>& precisions = lists_.emplace_back(pointers_to(each.precisions));
    const std::vector<const char*>& extensions = lists_.emplace_back(pointers_to(each.extensions));
    implementations_.push_back(&held_.emplace_back(Held{
        {sizeof(bench_implementation), each.name.c_str(), served.size(), served.data(), precisions.size(),
         precisions.data(), each.has_64_bit_indices ? 1 : 0, supports, prepare, extensions.size(), extensions.data()},
        &each}));
  }

  static bench_status supports(const bench_implementation* self, const bench_problem* problem) {
    return guarded([&] {
      if (const std::string reason = Held::of(self)->supports(import_problem(*problem)); !reason.empty())
        throw Unsupported(reason);
    });
  }

  static bench_status prepare(const bench_implementation* self, const bench_setup* setup, const bench_launch** launch) {
    return guarded([&] { *launch = export_launch(Held::of(self)->prepare(import_setup(setup))); });
  }

  static bench_status tell_versions(const bench_module* /*self*/, const bench_sink* sink) {
    return guarded([&] {
      for (const auto& [library, version] : this_backend().versions())
        answer(sink, bench_library{0, library.c_str(), version.c_str()});
    });
  }

  static bench_status tell_gpu(const bench_module* /*self*/, std::int32_t index, const bench_sink* sink) {
    return guarded([&] {
      const GpuFacts gpu = this_backend().describe_gpu(index);
      answer(sink, bench_gpu{0, gpu.name.c_str(), gpu.driver.c_str(), gpu.count, gpu.compute_capability,
                             gpu.multiprocessors, gpu.memory_bus_bits, gpu.max_clock_mhz, gpu.memory_clock_mhz,
                             gpu.memory_bytes, gpu.l2_bytes, or_nan(gpu.power_limit_watts),
                             gpu.uses_host_memory ? 1 : 0, gpu.id ? gpu.id->c_str() : nullptr});
    });
  }

  static bench_status open(const bench_module* /*self*/, std::int32_t index, std::int32_t threads,
                           const bench_device** opened) {
    return guarded([&] { *opened = export_device(this_backend().open_device({index, threads})); });
  }

  std::list<std::vector<const char*>> lists_;
  std::list<Held> held_;
  std::vector<const bench_implementation*> implementations_;
  std::vector<const bench_operation*> operations_;
};

[[gnu::visibility("hidden")]] inline const bench_module* export_backend() {
  static const ExportedBackend exported(this_backend());
  return &exported;
}

}  // namespace bench::c

// Nothing in the module calls it, so it has to be kept by force.
extern "C" __attribute__((used)) inline bench_status bench_describe_module(const bench_module** module) {
  return bench::c::guarded([&] { *module = bench::c::export_backend(); });
}
