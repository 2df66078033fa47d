// The GPU's facts, or the reason that it cannot be used. Creates no context.

#include "kernels/backends/cuda/nvml.hpp"
#include "kernels/backends/cuda/runtime.hpp"
#include "kernels/sdk/backend.hpp"

namespace bench::gpu {
namespace {

constexpr int kOldestCapability = CUDART_VERSION >= 13000 ? 75 : 50;

std::string cuda_version(int number) {
  return std::to_string(number / 1000) + "." + std::to_string(number % 1000 / 10);
}

int driver_cuda() {
  int version = 0;
  return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
}

GpuFacts describe_gpu(int index) {
  int count = 0;
  check(cudaGetDeviceCount(&count), "cudaGetDeviceCount");
  if (index >= count)
    throw Unsupported("there is no GPU " + std::to_string(index) +
                      "; the last is --device=" + std::to_string(count - 1));
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "cudaGetDeviceProperties");
  const int capability = 10 * properties.major + properties.minor;
  if (capability < kOldestCapability)
    throw std::runtime_error(std::string(properties.name) + " is too old for CUDA " + cuda_version(CUDART_VERSION));
  const auto megahertz = [&](cudaDeviceAttr attribute) {
    int kilohertz = 0;
    check(cudaDeviceGetAttribute(&kilohertz, attribute, index), "cudaDeviceGetAttribute");
    return kilohertz / 1000;
  };
  const Nvml nvml(index);
  return {.name = properties.name,
          .index = index,
          .count = count,
          .compute_capability = capability,
          .multiprocessors = properties.multiProcessorCount,
          .memory_bytes = static_cast<Index>(properties.totalGlobalMem),
          .l2_bytes = properties.l2CacheSize,
          .memory_bus_bits = properties.memoryBusWidth,
          .max_clock_mhz = megahertz(cudaDevAttrClockRate),
          .memory_clock_mhz = megahertz(cudaDevAttrMemoryClockRate),
          .power_limit_watts = nvml.power_limit_watts(),
          .driver = nvml.driver_version().value_or("for CUDA " + cuda_version(driver_cuda())),
          .uses_host_memory = properties.integrated != 0,
          .id = nvml.id()};
}

const Register kDescription([](Backend& backend) {
  backend.name = "cuda";
  backend.device = DeviceKind::gpu;
  backend.role = BackendRole::own;
  backend.describe_gpu = describe_gpu;
  backend.versions = [] { return std::map<std::string, std::string>{{"cuda", cuda_version(CUDART_VERSION)}}; };
});

}  // namespace
}  // namespace bench::gpu
