// Workspace that several launches share, so that it does not grow with the number of layers or segments.
#pragma once

#include <array>
#include <bit>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>

#include "kernels/backends/cuda/runtime.hpp"

namespace bench::gpu {

/// Tells one use of a workspace from another, by its purpose and the bytes of these values.
template <class... Values>
  requires(std::has_unique_object_representations_v<Values> && ...)
std::string workspace_key(std::string_view purpose, const Values&... values) {
  std::string key(purpose);
  (key.append(std::bit_cast<std::array<char, sizeof(Values)>>(values).data(), sizeof(Values)), ...);
  return key;
}

/// The smallest memory that is in use under this key and is large enough, or else new memory full of zeros.
inline Memory share_memory(const Setup& setup, const std::string& key, Index bytes) {
  static std::map<std::pair<std::string, Index>, Memory::weak_type> shared;
  std::erase_if(shared, [](const auto& entry) { return entry.second.expired(); });
  if (bytes == 0) return nullptr;
  const auto found = shared.lower_bound({key, bytes});
  if (found != shared.end() && found->first.first == key) return found->second.lock();
  Memory memory = setup.device->allocate(bytes);
  setup.device->fill(memory.get(), 0, bytes);
  shared[{key, bytes}] = memory;
  return memory;
}

template <class Element>
class SharedWorkspace {
 public:
  SharedWorkspace(const Setup& setup, const std::string& key, Index count)
      : memory_(share_memory(setup, key, count * sizeof(Element))) {}

  [[nodiscard]] Element* data() const { return static_cast<Element*>(memory_.get()); }

 private:
  Memory memory_;
};

/// The purpose of the scratch memory in which the parts of a split depth leave their sums.
inline constexpr std::string_view kPartialSums = "partial sums";

/// For values that are written and used up before the stream's next launch with the same purpose begins.
template <class Element>
SharedWorkspace<Element> scratch(const Setup& setup, std::string_view purpose, Index count) {
  return {setup, workspace_key(purpose, stream_of(setup)), count};
}

}  // namespace bench::gpu
