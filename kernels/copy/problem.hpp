// Moves n elements to, from or within the GPU.
#pragma once

#include <cstdint>

namespace bench::copy {

enum Tensor : std::uint8_t { kSource, kTarget };

}  // namespace bench::copy
