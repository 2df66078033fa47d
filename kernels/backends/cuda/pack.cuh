#pragma once

#include "kernels/backends/cuda/kernel.cuh"

namespace bench::gpu {

/// Neighbouring channels that one thread takes: a whole vector where the channel count allows, or else one.
template <class Element, bool kWide>
struct Pack {
  static constexpr int kSize = kWide ? Vector<Element>::kSize : 1;

  __device__ __forceinline__ static Vector<Element> load(const Element* from) {
    if constexpr (kWide) return load_vector(from);
    Vector<Element> one{};
    one.at[0] = *from;
    return one;
  }

  __device__ __forceinline__ static void store(Element* to, const float (&values)[kSize]) {
    if constexpr (kWide) {
      Vector<Element> vector;
#pragma unroll
      for (int i = 0; i < kSize; ++i) vector.at[i] = values[i];
      store_vector(to, vector);
    } else {
      *to = values[0];
    }
  }
};

/// Calls `function.operator()<Element, kWide>()` for the problem's type, fp32 or fp16, and so many channels.
Launch with_pack(const Problem& problem, Index channels, const auto& function) {
  return with_float_or_half(problem, [&]<class Element>() {
    return channels % Vector<Element>::kSize == 0 ? function.template operator()<Element, true>()
                                                  : function.template operator()<Element, false>();
  });
}

}  // namespace bench::gpu
