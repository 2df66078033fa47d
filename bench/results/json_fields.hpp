// Each record's JSON fields, listed once for both directions.
#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

#include "bench/results/result.hpp"
#include "kernels/api/errors.hpp"

namespace bench {

using Json = nlohmann::ordered_json;

/// Leaves out an optional that has no value.
struct FieldWriter {
  Json* json;

  template <class Value>
  void operator()(const char* key, const Value& value) const {
    (*json)[key] = value;
  }
  template <class Value>
  void operator()(const char* key, const std::optional<Value>& value) const {
    if (value) (*json)[key] = *value;
  }
};

/// Keeps the default of a field that is absent or null, so that files from before the field was added still open.
struct FieldReader {
  const Json* json;

  template <class Value>
  void operator()(const char* key, Value& value) const {
    if (!has(key)) return;
    try {
      json->at(key).get_to(value);
    } catch (const Json::exception&) {
      throw InputError("the field '" + std::string(key) + "' has the wrong type");
    }
  }
  template <class Value>
  void operator()(const char* key, std::optional<Value>& value) const {
    if (has(key)) (*this)(key, value.emplace());
  }
  [[nodiscard]] bool has(const char* key) const { return json->contains(key) && !json->at(key).is_null(); }
};

template <class Record>
concept HasFields = requires(Record record) { fields(record, FieldReader{}); };

template <HasFields Record>
void to_json(Json& json, Record record) {
  fields(record, FieldWriter{&json});
}

template <HasFields Record>
void from_json(const Json& json, Record& record) {
  fields(record, FieldReader{&json});
}

void fields(Round& round, auto field) {
  field("iterations", round.iterations);
  field("real_time", round.real_time);
  field("call_time", round.call_time);
  field("copy_time", round.copy_time);
  field("relative_error", round.relative_error);
  field("algorithm", round.algorithm);
  field("timing", round.timing);
  field("in_cache", round.in_cache);
  field("clock_mhz", round.conditions.clock_mhz);
  field("throttle_reasons", round.conditions.throttle_reasons);
}

void fields(Selection& selection, auto field) {
  field("suite", selection.suite);
  field("filter", selection.filter);
  field("problem", selection.problems);
  field("backend", selection.backends);
}

void fields(Settings& settings, auto field) {
  field("rounds", settings.rounds);
  field("threads", settings.threads);
  field("isa", settings.isa);
  field("device", settings.device);
  field("cache", settings.cache);
  field("host-memory", settings.host_memory);
  field("sustain", settings.sustain);
  field("min-time", settings.min_time);
  field("timeout", settings.timeout);
  field("seed", settings.seed);
}

void fields(CpuCache& cache, auto field) {
  field("type", cache.type);
  field("level", cache.level);
  field("size", cache.size);
  field("num_sharing", cache.num_sharing);
}

void fields(CpuFacts& cpu, auto field) {
  field("model", cpu.model);
  field("threads", cpu.threads);
  field("isa", cpu.isa);
  field("memory_bytes", cpu.memory_bytes);
}

void fields(GpuFacts& gpu, auto field) {
  field("name", gpu.name);
  field("index", gpu.index);
  field("count", gpu.count);
  field("compute_capability", gpu.compute_capability);
  field("multiprocessors", gpu.multiprocessors);
  field("memory_bytes", gpu.memory_bytes);
  field("l2_bytes", gpu.l2_bytes);
  field("memory_bus_bits", gpu.memory_bus_bits);
  field("max_clock_mhz", gpu.max_clock_mhz);
  field("memory_clock_mhz", gpu.memory_clock_mhz);
  field("power_limit_watts", gpu.power_limit_watts);
  field("driver", gpu.driver);
}

/// Bytes that are not UTF-8, as a library's message may hold, become U+FFFD.
inline std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// An object with each row of its lists on one line, which keeps a file small and its diffs readable.
std::string dump_by_rows(const Json& file);

Json context_json(Context context);

}  // namespace bench
