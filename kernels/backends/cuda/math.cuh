// Arithmetic in fp32 that several kernels share.
#pragma once

#include <numbers>

#include "kernels/backends/cuda/kernel.cuh"

namespace bench {

__device__ __forceinline__ float4 operator+(float4 a, float4 b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
__device__ __forceinline__ float4 operator*(float4 a, float b) { return {a.x * b, a.y * b, a.z * b, a.w * b}; }

}  // namespace bench

namespace bench::gpu {

__device__ __forceinline__ float& component(float4& sums, int index) {
  if (index < 2) return index == 0 ? sums.x : sums.y;
  return index == 2 ? sums.z : sums.w;
}

__device__ __forceinline__ float warp_sum(float value) {
#pragma unroll
  for (int distance = kWarp / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(kAllLanes, value, distance);
  return value;
}

/// The hardware's, which is good to two units in fp32's last place. Volatile, so that a power that is computed twice to
/// save registers is not kept instead.
__device__ __forceinline__ float power_of_two(float exponent) {
  float result;
  asm volatile("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(exponent));
  return result;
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

/// The hardware's, which is good to 11 bits: enough for a result in fp16 or bf16, and half as long a wait.
__device__ __forceinline__ float rough_tanh(float value) {
#if __CUDA_ARCH__ >= 750
  asm("tanh.approx.f32 %0, %0;" : "+f"(value));
  return value;
#else
  return quick_tanh(value);
#endif
}

}  // namespace bench::gpu
