#pragma once

#include <bit>

#include "kernels/backends/cuda/kernel.cuh"

namespace bench::gpu {

/// Divides numbers below 2^31 by a value fixed before the launch, with a multiplication and a shift.
class Divisor {
 public:
  explicit Divisor(Index value)
      : value_(narrow(value)),
        shift_(std::bit_width(static_cast<std::uint64_t>(value - 1))),
        multiplier_(static_cast<unsigned>((((std::uint64_t{1} << shift_) - value) << 32U) / value + 1)) {}

  struct Parts {
    int quotient, remainder;
  };

  __device__ __forceinline__ Parts split(int number) const {
    const int quotient = (__umulhi(number, multiplier_) + number) >> shift_;
    return {quotient, number - quotient * value_};
  }

 private:
  int value_;
  unsigned shift_;
  unsigned multiplier_;
};

}  // namespace bench::gpu
