#include "bench/worker/module.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "kernels/sdk/c_device.hpp"
#include "kernels/sdk/c_operation.hpp"

namespace bench {
namespace {

using ExportedSetup = c::Holding<bench_setup, const Setup*>;

bench_status tune_for_module(const bench_setup* setup, const bench_candidates* from) {
  return c::guarded([&] {
    ExportedSetup::of(setup)->tune({{from->names, from->names + from->count},
                                    c::text(from->choice),
                                    from->search_seconds,
                                    [from](std::size_t index) { c::check(from->build(from, index)); },
                                    [from] { c::check(from->run(from)); },
                                    [from] { c::check(from->keep(from)); }});
  });
}

Implementation import_implementation(const bench_implementation* from, const std::string& backend) {
  std::string name = c::text(from->name);
  if (name != backend && !name.starts_with(backend + "-")) name = name.empty() ? backend : backend + "-" + name;
  const auto supports = [from](const Problem& problem) {
    const c::ExportedProblem asked(problem, c::export_operation(problem.operation));
    if (from->supports != nullptr) c::check(from->supports(from, &asked));
    return std::string();
  };
  const auto prepare = [from](const Setup& setup) {
    const c::ExportedProblem problem(setup.problem, c::export_operation(setup.problem.operation));
    const ExportedSetup exported{
        {sizeof(bench_setup), &problem, dynamic_cast<c::ImportedDevice&>(*setup.device).handle(), setup.tensors.size(),
         setup.tensors.data(), setup.choice.c_str(), setup.threads, setup.tries_every_variant ? 1 : 0, tune_for_module},
        &setup};
    const bench_launch* launch = nullptr;
    c::check(from->prepare(from, &exported, &launch));
    return c::import_launch(launch);
  };
  return {name,
          {from->operations, from->operations + from->operation_count},
          c::precisions_named({from->precisions, from->precision_count}),
          supports,
          prepare,
          from->has_64_bit_indices != 0,
          {from->extensions, from->extensions + from->extension_count}};
}

GpuFacts import_gpu(const bench_module* from, int index) {
  GpuFacts facts;
  c::collect<bench_gpu>([&](const bench_sink* sink) { return from->describe_gpu(from, index, sink); },
                        [&](const bench_gpu& gpu) {
                          facts = {c::text(gpu.name),
                                   index,
                                   gpu.count,
                                   gpu.compute_capability,
                                   gpu.multiprocessors,
                                   gpu.memory_bytes,
                                   gpu.l2_bytes,
                                   gpu.memory_bus_bits,
                                   gpu.max_clock_mhz,
                                   gpu.memory_clock_mhz,
                                   c::unless_nan(gpu.power_limit_watts),
                                   c::text(gpu.driver),
                                   gpu.size > offsetof(bench_gpu, uses_host_memory) && gpu.uses_host_memory != 0};
                          if (gpu.size > offsetof(bench_gpu, id) && gpu.id != nullptr) facts.id = gpu.id;
                        });
  return facts;
}

class OwnedDevice : public c::ImportedDevice {
 public:
  explicit OwnedDevice(const bench_device* device) : ImportedDevice(device), owner_(c::owned(device)) {}

 private:
  std::shared_ptr<const bench_device> owner_;
};

const bench_module* open_module(const std::string& path) {
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (handle == nullptr) throw Unsupported(fmt::format("it does not load: {}", dlerror()));
  const auto entry = reinterpret_cast<decltype(&bench_describe_module)>(dlsym(handle, "bench_describe_module"));
  if (entry == nullptr)
    throw Unsupported(
        "it has no bench_describe_module: it lacks <bench/plugin.hpp>, or comes from another build of bench");
  const bench_module* module = nullptr;
  c::check(entry(&module));
  if (module->sdk_version > BENCH_SDK_VERSION) {
    throw Unsupported(
        fmt::format("it was built with SDK version {}, and this bench has version {}; use a newer bench, or rebuild it "
                    "with this one's SDK",
                    module->sdk_version, BENCH_SDK_VERSION));
  }
  if (module->sdk_version < 1 || module->size < sizeof(bench_module))
    throw Unsupported("it gives no size or no SDK version");
  return module;
}

}  // namespace

Module load_module(const std::string& path, const std::string& name) {
  const bench_module* from = open_module(path);
  Module module{{c::text(from->name).empty() ? name : from->name,
                 from->device == BENCH_GPU ? DeviceKind::gpu : DeviceKind::cpu, static_cast<BackendRole>(from->role),
                 c::text(from->commit)}};
  Backend& backend = module.backend;
  for (const auto* each : std::span(from->implementations, from->implementation_count))
    backend.implementations.push_back(import_implementation(each, backend.name));
  for (const auto* each : std::span(from->operations, from->operation_count))
    module.operations.push_back(c::import_operation(each));
  backend.versions = [from] {
    std::map<std::string, std::string> versions;
    if (from->versions == nullptr) return versions;
    c::collect<bench_library>([&](const bench_sink* sink) { return from->versions(from, sink); },
                              [&](const bench_library& each) { versions[c::text(each.name)] = c::text(each.version); });
    return versions;
  };
  if (from->describe_gpu != nullptr) backend.describe_gpu = [from](int index) { return import_gpu(from, index); };
  if (from->open_device == nullptr) return module;
  backend.open_device = [from](const DeviceOptions& options) {
    const bench_device* device = nullptr;
    c::check(from->open_device(from, options.index, options.threads, &device));
    return std::make_unique<OwnedDevice>(device);
  };
  return module;
}

}  // namespace bench
