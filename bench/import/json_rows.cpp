#include "bench/import/json_rows.hpp"

#include <boost/regex.hpp>
#include <fmt/format.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "bench/support/text.hpp"

namespace bench {
namespace {

constexpr std::size_t kDeepestNesting = 64;
constexpr std::size_t kMostMembers = 2000;  // Members are searched one by one.
constexpr auto kNowhere = std::string_view::npos;

/// Log lines may be JSON too, so the first key has to be one that result files start with.
std::size_t find_result(std::string_view text) {
  static const boost::regex start(
      R"re(^[ \t]*+(\{)\s*+"(?:context|benchmarks|unmeasured|meta|devices|machine_info)")re");
  boost::cmatch match;
  return regex_search(text.data(), text.data() + text.size(), match, start) ? match.position(1) : kNowhere;
}

// NOLINTBEGIN(readability-identifier-naming,bugprone-derived-method-shadowing-base-method): they are RapidJSON's.
class RowBuilder : public rapidjson::BaseReaderHandler<> {
 public:
  RowBuilder(Json* root, std::function<void(const Json&)> take) : slot_(root), take_(std::move(take)) {}

  /// Left out of a list, where it stands for a NaN.
  bool Null() { return open_.back()->is_array() || put(nullptr); }
  bool Bool(bool value) { return put(value); }
  bool String(const char* text, std::size_t size, bool /*copy*/) { return put(std::string_view(text, size)); }
  /// RapidJSON's own conversion can be off in the last digit.
  bool RawNumber(const char* text, std::size_t size, bool /*copy*/) {
    if (const auto number = parse_all<std::uint64_t>({text, size})) return put(*number);
    if (const auto number = parse_all<std::int64_t>({text, size})) return put(*number);
    const auto number = parse_all<double>({text, size});
    return number && std::isfinite(*number) ? put(*number) : Null();
  }
  bool Key(const char* text, std::size_t size, bool /*copy*/) {
    if (open_.back()->size() >= kMostMembers)
      throw InputError(fmt::format("it has an object of more than {} members", kMostMembers));
    if (open_.size() == 1) top_key_.assign(text, size);
    slot_ = &(*open_.back())[std::string(text, size)];
    return true;
  }
  bool StartObject() {
    constexpr std::size_t kUsualRowMembers = 32;  // Growing a row would copy it.
    Json object = Json::object();
    if (in_rows()) object.get_ref<Json::object_t&>().reserve(kUsualRowMembers);
    return open(std::move(object));
  }
  bool StartArray() { return open(Json::array()); }
  bool EndObject(std::size_t /*members*/) { return close(); }
  bool EndArray(std::size_t /*elements*/) { return close(); }
  // NOLINTEND(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

 private:
  [[nodiscard]] bool in_rows() const {
    return open_.size() == 2 && open_.back()->is_array() && top_key_ == "benchmarks";
  }

  Json& place(Json value) {
    if (!open_.empty() && open_.back()->is_array()) return open_.back()->emplace_back(std::move(value));
    return *slot_ = std::move(value);
  }
  bool put(Json value) {
    place(std::move(value));
    return hand_over();
  }
  bool open(Json empty) {
    if (open_.size() == kDeepestNesting)
      throw InputError(fmt::format("it nests more than {} levels deep", kDeepestNesting));
    open_.push_back(&place(std::move(empty)));
    return true;
  }
  bool close() {
    open_.pop_back();
    return hand_over();
  }
  bool hand_over() {
    if (!in_rows()) return true;
    take_(open_.back()->back());
    open_.back()->clear();
    return true;
  }

  Json* slot_;
  std::function<void(const Json&)> take_;
  std::vector<Json*> open_;
  std::string top_key_;
};

}  // namespace

std::size_t find_json(std::string_view text) {
  if (const auto at = find_result(text); at != kNowhere && !trim(text.substr(0, at)).ends_with('[')) return at;
  return trim(text).starts_with('{') ? text.find('{') : kNowhere;
}

Json parse_by_rows(std::string_view text, const std::function<void(const Json&)>& take) {
  using namespace rapidjson;
  Json rest;
  Reader reader;
  std::size_t taken = 0;
  std::string_view unread;
  const auto parse = [&](std::string_view json) {
    // The repair leaves the rows before the first fault as they are, so a second pass skips them.
    RowBuilder builder(&rest, [&, seen = std::size_t{0}](const Json& row) mutable {
      if (++seen <= taken) return;
      taken = seen;
      take(row);
    });
    MemoryStream stream(json.data(), json.size());
    reader.Parse<kParseNanAndInfFlag | kParseTrailingCommasFlag | kParseStopWhenDoneFlag | kParseNumbersAsStringsFlag>(
        stream, builder);
    unread = json.substr(stream.Tell());
    return !reader.HasParseError();
  };
  const std::string repaired = parse(text) ? "" : repaired_json(text);
  if (reader.HasParseError() && !parse(repaired)) {
    if (unread.find('}') == kNowhere) throw InputError("it is cut off before its end");
    throw InputError(fmt::format("it is not valid JSON (line {}: {})",
                                 1 + std::ranges::count(repaired.substr(0, reader.GetErrorOffset()), '\n'),
                                 GetParseError_En(reader.GetParseErrorCode())));
  }
  if (find_result(unread) != kNowhere) throw InputError("it holds more than one result; put each in a file of its own");
  return rest;
}

}  // namespace bench
