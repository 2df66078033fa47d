// One card's sensors, through NVML. Every reading is optional, since the library or the sensor may be absent.
#pragma once

#include <optional>
#include <string>

#include "kernels/backends/nvml_session.hpp"
#include "kernels/sdk/device.hpp"

namespace bench::gpu {

class Nvml : public NvmlSession {
 public:
  /// Takes CUDA's device number, which need not be NVML's.
  explicit Nvml(int cuda_device);

  /// The start of its UUID: "GPU-8932f937".
  [[nodiscard]] std::optional<std::string> id() const;
  [[nodiscard]] std::optional<double> power_limit_watts() const;
  [[nodiscard]] Conditions conditions() const;
  [[nodiscard]] std::optional<double> joules_used() const;

 private:
  void* device_ = nullptr;
};

}  // namespace bench::gpu
