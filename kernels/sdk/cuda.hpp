// Status checks, owners and the stream, for modules that use the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "errors.hpp"
#include "implementation.hpp"

namespace bench::gpu {

inline bool means_no_code(cudaError_t status) {
  return status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction ||
         status == cudaErrorUnsupportedPtxVersion || status == cudaErrorJitCompilerNotFound ||
         status == cudaErrorJitCompilationDisabled;
}

/// `call` names what was being done.
inline void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());  // Or the next launch would report it again.
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory("does not fit in GPU memory");
  if (means_no_code(status)) {
    throw Unsupported(std::string(kNoCodeForCard) + " (" + cudaGetErrorName(status) +
                      "); `bench doctor` says how to rebuild");
  }
  throw std::runtime_error(std::string(call) + ": " + cudaGetErrorString(status) + " (" + cudaGetErrorName(status) +
                           ")");
}

/// Owns a handle of CUDA or one of its libraries. A failure to destroy has no one to report to.
template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

/// `create` writes the handle, and checks its own status.
template <class Handle, class Status>
Owned<Handle> own(Status (*destroy)(Handle), const auto& create) {
  Handle handle{};
  create(&handle);
  return {handle, destroy};
}

/// All work must be queued on this stream, since it is the one that bench waits for and times.
inline cudaStream_t stream_of(const Setup& setup) { return static_cast<cudaStream_t>(setup.device->stream()); }

inline int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  check(cudaDeviceGetAttribute(&value, attribute, device), "cudaDeviceGetAttribute");
  return value;
}

inline int multiprocessors() { return device_attribute(cudaDevAttrMultiProcessorCount); }

/// 90 for 9.0.
inline int compute_capability() {
  return 10 * device_attribute(cudaDevAttrComputeCapabilityMajor) + device_attribute(cudaDevAttrComputeCapabilityMinor);
}

/// Zeroed device memory. Copies share it.
template <class Element>
class Workspace {
 public:
  Workspace() = default;
  Workspace(const Setup& setup, Index count) : memory_(setup.device->allocate(count * sizeof(Element))) {
    setup.device->fill(memory_.get(), 0, count * sizeof(Element));
  }

  [[nodiscard]] Element* data() const { return static_cast<Element*>(memory_.get()); }

 private:
  Memory memory_;
};

}  // namespace bench::gpu
