#pragma once

#include <string>

#include "bench/analysis/interval.hpp"
#include "bench/records/json_fields.hpp"
#include "bench/report/document.hpp"

namespace bench {

/// An answer that is small enough to be made in every --format.
struct Output {
  Document document;
  std::string csv;
  std::string json;
};

/// A list of flat objects as CSV, under a header such as "name,time". Null and absent values are empty, and lists are
/// joined.
std::string csv_of(const Json& rows, const std::string& header);

/// The value under `key`, and its bounds under "low" and "high", each after the prefix.
inline Json interval_json(const std::string& key, const Interval& interval, const std::string& prefix = {}) {
  return {{prefix + key, interval.value}, {prefix + "low", interval.low}, {prefix + "high", interval.high}};
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace bench
