#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/sdk/errors.hpp"

namespace bench {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string> split(std::string_view text, std::string_view separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// Nothing unless the whole text is a number that the type can hold.
template <class Number>
std::optional<Number> parse_all(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  return error == std::errc() && end == std::to_address(text.end()) ? std::optional(number) : std::nullopt;
}

/// Runs the action, and puts `prefix` before the message of any InputError.
auto prefixing_errors(const std::string& prefix, const auto& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError(prefix + error.what());
  }
}

/// The choice with the smallest edit distance from `word`; empty if there are no choices.
std::string nearest(std::string_view word, std::span<const std::string> choices);

/// "unknown precision 'fp23'; did you mean 'fp32'? (valid: ...)"
std::string unknown_word(std::string_view kind, std::string_view word, std::span<const std::string> choices);

/// Where the word stands among the choices. Throws InputError with `unknown_word`.
std::size_t position_of(std::string_view kind, std::string_view word, std::span<const std::string> choices);

}  // namespace bench
