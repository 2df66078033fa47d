// c[n] = a[n] + b[n]
#pragma once

#include <cstdint>

namespace bench::add {

enum Tensor : std::uint8_t { kA, kB, kC };

}  // namespace bench::add
