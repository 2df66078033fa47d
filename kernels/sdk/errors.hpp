#pragma once

#include <stdexcept>

namespace bench {

/// Something that the user typed or supplied is wrong. The message names the cause and, where it can, the fix.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// This implementation or device cannot run the problem. The case is skipped, not failed.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct OutOfMemory : Unsupported {
  using Unsupported::Unsupported;
};

/// How the reason starts where a GPU kernel cannot load.
inline constexpr const char* kNoCodeForCard = "this kernel was not compiled for this card";

}  // namespace bench
