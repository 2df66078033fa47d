// NVML, the driver's management library, loaded at run time since containers often lack it. Nothing here needs CUDA,
// so the doctor can ask it about a machine on which CUDA does not start.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "kernels/backends/loaded_library.hpp"

namespace bench {

class NvmlSession {
 public:
  static constexpr const char* kLibrary = "libnvidia-ml.so.1";

  struct Card {
    std::string name;
    int capability = 0;  ///< 90 for 9.0; 0 if unknown.
  };

  NvmlSession() : library_(kLibrary), status_(library_.call("nvmlInit_v2")) {}
  NvmlSession(const NvmlSession&) = delete;
  NvmlSession& operator=(const NvmlSession&) = delete;
  ~NvmlSession() { call("nvmlShutdown"); }

  /// What its initialisation answered, which is 0 if it works; nothing if the library is not there.
  [[nodiscard]] std::optional<int> status() const { return status_; }

  [[nodiscard]] std::optional<std::string> driver_version() const { return text("nvmlSystemGetDriverVersion"); }

  /// All that the driver has, whatever CUDA_VISIBLE_DEVICES says.
  [[nodiscard]] std::vector<Card> cards() const {
    constexpr unsigned kMostCards = 64;
    unsigned count = 0;
    if (!call("nvmlDeviceGetCount_v2", &count)) return {};
    std::vector<Card> cards(std::min(count, kMostCards), {"an unnamed GPU"});
    for (unsigned index = 0; index < cards.size(); ++index) {
      void* device = nullptr;
      if (!call("nvmlDeviceGetHandleByIndex_v2", index, &device)) continue;
      cards[index].name = text("nvmlDeviceGetName", device).value_or(cards[index].name);
      int major = 0;
      int minor = 0;
      if (call("nvmlDeviceGetCudaComputeCapability", device, &major, &minor))
        cards[index].capability = 10 * major + minor;
    }
    return cards;
  }

 protected:
  /// Whether it succeeded.
  bool call(const char* function, auto... arguments) const {
    return status_ == 0 && library_.call(function, arguments...) == 0;
  }

  /// For the functions whose last arguments are a buffer and its size.
  [[nodiscard]] std::optional<std::string> text(const char* function, auto... arguments) const {
    std::array<char, 256> buffer{};
    if (!call(function, arguments..., buffer.data(), static_cast<unsigned>(buffer.size() - 1))) return std::nullopt;
    return buffer.data();
  }

 private:
  LoadedLibrary library_;
  std::optional<int> status_;
};

}  // namespace bench
