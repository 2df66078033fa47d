#include "bench/doctor/probes.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <array>
#include <iostream>

#include "bench/doctor/facts_json.hpp"
#include "bench/doctor/system.hpp"
#include "bench/support/system_files.hpp"
#include "kernels/backends/loaded_library.hpp"
#include "kernels/backends/nvml_session.hpp"

namespace bench::doctor {
namespace {

void tell(const Json& facts) { std::cout << '\n' << kFactsMark << dump(facts) << '\n' << std::flush; }

/// Tells where it was found, or why it was not.
bool is_loaded(const LoadedLibrary& library, auto& facts) {
  if (library) {
    facts.path = real_path(library.path());
  } else if (const char* error = dlerror()) {
    facts.trouble = error;
  }
  tell(facts);
  return static_cast<bool>(library);
}

void probe_cuda() {
  constexpr int kMostCards = 64;
  constexpr int kCapabilityMajor = 75;
  constexpr int kCapabilityMinor = 76;
  DriverFacts facts;
  const LoadedLibrary cuda("libcuda.so.1");
  if (!is_loaded(cuda, facts)) return;
  if (cuda.call("cuDriverGetVersion", &facts.cuda) != 0) facts.cuda = 0;
  tell(facts);
  facts.status = cuda.call("cuInit", 0U);
  if (!facts.status) facts.trouble = "it has no cuInit";
  tell(facts);
  int count = 0;  // A failing call leaves it unwritten.
  if (facts.status == 0) facts.status = cuda.call("cuDeviceGetCount", &count).value_or(0);
  for (int index = 0; facts.status == 0 && index < std::min(count, kMostCards); ++index) {
    int device = index;
    int major = 0;
    int minor = 0;
    std::array<char, 256> name{};
    cuda.call("cuDeviceGet", &device, index);
    cuda.call("cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1), device);
    cuda.call("cuDeviceGetAttribute", &major, kCapabilityMajor, device);
    cuda.call("cuDeviceGetAttribute", &minor, kCapabilityMinor, device);
    facts.cards.push_back({name.data(), 10 * major + minor});
  }
  tell(facts);
}

void probe_nvml() {
  DriverFacts facts;
  if (!is_loaded(LoadedLibrary(NvmlSession::kLibrary), facts)) return;
  const NvmlSession nvml;
  facts.status = nvml.status();
  tell(facts);
  facts.version = nvml.driver_version().value_or("");
  for (const auto& [name, capability] : nvml.cards()) facts.cards.push_back({name, capability});
  tell(facts);
}

/// Empty if the library does not say.
std::string version_by(const LoadedLibrary& library, const char* property_call) {
  std::array<int, 3> numbers{};
  for (int part = 0; part < 3; ++part) {
    if (library.call(property_call, part, &numbers.at(part)) != 0) return {};
  }
  return fmt::format("{}.{}.{}", numbers[0], numbers[1], numbers[2]);
}

void probe_cublas(const LoadedLibrary& cublas, Library& facts) {
  facts.version = version_by(cublas, "cublasGetProperty");
  tell(facts);
  const LoadedLibrary light("libcublasLt.so." + version_in_name(facts.soname), RTLD_LAZY);
  if (!light) return;
  facts.parts["libcublasLt"] = real_path(light.path());
  facts.part_version = version_by(light, "cublasLtGetProperty");
  tell(facts);
}

void probe_cudnn(const LoadedLibrary& cudnn, Library& facts) {
  // cuDNN asks for each part by its full version first, then by the minor, then by the major.
  const auto find_parts = [&](const std::string& version) {
    for (const char* part : {"graph", "ops", "cnn", "adv", "heuristic", "engines_precompiled",
                             "engines_runtime_compiled", "engines_tensor_ir"}) {
      std::string& path = facts.parts[fmt::format("libcudnn_{}", part)];
      path.clear();
      for (std::string suffix = version + "."; path.empty() && suffix.find('.') != std::string::npos;) {
        suffix.erase(suffix.rfind('.'));
        const std::string name = fmt::format("libcudnn_{}.so.{}", part, suffix);
        const LoadedLibrary already(name, RTLD_LAZY | RTLD_NOLOAD);
        path = already ? real_path(already.path()) : resolve_beside(name, cudnn.path());
      }
    }
    // This part comes with 9.21 and later. 9.20 does without it, but loads another version's if there is one.
    const std::vector<int> numbers = version_numbers(version);
    const char* newest = "libcudnn_engines_tensor_ir";
    if (numbers < std::vector{9, 20} || (numbers < std::vector{9, 21} && facts.parts[newest].empty()))
      facts.parts.erase(newest);
    tell(facts);
  };
  const std::string named = version_in_name(facts.path);
  find_parts(named.starts_with("9.") ? named : "9");
  facts.version = cudnn_text(static_cast<int>(cudnn.call<std::size_t>("cudnnGetVersion").value_or(0)));
  facts.cuda = static_cast<int>(cudnn.call<std::size_t>("cudnnGetCudartVersion").value_or(0));
  find_parts(facts.version);
  facts.newest_capability = static_cast<int>(cudnn.call<std::size_t>("cudnnGetMaxDeviceVersion").value_or(0)) / 10;
  for (const char* check :
       {"cudnnGraphVersionCheck", "cudnnOpsVersionCheck", "cudnnCnnVersionCheck", "cudnnAdvVersionCheck"}) {
    if (cudnn.call(check).value_or(0) != 0) facts.failed_checks.emplace_back(check);
    tell(facts);
  }
  find_parts(facts.version);
}

}  // namespace

void run_probe(std::span<const std::string> arguments) {
  const rlimit no_core{0, 0};  // A crash here is expected, and the doctor leaves nothing behind.
  setrlimit(RLIMIT_CORE, &no_core);
  if (arguments.size() == 1) {
    arguments[0] == "cuda" ? probe_cuda() : probe_nvml();
    return;
  }
  if (arguments.size() != 3) throw InputError("a probe is not for use by hand");
  Library facts{arguments[0], arguments[1]};
  tell(facts);
  // Through the module, whose run path may lead to another copy. Where it has already loaded one, that one is found.
  const LoadedLibrary module(arguments[2], RTLD_LAZY);
  const char* refusal = module || real_path(arguments[2]).empty() ? nullptr : dlerror();
  if (refusal != nullptr) facts.trouble = refusal;
  const LoadedLibrary library(facts.soname, RTLD_LAZY);
  if (!is_loaded(library, facts)) return;
  facts.name == "cuBLAS" ? probe_cublas(library, facts) : probe_cudnn(library, facts);
}

}  // namespace bench::doctor
