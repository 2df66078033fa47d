// Each record's JSON fields, listed once for both directions.
#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

#include "bench/records/host_state.hpp"
#include "kernels/sdk/errors.hpp"

namespace bench {

using Json = nlohmann::ordered_json;

/// Null where it is absent, or `object` is no object.
inline const Json& member_of(const Json& object, const char* key) {
  static const Json none;
  const auto found = object.find(key);
  return found == object.end() ? none : *found;
}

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
    const Json& found = member_of(*json, key);
    if (found.is_null()) return;
    try {
      if constexpr (std::is_integral_v<Value> && !std::is_same_v<Value, bool>) {
        // Converting it would be undefined.
        if (found.is_number_float() &&
            std::abs(found.get<double>()) >= static_cast<double>(std::numeric_limits<Value>::max()))
          throw InputError("the field '" + std::string(key) + "' is too large");
        if (found.is_number_float() && std::is_unsigned_v<Value> && found < 0)
          throw InputError("the field '" + std::string(key) + "' is negative");
      }
      found.get_to(value);
    } catch (const Json::exception&) {
      throw InputError("the field '" + std::string(key) + "' has the wrong type");
    }
  }
  template <class Value>
  void operator()(const char* key, std::optional<Value>& value) const {
    if (!member_of(*json, key).is_null()) (*this)(key, value.emplace());
  }
};

/// The field's value, or `Value{}` where it is absent.
template <class Value = std::string>
Value field_of(const Json& json, const char* key) {
  Value value{};
  FieldReader{&json}(key, value);
  return value;
}

template <class Record>
concept HasFields = requires(Record record) { fields(record, FieldReader{}); };

template <HasFields Record>
void to_json(Json& json, Record record) {
  json = Json::object();
  fields(record, FieldWriter{&json});
}

template <HasFields Record>
void from_json(const Json& json, Record& record) {
  fields(record, FieldReader{&json});
}

/// Stores each member under its own name, and `outer.inner` as "inner". So renaming a member changes the format.
#define BENCH_FIELDS(Record, ...)                                       \
  void fields(std::type_identity_t<Record>& record, auto field) {       \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(BENCH_FIELD, __VA_ARGS__)) \
  }
#define BENCH_FIELD(member) field(key_of_member(#member), record.member);
constexpr const char* key_of_member(const char* path) { return path + (std::string_view(path).rfind('.') + 1); }

BENCH_FIELDS(Sample, call_time, copy_time, arithmetic_probe, memory_probe, launch_probe, lone_probe)
BENCH_FIELDS(Round, iterations, real_time, call_time, copy_time, relative_error, algorithm, timing, in_cache,
             host_delayed, conditions.clock_mhz, conditions.throttle_reasons, conditions.other_processes,
             calibration_time, read_time, watts, joules, other_load, samples)
BENCH_FIELDS(Day, date, real_time, call_time, copy_time, gpu_id)
BENCH_FIELDS(HostState, busy, other_load, arithmetic_slowdown, memory_slowdown, launch_slowdown, crowding)
BENCH_FIELDS(OtherOperator, name, count, recorded_us, bytes, is_transfer)
BENCH_FIELDS(Recording, device, steps, gpu_us, busy_us, wall_us, other, device_bytes)
BENCH_FIELDS(ModelFacts, unit, count, resident_bytes, resident)
BENCH_FIELDS(Workload, name, entries, recording, model, notes)
BENCH_FIELDS(CacheRoof, bytes, gbytes_per_s)
BENCH_FIELDS(Roofs, gbytes_per_s, gflops, launch_time, caches)
BENCH_FIELDS(CpuCache, type, level, size, num_sharing)
BENCH_FIELDS(CpuFacts, model, generation, threads, isa, memory_bytes)
BENCH_FIELDS(GpuFacts, name, index, count, compute_capability, multiprocessors, memory_bytes, l2_bytes, memory_bus_bits,
             max_clock_mhz, memory_clock_mhz, power_limit_watts, driver, uses_host_memory, id)

void fields(WorkloadEntry& entry, auto field) {
  field("problem", entry.name);
  field("count", entry.count);
  field("recorded_us", entry.recorded_us);
}

void fields(Selection& selection, auto field) {
  field("suite", selection.suite);
  field("filter", selection.filter);
  field("problem", selection.problems);
  field("backend", selection.backends);
  field("workload", selection.workloads);
  field("plugin", selection.plugins);
}

void fields(Settings& settings, auto field) {
  for (const Setting& setting : all_settings())
    std::visit([&](auto member) { field(setting.name.c_str(), settings.*member); }, setting.member);
}

/// Bytes that are not UTF-8, as a library's message may hold, become U+FFFD.
inline std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

/// An object with each row of its lists on one line, which keeps a file small and its diffs readable.
std::string dump_by_rows(const Json& file);

/// With the state of the host that the cases show.
Json context_json(Context context, std::span<const CaseResult> cases);

void context_fields(Context& context, auto field) {
  auto& machine = context.machine;
  // A file that lacks a setting is from before it existed.
  for (const Setting& setting : all_settings()) {
    if (std::is_same_v<decltype(field), FieldReader> && !setting.before_it_existed.empty())
      setting.parse(setting.before_it_existed, context.settings);
  }
  field("date", context.date);
  field("host_name", context.host_name);
  field("num_cpus", machine.cpu.logical_cpus);
  field("mhz_per_cpu", machine.cpu.mhz);
  field("cpu_scaling_enabled", machine.cpu.scaling_enabled);
  field("caches", machine.cpu.caches);
  field("load_avg", context.load_average);
  field("library_build_type", context.build_type);
  field("version", context.version);
  field("commit", context.commit);
  field("complete", context.complete);
  field("origin", context.origin);
  field("settings", context.settings);
  field("cpu", machine.cpu);
  field("gpu", machine.gpu);
  field("libraries", machine.libraries);
  field("unavailable", machine.unavailable);
  field("environment", machine.environment);
  field("roofs", context.roofs);
}

}  // namespace bench
