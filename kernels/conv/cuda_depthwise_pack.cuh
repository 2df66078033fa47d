// Neighbouring elements that a depthwise kernel moves in one access: channels in NHWC, or columns in NCHW.
#pragma once

#include "kernels/backends/cuda/vector.cuh"

namespace bench::conv {

/// It stays in whole words. The compiler would shuffle halves about, and so wait for each load before it starts the
/// next.
template <class Element, int kSize>
class Pack {
 public:
  /// Zeros unless it `exists`.
  __device__ __forceinline__ static Pack load(const Element* from, bool exists = true) {
    Pack pack;
    if constexpr (kBytes == 2) {
      pack.words_[0] = exists ? *reinterpret_cast<const unsigned short*>(from) : 0;
    } else {
      using Access = std::conditional_t<kBytes == 4, unsigned, std::conditional_t<kBytes == 8, uint2, uint4>>;
      const Access bits = exists ? *reinterpret_cast<const Access*>(from) : Access{};
      memcpy(pack.words_, &bits, sizeof bits);
    }
    return pack;
  }

  __device__ __forceinline__ float operator[](int i) const {
    const unsigned word = words_[i * sizeof(Element) / 4];
    if constexpr (std::is_same_v<Element, __half>) {
      __half2 pair;
      memcpy(static_cast<void*>(&pair), &word, sizeof word);
      return i % 2 == 0 ? __low2float(pair) : __high2float(pair);
    } else if constexpr (std::is_same_v<Element, __nv_bfloat16>) {
      return __uint_as_float(i % 2 == 0 ? word << 16U : word & 0xffff0000U);
    } else {
      return __uint_as_float(word);
    }
  }

 private:
  static constexpr std::size_t kBytes = kSize * sizeof(Element);
  unsigned words_[(kBytes + 3) / 4] = {};
};

template <int kSize, class Element>
__device__ __forceinline__ void store_pack(Element* to, const float (&sums)[kSize]) {
  if constexpr (kSize == 1) {
    *to = sums[0];
  } else if constexpr (kSize == 2) {
    gpu::store_pair(to, sums[0], sums[1]);
  } else {
    gpu::store_four(to, {sums[0], sums[1], sums[2], sums[3]});
  }
}

}  // namespace bench::conv
