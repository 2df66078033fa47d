// The events of a PyTorch profiler's trace, read as a stream.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/sdk/precision.hpp"

namespace bench::trace {

/// One of an operator's inputs. A list of tensors has the sizes and strides of its first.
struct Argument {
  std::vector<Index> sizes;
  std::vector<Index> strides;  ///< Empty in older traces.
  double elements = 0;         ///< Over all tensors of a list.
  std::string type;            ///< "c10::Half", "ScalarList"
  std::string value;           ///< "True", "[2, 2]"; empty for a tensor, and in older traces.
};

struct Event {
  std::string category;
  std::string name;
  std::string process;
  std::string thread;
  double start = 0;                ///< Microseconds.
  std::optional<double> duration;  ///< Absent for a mark or an arrow.
  std::optional<Index> external_id;
  std::optional<Index> correlation;
  Index device = 0;
  double bytes = 0;  ///< Of a copy.
  bool has_shapes = false;
  std::vector<Argument> arguments;

  /// An empty one beyond the last.
  [[nodiscard]] const Argument& operator[](std::size_t position) const {
    static const Argument none;
    return position < arguments.size() ? arguments[position] : none;
  }
};

/// A GPU of the machine that recorded the trace.
struct Card {
  std::string name;
  double memory_bytes = 0;  ///< 0 if the trace does not say.
};

/// Fills the start of the buffer, and returns how much; 0 at the end.
using ByteSource = std::function<std::size_t(std::span<char>)>;

/// Gives each event to `take`, and returns the cards by their numbers. Throws InputError.
std::map<Index, Card> read_events(const ByteSource& source, const std::function<void(const Event&)>& take);

}  // namespace bench::trace
