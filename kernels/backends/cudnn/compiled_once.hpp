// A cold run prepares a problem up to 64 times, each on its own tensors, and cuDNN would compile its kernel for each.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "kernels/sdk/implementation.hpp"

namespace bench::cudnn {

/// The shared pointer that `compile` returns, unless the same part of the same problem still has one in use.
template <class Compile>
auto compiled_once(const Problem& problem, const std::string& part, const Compile& compile) {
  using Compiled = decltype(compile());
  static std::map<std::pair<std::string, std::string>, typename Compiled::weak_type> in_use;
  auto& known = in_use[{problem.name(), part}];
  Compiled compiled = known.lock();
  if (!compiled) known = compiled = compile();
  return compiled;
}

}  // namespace bench::cudnn
