#include <fmt/format.h>

#include <algorithm>

#include "bench/import/google_rows.hpp"
#include "bench/import/json_rows.hpp"
#include "bench/import/readers.hpp"
#include "bench/records/name_parts.hpp"
#include "bench/records/statistics.hpp"
#include "bench/support/csv.hpp"

namespace bench {
namespace {

const Json& list_of(const Json& object, const char* key) {
  static const Json none = Json::array();
  const Json& found = member_of(object, key);
  return found.is_array() ? found : none;
}

/// nvbench writes its numbers as strings.
double loose_number(const Json& object, const char* key) {
  const Json& found = member_of(object, key);
  if (found.is_string()) return parse_number(found.get_ref<const std::string&>(), '.').value_or(0);
  return found.is_number() ? found.get<double>() : 0;
}

std::string loose_text(const Json& object, const char* key) {
  return member_of(object, key).is_string() ? field_of(object, key) : "";
}

/// The GPU that an object names: as a member's value, or in its key, since a counter can only be a number.
std::string card_in(const Json& object) {
  if (!object.is_object()) return {};
  for (const auto& [key, value] : object.items()) {
    if (key.starts_with(kCardCounter)) return key.substr(kCardCounter.size());
    if (value.is_string() && is_card_title(key)) return value.get<std::string>();
  }
  return {};
}

bool is_usable(const Sample& sample) {
  const std::array times{std::optional(sample.call_time),
                         sample.copy_time,
                         sample.arithmetic_probe,
                         sample.memory_probe,
                         sample.launch_probe,
                         sample.lone_probe};
  return std::ranges::all_of(times, [](std::optional<double> time) { return !time || is_usable_time(*time); });
}

/// Takes the rows before it knows whose they are, since the context may come after them.
class RowReader {
 public:
  void take(const Json& row) {
    const std::string name = field_of(row, "name");
    const std::string type = field_of(row, "run_type");
    marks_aggregates_ = marks_aggregates_ || !type.empty();
    if (member_of(row, "states").is_array()) {
      take_nvbench(row);
    } else if (member_of(row, "stats").is_object()) {
      take_pytest(row);
    } else if (!member_of(row, "backend").is_string() || row.contains("error_occurred") ||
               row.contains("skip_message")) {
      take_google(row, name, type == "aggregate");
    } else if (type != "aggregate") {
      take_round(row, name);
    } else if (name.ends_with("_mean") || name.ends_with("_median")) {
      const auto cut = name.rfind('_');
      cases_.add_aggregate(name.substr(0, cut), name.substr(cut + 1),
                           loose_number(row, "real_time") * scale_of(row, name));
    }
  }

  void take_unmeasured(const Json& row) {
    const std::string name = field_of(row, "name");
    const auto* status = std::find(kStatusNames.begin() + 1, kStatusNames.end(), field_of(row, "status"));
    if (status == kStatusNames.end()) throw InputError(name + " is neither skipped, wrong nor failed");
    cases_.add_unmeasured(name, static_cast<Status>(status - kStatusNames.begin()), field_of(row, "reason"));
    describe(row, cases_.named(name));
  }

  [[nodiscard]] const char* origin() const { return origin_; }
  /// The first case with a row that bench would not have written; empty if there is none.
  [[nodiscard]] const std::string& first_unusable() const { return first_unusable_; }

  /// `devices` is nvbench's list of them.
  std::vector<CaseResult> finish(const Json& devices) {
    if (!marks_aggregates_) find_statistics(google_rows_);
    collect_rows(google_rows_, cases_);
    std::map<double, std::string> cards;
    for (const Json& device : devices) cards[loose_number(device, "id")] = loose_text(device, "name");
    for (const auto& [name, device] : devices_) cases_.named(name).card = cards[device];
    return cases_.finish();
  }

 private:
  static double scale_of(const Json& row, const std::string& name) {
    const std::string unit = field_of(row, "time_unit");
    if (const auto scale = nanoseconds_in(unit)) return *scale;
    throw InputError(fmt::format("{} has the time_unit '{}', which is none of ns, us, ms and s", name, unit));
  }

  static void describe(const Json& row, CaseResult& entry) {
    if (!entry.backend.empty()) return;
    entry.backend = field_of(row, "backend");
    // A name written without one still says where it ran.
    if (entry.backend.empty()) entry.backend = last_part(entry.name);
    entry.declared = parse_kind(loose_text(row, "backend_device"), loose_text(row, "backend_role"));
    entry.flops = loose_number(row, "flops");
    entry.bytes = loose_number(row, "bytes");
    entry.card = loose_text(row, "card");
    FieldReader{&row}("software", entry.software);
    if (member_of(row, "days").is_array()) FieldReader{&row}("days", entry.days);
    std::erase_if(entry.days, [](const Day& day) {
      return !is_usable_time(day.real_time) || !is_usable_time(day.call_time.value_or(1)) ||
             !is_usable_time(day.copy_time.value_or(1));
    });
  }

  void take_google(const Json& row, const std::string& name, bool is_aggregate) {
    GoogleRow taken{.name = name, .iterations = loose_number(row, "iterations"), .card = card_in(row)};
    if (field_of<bool>(row, "error_occurred")) {
      taken.status = Status::failed;
      taken.reason = field_of(row, "error_message");
    } else if (row.contains("skip_message")) {
      taken.status = Status::skipped;
      taken.reason = field_of(row, "skip_message");
    } else if (is_aggregate && !name.ends_with("_mean") && !name.ends_with("_median")) {
      return;
    } else {
      taken.time = loose_number(row, "real_time") * scale_of(row, name);
      if (is_aggregate) {
        taken.statistic = name.substr(name.rfind('_') + 1);
        taken.name.resize(name.rfind('_'));
        if (row.contains("aggregate_name") && loose_text(row, "aggregate_name") != taken.statistic)
          return;  // "trimmed_mean"
      } else if (first_unusable_.empty() && !is_usable_time(taken.time)) {
        first_unusable_ = name;
      }
    }
    if (row.contains("family_index"))
      taken.instance = {loose_number(row, "family_index"), loose_number(row, "per_family_instance_index")};
    if (row.contains("repetition_index")) taken.repetition = loose_number(row, "repetition_index");
    google_rows_.push_back(std::move(taken));
  }

  void take_pytest(const Json& benchmark) {
    origin_ = "pytest-benchmark JSON";
    const std::string name =
        cases_.unused_name(field_of(benchmark, benchmark.contains("fullname") ? "fullname" : "name"));
    cases_.named(name).card = card_in(member_of(benchmark, "extra_info"));
    cases_.add_time(name, {.real_time = 1e9 * loose_number(member_of(benchmark, "stats"), "median")});
  }

  void take_round(const Json& row, const std::string& name) {
    // Other people's rows have counters of any name and type, so only ours are read whole.
    const bool is_ours = row.contains("call_time");
    Round round = is_ours ? row.get<Round>() : Round{.real_time = loose_number(row, "real_time")};
    const double scale = scale_of(row, name);
    round.real_time *= scale;
    round.call_time *= scale;
    if (round.copy_time) *round.copy_time *= scale;
    if (first_unusable_.empty() &&
        (!is_usable_time(round.real_time) || (round.copy_time && !is_usable_time(*round.copy_time))))
      first_unusable_ = name;
    for (std::optional<double>* time : {&round.copy_time, &round.calibration_time, &round.read_time}) {
      if (!is_usable_time(time->value_or(0))) time->reset();
    }
    std::erase_if(round.samples, [](const Sample& each) { return !is_usable(each); });
    describe(row, cases_.named(name));
    cases_.add_time(name, std::move(round));
  }

  void take_nvbench(const Json& benchmark) {
    origin_ = "nvbench JSON";
    for (const Json& state : list_of(benchmark, "states")) {
      const std::string name =
          cases_.unused_name(fmt::format("{} {}", field_of(benchmark, "name"), field_of(state, "name")));
      cases_.named(name).backend = "nvbench";
      if (member_of(state, "device").is_number()) devices_.emplace_back(name, loose_number(state, "device"));
      if (field_of<bool>(state, "is_skipped")) {
        const std::string reason = field_of(state, "skip_reason");
        // nvbench stores an exception as a skip.
        cases_.add_unmeasured(name, reason.starts_with("Unexpected error") ? Status::failed : Status::skipped, reason);
      } else {
        cases_.add_time(name, {.real_time = 1e9 * nvbench_seconds(state)});
      }
    }
  }

  static double nvbench_seconds(const Json& state) {
    for (const char* tag : {"nv/cold/time/gpu/mean", "nv/batch/time/gpu/mean", "nv/cpu_only/time/cpu/mean"}) {
      for (const Json& summary : list_of(state, "summaries")) {
        if (loose_text(summary, "tag") != tag) continue;
        for (const Json& datum : list_of(summary, "data")) {
          if (loose_text(datum, "name") == "value") return loose_number(datum, "value");
        }
      }
    }
    return 0;
  }

  CaseCollector cases_;
  bool marks_aggregates_ = false;
  std::vector<GoogleRow> google_rows_;
  std::vector<std::pair<std::string, double>> devices_;  ///< nvbench's cases, each with its device's number.
  const char* origin_ = "Google Benchmark JSON";
  std::string first_unusable_;
};

void require_known_format(const Json& context) {
  const auto format = field_of<double>(context, "bench_format");
  if (format == kResultFormat) return;
  throw InputError(fmt::format("it has bench_format {}, and this bench reads format {}{}", format, kResultFormat,
                               format > kResultFormat ? "; use a newer bench" : ""));
}

}  // namespace

std::optional<Result> read_json_result(std::string_view text) {
  RowReader rows;
  std::string bad_row;  // Kept back, since a newer format is the better explanation.
  const Json file = parse_by_rows(text, [&](const Json& row) {
    try {
      if (bad_row.empty()) rows.take(row);
    } catch (const InputError& error) {
      bad_row = error.what();
    }
  });
  const Json context = file.value("context", Json::object());
  const bool is_own = context.contains("bench_format");
  if (is_own) require_known_format(context);
  if (!member_of(file, "benchmarks").is_array()) {
    if (!file.contains("context")) return std::nullopt;
    throw InputError("it is not a result file: it has no 'benchmarks' list");
  }
  if (!bad_row.empty()) throw InputError(bad_row);

  Result result;
  if (is_own) {
    if (!rows.first_unusable().empty())
      throw InputError(fmt::format("a row of {} lacks a positive real_time or copy_time", rows.first_unusable()));
    for (const Json& row : list_of(file, "unmeasured")) rows.take_unmeasured(row);
    context_fields(result.context, FieldReader{&context});
    FieldReader{&context}("settings", result.context.selection);
  } else {
    const Json& machine = member_of(file, "machine_info");
    result.context = {.date = machine.is_null() ? loose_text(context, "date") : loose_text(file, "datetime"),
                      .host_name = machine.is_null() ? loose_text(context, "host_name") : loose_text(machine, "node"),
                      .build_type = loose_text(context, "library_build_type"),
                      .complete = true,
                      .origin = rows.origin()};
  }
  result.cases = rows.finish(list_of(file, "devices"));
  const std::string card = is_own ? "" : card_in(file.contains("machine_info") ? file["machine_info"] : context);
  for (CaseResult& entry : result.cases) {
    if (entry.card.empty()) entry.card = card;
  }
  return result;
}

}  // namespace bench
