#include "bench/problems/names.hpp"

#include <algorithm>
#include <charconv>

#include "bench/support/mapped.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {
namespace {

constexpr Index kLargestSize = Index{1} << 52;
constexpr Index kLargestPair = Index{1} << 15;  // Kernels multiply strides and paddings in 32 bits.

std::string valid_form(const Operation& operation) {
  std::string form = operation.name;
  for (const Key& key : operation.keys) {
    const std::string part = "/" + key.name + ":" + (key.choices.empty() ? "N" : join(key.choices, "|"));
    form += key.fallback ? "[" + part + "]" : part;
  }
  return form + "/PRECISION";
}

Index parse_number(const Key& key, std::string_view text) {
  const Index largest = key.is_pair ? kLargestPair : kLargestSize;
  Index number = 0;
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number);
  const std::string given = key.name + ":" + std::string(text);
  if (end != last || error == std::errc::invalid_argument) {
    throw InputError(given + " is not a whole number; write plain digits, such as " + key.name +
                     (key.is_pair ? ":2 or " + key.name + ":2x1" : ":1024"));
  }
  if (text.starts_with('-') || (error == std::errc() && number < key.minimum)) {
    throw InputError(given + " is too small; it must be at least " + std::to_string(key.minimum));
  }
  if (error != std::errc() || number > largest) {
    throw InputError(given + " is too large and would overflow; it must be at most " + std::to_string(largest));
  }
  return number;
}

std::vector<std::string> values_by_key(const Operation& operation, std::span<const std::string> parts) {
  const std::vector<std::string> names = mapped(operation.keys, &Key::name);
  std::vector<std::optional<std::string>> given(names.size());
  for (const std::string_view part : parts) {
    const auto colon = part.find(':');
    const std::size_t i = position_of("key", trim(part.substr(0, colon)), names);
    if (given[i]) throw InputError("the key '" + names[i] + "' is given twice");
    given[i] = trim(part.substr(colon + 1));
  }
  std::vector<std::string> values;
  for (const Key& key : operation.keys) {
    if (const auto& value = given[values.size()]) {
      values.push_back(*value);
    } else if (key.fallback) {
      values.push_back(key.choices.empty() ? std::to_string(*key.fallback) : key.choices.at(*key.fallback));
    } else {
      throw InputError("the key '" + key.name + "' is missing; the form is " + valid_form(operation));
    }
  }
  return values;
}

}  // namespace

Extent parse_value(const Key& key, std::string_view text) {
  if (!key.choices.empty()) {
    const auto choice = static_cast<Index>(position_of(key.name, text, key.choices));
    return {choice, choice};
  }
  const auto cross = key.is_pair ? text.find('x') : std::string_view::npos;
  const Index height = parse_number(key, text.substr(0, cross));
  return {height, cross == std::string_view::npos ? height : parse_number(key, text.substr(cross + 1))};
}

Precision precision_of(const Operation& operation, const std::string& word) {
  const auto names = mapped(operation.precisions, [](Precision each) { return to_string(each); });
  if (parse_precision(word) && std::ranges::count(names, word) == 0)
    throw InputError(operation.name + " has no " + word + "; it has " + join(names, ", "));
  return operation.precisions[position_of("precision", word, names)];
}

NameParts split_name(std::string_view name) {
  const std::vector<std::string> parts = split(lower_case(name), "/");
  const Operation& operation =
      *operations()[position_of("operation", trim(parts.front()), mapped(operations(), &Operation::name))];
  std::vector<std::string> keys;
  std::vector<std::string> words;
  for (const std::string& part : std::span(parts).subspan(1)) {
    if (!trim(part).empty()) (part.find(':') == std::string::npos ? words : keys).emplace_back(trim(part));
  }
  for (const std::string& word : words) {
    if (word.find('=') != std::string::npos) {
      throw InputError("'" + word + "' needs a colon; the form is " + valid_form(operation));
    }
  }
  std::vector<std::string> values = values_by_key(operation, keys);
  if (words.empty()) throw InputError("the precision is missing; end the name with /fp32, say");
  if (words.size() > 2)
    throw InputError("'" + words[2] + "' is one part too many; the form is " + valid_form(operation));
  return {&operation, std::move(values), words[0], words.size() > 1 ? words[1] : ""};
}

CaseName parse_case(std::string_view name) {
  return blaming_name(name, [&] {
    const NameParts parts = split_name(name);
    const Operation& operation = *parts.operation;
    std::vector<Extent> values;
    std::ranges::transform(operation.keys, parts.values, std::back_inserter(values), parse_value);
    CaseName parsed{{&operation, std::move(values), precision_of(operation, parts.precision)}, parts.implementation};
    // Both throw for sizes that overflow or contradict each other.
    tensor_bytes(parsed.problem);
    operation.work(parsed.problem);
    return parsed;
  });
}

Problem parse_problem(std::string_view name) {
  CaseName parsed = parse_case(name);
  if (!parsed.implementation.empty()) {
    throw InputError("bad problem '" + std::string(name) + "': it should end at the precision, as in " +
                     parsed.problem.name());
  }
  return std::move(parsed.problem);
}

}  // namespace bench
