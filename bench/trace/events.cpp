#include "bench/trace/events.hpp"

#include <fmt/format.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "bench/support/text.hpp"

namespace bench::trace {
namespace {

constexpr int kDeepestNesting = 64;
constexpr std::size_t kMostArguments = 4096;
constexpr std::size_t kMostAxes = 64;

Index whole(double number) {
  constexpr double kLargest = 1e18;
  return std::abs(number) < kLargest ? static_cast<Index>(number) : -1;
}

// NOLINTBEGIN(readability-identifier-naming,bugprone-derived-method-shadowing-base-method): they are RapidJSON's.
class ByteStream {
 public:
  using Ch = char;

  explicit ByteStream(const ByteSource& source) : source_(&source) { refill(); }

  [[nodiscard]] char Peek() const { return buffer_[next_]; }
  [[nodiscard]] const char* Peek4() const { return next_ + 4 <= size_ ? &buffer_[next_] : nullptr; }
  [[nodiscard]] std::size_t Tell() const { return before_ + next_; }
  [[nodiscard]] bool has_ended() const { return size_ == 0; }
  char Take() {
    const char taken = Peek();
    if (++next_ >= size_) refill();
    return taken;
  }

 private:
  void refill() {
    before_ += size_;
    next_ = 0;
    size_ = (*source_)(buffer_);
    if (size_ == 0) buffer_[0] = '\0';
  }

  const ByteSource* source_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 16);
  std::size_t size_ = 0;
  std::size_t next_ = 0;
  std::size_t before_ = 0;
};

/// Follows the nesting: a list of rows, a row, its "args", a list with an entry an argument, and a tensor's axes.
class EventBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, EventBuilder> {
 public:
  explicit EventBuilder(const std::function<void(const Event&)>& take) : take_(&take) {}

  std::map<Index, Card> devices;
  bool has_events = false;

  bool Int(int value) { return Double(value); }
  bool Uint(unsigned value) { return Double(value); }
  bool Int64(std::int64_t value) { return Double(static_cast<double>(value)); }
  bool Uint64(std::uint64_t value) { return Double(static_cast<double>(value)); }
  bool Double(double value) {
    if (!std::isfinite(value)) return true;
    if (level() == kRow) take_row_number(value);
    if (level() == kArgs && row_key_ == "args") take_args_number(value);
    if (level() > kArguments && argument_ != nullptr && axes_.size() < kMostAxes) axes_.push_back(whole(value));
    return true;
  }
  bool String(const char* text, std::size_t size, bool /*copy*/) {
    const std::string_view value(text, size);
    if (level() == kRow) {
      if (row_key_ == "cat") event_.category = value;
      if (row_key_ == "name") event_.name = value;
      if (row_key_ == "pid") event_.process = value;
      if (row_key_ == "tid") event_.thread = value;
      if (row_key_ == "ts" || row_key_ == "dur" || row_key_ == "totalGlobalMem")
        return Double(parse_all<double>(value).value_or(NAN));
    } else if (level() == kArguments && next_argument() != nullptr) {
      if (args_key_ == "input type") argument_->type = value;
      if (args_key_ == "concrete inputs") argument_->value = value;
    } else if (level() >= kArgs) {
      return Double(parse_all<double>(value).value_or(NAN));
    }
    return true;
  }
  bool Key(const char* text, std::size_t size, bool /*copy*/) {
    if (depth_ == 1) top_key_.assign(text, size);
    if (level() == kRow) row_key_.assign(text, size);
    if (level() == kArgs) args_key_ = lower_case({text, size});
    return true;
  }
  bool StartObject() {
    descend();
    if (level() == kRow) event_ = {};
    return true;
  }
  bool EndObject(std::size_t /*members*/) {
    if (level() == kRow && top_key_ == "deviceProperties") devices[event_.device] = {event_.name, event_.bytes};
    if (level() == kRow && top_key_ != "deviceProperties") (*take_)(event_);
    --depth_;
    return true;
  }
  bool StartArray() {
    descend();
    // The format allows a bare list of events.
    const bool is_events = depth_ == 1 || (depth_ == 2 && top_key_ == "traceEvents");
    if (is_events || (depth_ == 2 && top_key_ == "deviceProperties")) list_depth_ = depth_;
    has_events = has_events || is_events;
    if (level() == kArguments) position_ = 0;
    if (level() == kArguments + 1) next_argument();
    axes_.clear();
    return true;
  }
  bool EndArray(std::size_t /*elements*/) {
    if (level() > kArguments && argument_ != nullptr) take_axes();
    if (level() == kArguments) argument_ = nullptr;
    if (depth_-- == list_depth_) list_depth_ = 0;
    return true;
  }
  // NOLINTEND(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

 private:
  static constexpr int kRow = 1;
  static constexpr int kArgs = 2;
  static constexpr int kArguments = 3;

  [[nodiscard]] int level() const { return list_depth_ == 0 ? 0 : depth_ - list_depth_; }

  void descend() {
    argument_ = level() < kArguments ? nullptr : argument_;
    if (++depth_ > kDeepestNesting) throw InputError(fmt::format("it is nested more than {} deep", kDeepestNesting));
  }

  void take_row_number(double value) {
    if (row_key_ == "ts") event_.start = value;
    if (row_key_ == "dur" && value >= 0) event_.duration = value;
    if (row_key_ == "pid") event_.process = std::to_string(whole(value));
    if (row_key_ == "tid") event_.thread = std::to_string(whole(value));
    if (row_key_ == "id") event_.device = whole(value);
    if (row_key_ == "totalGlobalMem") event_.bytes = std::max(value, 0.0);
  }

  void take_args_number(double value) {
    if (args_key_ == "external id") event_.external_id = whole(value);
    if (args_key_ == "correlation") event_.correlation = whole(value);
    if (args_key_ == "device") event_.device = whole(value);
    if (args_key_ == "bytes") event_.bytes = std::max(value, 0.0);
  }

  /// Null in a list that is not about the inputs.
  Argument* next_argument() {
    constexpr std::array<std::string_view, 4> kLists{"input dims", "input strides", "input type", "concrete inputs"};
    if (position_ >= kMostArguments || std::ranges::count(kLists, args_key_) == 0) return argument_ = nullptr;
    event_.has_shapes = event_.has_shapes || args_key_ == kLists.front();
    event_.arguments.resize(std::max(event_.arguments.size(), ++position_));
    return argument_ = &event_.arguments[position_ - 1];
  }

  void take_axes() {
    if (axes_.empty()) return;
    if (args_key_ == "input strides" && argument_->strides.empty()) argument_->strides = axes_;
    if (args_key_ == "input dims") {
      if (argument_->sizes.empty()) argument_->sizes = axes_;
      double elements = 1;
      for (const Index size : axes_) elements = std::clamp(elements * static_cast<double>(size), 0.0, 1e18);
      argument_->elements += elements;
    }
    axes_.clear();
  }

  const std::function<void(const Event&)>* take_;
  int depth_ = 0;
  int list_depth_ = 0;  ///< Of the list of events or of cards that is being read; 0 outside them.
  std::string top_key_, row_key_, args_key_;
  Event event_;
  std::size_t position_ = 0;
  Argument* argument_ = nullptr;
  std::vector<Index> axes_;
};

}  // namespace

std::map<Index, Card> read_events(const ByteSource& source, const std::function<void(const Event&)>& take) {
  using namespace rapidjson;
  ByteStream bytes(source);
  if (bytes.has_ended()) throw InputError("it is empty");
  AutoUTFInputStream<unsigned, ByteStream> text(bytes);
  EventBuilder builder(take);
  GenericReader<AutoUTF<unsigned>, UTF8<>> reader;
  const ParseResult parsed =
      reader.Parse<kParseNanAndInfFlag | kParseTrailingCommasFlag | kParseStopWhenDoneFlag>(text, builder);
  if (parsed.IsError() && builder.has_events && bytes.has_ended()) throw InputError("it is cut off before its end");
  if (parsed.IsError() && builder.has_events)
    throw InputError(fmt::format("it is damaged at byte {}: {}", parsed.Offset(),
                                 lower_case(split(GetParseError_En(parsed.Code()), ".").front())));
  if (!builder.has_events) throw InputError("it is not a profiler's trace, or it is cut off before its events");
  return builder.devices;
}

}  // namespace bench::trace
