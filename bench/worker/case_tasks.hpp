// The things that a worker does with a case. Each throws Unsupported to skip it, WrongOutput for a wrong result, and
// anything else for a failure.
#pragma once

#include "bench/worker/host_data.hpp"
#include "bench/worker/protocol.hpp"
#include "kernels/sdk/implementation.hpp"

namespace bench {

inline constexpr double kLongestCpuCall = 5;
inline constexpr const char* kTooSlow = "one CPU call would take over 5 s";

struct CaseTask {
  Request request;
  Implementation implementation;
  Setup setup;  ///< Without tensors.
  std::shared_ptr<HostData> data;
  BackendRole role;

  [[nodiscard]] bool on_gpu() const { return request.gpu.has_value(); }
};

Reply verify_case(const CaseTask& task);
Reply train_epoch(const CaseTask& task);

}  // namespace bench
