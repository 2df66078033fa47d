// What every kernel file needs: element types, 16-byte vectors and a checked launch.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <limits>
#include <numbers>

#include "kernels/backends/cuda/runtime.hpp"

namespace bench {

__device__ __forceinline__ float4 operator+(float4 a, float4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }

}  // namespace bench

namespace bench::gpu {

inline constexpr int kWarp = 32;
inline constexpr unsigned kAllLanes = 0xffffffffU;
inline constexpr unsigned kMostGridRows = 65535;  ///< The limit of a grid's second and third dimensions.

/// Kernels index in 32 bits. That is safe because no case with a tensor of 2^31 elements reaches them.
constexpr int narrow(Index value) { return static_cast<int>(value); }

/// The size of a tensor that a kernel makes for itself, and which may be larger than any of the case's.
inline Index indexable(std::initializer_list<Index> sizes) {
  Index count = 1;
  for (const Index size : sizes) {
    if (size > std::numeric_limits<int>::max() / count) throw Unsupported("has a tensor of 2^31 elements or more");
    count *= size;
  }
  return count;
}

inline int2 xy(Extent extent) { return {narrow(extent.width), narrow(extent.height)}; }

/// The widest access that a thread can make.
template <class Element>
struct alignas(16) Vector {
  static constexpr int kSize = 16 / sizeof(Element);
  Element at[kSize];
};

// Through uint4, since the compiler would copy a struct of halves piece by piece.
template <class Element>
__device__ __forceinline__ Vector<Element> load_vector(const Element* from) {
  const uint4 bits = *reinterpret_cast<const uint4*>(from);
  Vector<Element> vector;
  memcpy(&vector, &bits, sizeof bits);
  return vector;
}

template <class Element>
__device__ __forceinline__ uint4 bits_of(const Vector<Element>& vector) {
  uint4 bits;
  memcpy(&bits, &vector, sizeof bits);
  return bits;
}

template <class Element>
__device__ __forceinline__ void store_vector(Element* to, const Vector<Element>& vector) {
  *reinterpret_cast<uint4*>(to) = bits_of(vector);
}

/// Two sums, rounded for storing side by side.
template <class Element>
__device__ __forceinline__ auto pair_of(float first, float second) {
  if constexpr (std::is_same_v<Element, float>) {
    return float2{first, second};
  } else {
    unsigned bits;
    if constexpr (std::is_same_v<Element, __half>) {
      const __half2_raw pair = __floats2half2_rn(first, second);
      memcpy(&bits, &pair, sizeof bits);
    } else {
      const __nv_bfloat162_raw pair = __floats2bfloat162_rn(first, second);
      memcpy(&bits, &pair, sizeof bits);
    }
    return bits;
  }
}

template <class Element>
__host__ __device__ bool rows_are_aligned(const Element* data, Index length) {
  return reinterpret_cast<std::uintptr_t>(data) % 16 == 0 && length % Vector<Element>::kSize == 0;
}

/// The vector at `first` in a row of `length` elements of any alignment, with zeros past its end.
template <class Element>
__device__ __forceinline__ Vector<Element> load_in_row(const Element* row, int first, int length) {
  Vector<Element> vector{};
#pragma unroll
  for (int i = 0; i < Vector<Element>::kSize; ++i) {
    if (first + i < length) vector.at[i] = row[first + i];
  }
  return vector;
}

__device__ __forceinline__ float warp_sum(float value) {
#pragma unroll
  for (int distance = kWarp / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(kAllLanes, value, distance);
  return value;
}

/// 1 / (1 + 2^exponent), from the hardware's power and reciprocal, which are good to two units in fp32's last place.
__device__ __forceinline__ float logistic_of_power(float exponent) {
  float result;
  asm("{ ex2.approx.ftz.f32 %0, %1; add.f32 %0, %0, 1.0; rcp.approx.ftz.f32 %0, %0; }" : "=f"(result) : "f"(exponent));
  return result;
}

inline constexpr float kLog2E = std::numbers::log2e_v<float>;
__device__ __forceinline__ float sigmoid(float value) { return logistic_of_power(-kLog2E * value); }
__device__ __forceinline__ float quick_tanh(float value) {
  return 2.0F * logistic_of_power(-2.0F * kLog2E * value) - 1.0F;
}

__device__ __forceinline__ Index grid_thread() { return static_cast<Index>(blockIdx.x) * blockDim.x + threadIdx.x; }

inline unsigned blocks_for(Index items, int per_block) {
  return static_cast<unsigned>(ceil_div<Index>(items, per_block));
}

struct Grid {
  dim3 blocks;
  dim3 threads;
  cudaStream_t stream = nullptr;
  std::size_t shared_bytes = 0;
  cudaLaunchAttribute attribute{};  ///< Ignored at its default.

  [[nodiscard]] cudaLaunchConfig_t config() {
    return {blocks, threads, shared_bytes, stream, &attribute, attribute.id == cudaLaunchAttributeIgnore ? 0U : 1U};
  }
};

inline cudaLaunchAttribute in_clusters(dim3 blocks) {
  return {.id = cudaLaunchAttributeClusterDimension, .val = {.clusterDim = {blocks.x, blocks.y, blocks.z}}};
}

template <class... Parameters>
void launch(void (*kernel)(Parameters...), Grid grid, std::type_identity_t<Parameters>... arguments) {
  const cudaLaunchConfig_t config = grid.config();
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

/// Lets a kernel have this much dynamic shared memory. Throws Unsupported where the card has less.
template <class Kernel>
void allow_shared_bytes(Kernel* kernel, std::size_t bytes) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "cudaFuncGetAttributes");
  const std::size_t most = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - attributes.sharedSizeBytes;
  if (bytes > most) throw Unsupported("needs more shared memory than this GPU has");
  // The most, since launches of other sizes may share the kernel.
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(most)),
        "cudaFuncSetAttribute");
}

/// Calls `function.operator()<Element>()` for fp32, or for fp16 where the problem is stored so.
Launch with_float_or_half(const Problem& problem, const auto& function) {
  return problem.type() == ElementType::f16 ? function.template operator()<__half>()
                                            : function.template operator()<float>();
}

/// Likewise, with bf16.
Launch with_element(const Problem& problem, const auto& function) {
  require_hardware_for(problem.precision);
  return problem.type() == ElementType::bf16 ? function.template operator()<__nv_bfloat16>()
                                             : with_float_or_half(problem, function);
}

}  // namespace bench::gpu
