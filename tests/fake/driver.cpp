// A mock of libcuda, NVML and the libraries' version calls in one, with a single card. It computes nothing.
//   MOCK_CUDA        the CUDA version that the driver supports (13000)
//   MOCK_INIT        cuInit's status (0); -1 aborts and -2 hangs
//   MOCK_NVML        nvmlInit's status (0)
//   MOCK_CAPABILITY  the card's (90)
//   MOCK_LT          cuBLASLt's minor version (1, as cuBLAS's)
//   MOCK_CUDNN       cuDNN's version (91400)
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

int scripted(const char* name, int usual) {
  const char* value = std::getenv(name);
  return value == nullptr ? usual : std::stoi(value);
}

int answer(auto* to, auto value) {
  *to = value;
  return 0;
}

int write_text(char* to, unsigned size, const char* text) { return std::snprintf(to, size, "%s", text) < 0 ? 1 : 0; }

int capability() { return scripted("MOCK_CAPABILITY", 90); }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
extern "C" {

int cuInit(unsigned /*flags*/) {
  const int status = scripted("MOCK_INIT", 0);
  if (status == -1) std::abort();
  if (status == -2) pause();
  return status;
}
int cuDriverGetVersion(int* version) { return answer(version, scripted("MOCK_CUDA", 13000)); }
// Like the real one, it leaves the count unwritten when it fails.
int cuDeviceGetCount(int* count) { return cuInit(0) == 0 ? answer(count, 1) : cuInit(0); }
int cuDeviceGet(int* device, int index) { return answer(device, index); }
int cuDeviceGetName(char* name, int size, int /*device*/) { return write_text(name, size, "Mock GPU"); }
int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  return answer(value, attribute == 75 ? capability() / 10 : capability() % 10);
}

int cublasGetProperty(int part, int* value) { return answer(value, part == 0 ? 13 : 1); }
int cublasLtGetProperty(int part, int* value) { return answer(value, part == 0 ? 13 : scripted("MOCK_LT", 1)); }
std::size_t cudnnGetVersion() { return scripted("MOCK_CUDNN", 91400); }
std::size_t cudnnGetMaxDeviceVersion() { return scripted("MOCK_CUDNN_NEWEST_CARD", 1210); }

int nvmlInit_v2() { return scripted("MOCK_NVML", 0); }
int nvmlSystemGetDriverVersion(char* version, unsigned size) { return write_text(version, size, "580.1.2"); }
int nvmlDeviceGetCount_v2(unsigned* count) { return answer(count, 1U); }
int nvmlDeviceGetHandleByIndex_v2(unsigned /*index*/, void** device) { return answer(device, nullptr); }
int nvmlDeviceGetName(void* /*device*/, char* name, unsigned size) { return write_text(name, size, "Mock GPU"); }
int nvmlDeviceGetCudaComputeCapability(void* /*device*/, int* major, int* minor) {
  return answer(major, capability() / 10) + answer(minor, capability() % 10);
}
}
// NOLINTEND(readability-identifier-naming)
