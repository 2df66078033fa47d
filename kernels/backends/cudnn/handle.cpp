#include "kernels/backends/cudnn/handle.hpp"

#include <array>

#include "kernels/sdk/backend.hpp"

namespace bench::cudnn {
namespace {

const Register kDescription([](Backend& backend) {
  backend.name = "cudnn";
  backend.device = DeviceKind::gpu;
  backend.role = BackendRole::library;
  backend.versions = [] {
    const std::size_t number = cudnnGetVersion();
    return std::map<std::string, std::string>{{"cudnn", std::to_string(number / 10000) + "." +
                                                            std::to_string(number / 100 % 100) + "." +
                                                            std::to_string(number % 100)}};
  };
});

}  // namespace

void check(cudnnStatus_t status, const char* call) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  if (status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED) throw OutOfMemory("does not fit in GPU memory");
  // A missing sub-library is filed under "not supported", but it is a broken installation.
  if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED &&
      status != CUDNN_STATUS_NOT_SUPPORTED_SUBLIBRARY_UNAVAILABLE) {
    throw Unsupported(std::string("cuDNN does not support this problem (") + cudnnGetErrorString(status) + ")");
  }
  std::array<char, 300> detail{};
  cudnnGetLastErrorString(detail.data(), detail.size());
  throw std::runtime_error(std::string(call) + ": " + cudnnGetErrorString(status) + " " + detail.data());
}

cudnnHandle_t handle(const Setup& setup) {
  gpu::require_hardware_for(setup.problem.precision);
  static const auto owned =
      gpu::own(cudnnDestroy, [](cudnnHandle_t* created) { check(cudnnCreate(created), "cudnnCreate"); });
  check(cudnnSetStream(owned.get(), gpu::stream_of(setup)), "cudnnSetStream");
  return owned.get();
}

cudnnDataType_t data_type(ElementType type) {
  return std::array{CUDNN_DATA_DOUBLE, CUDNN_DATA_FLOAT, CUDNN_DATA_HALF, CUDNN_DATA_BFLOAT16, CUDNN_DATA_FP8_E4M3}.at(
      static_cast<std::size_t>(type));
}

gpu::Owned<cudnnTensorDescriptor_t> blank_tensor() {
  return gpu::own(cudnnDestroyTensorDescriptor, [](cudnnTensorDescriptor_t* created) {
    check(cudnnCreateTensorDescriptor(created), "cudnnCreateTensorDescriptor");
  });
}

gpu::Owned<cudnnTensorDescriptor_t> nhwc_tensor(ElementType type, Index n, Index c, Index h, Index w) {
  auto tensor = blank_tensor();
  check(cudnnSetTensor4dDescriptor(tensor.get(), CUDNN_TENSOR_NHWC, data_type(type), static_cast<int>(n),
                                   static_cast<int>(c), static_cast<int>(h), static_cast<int>(w)),
        "cudnnSetTensor4dDescriptor");
  return tensor;
}

}  // namespace bench::cudnn
