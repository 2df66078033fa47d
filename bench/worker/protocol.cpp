#include "bench/worker/protocol.hpp"

#include "bench/records/json_fields.hpp"

namespace bench {

// NOLINTBEGIN(misc-use-internal-linkage): lookup by argument does not see into an unnamed namespace.
BENCH_FIELDS(Extent, height, width)
BENCH_FIELDS(Request, task, backend, module, name, choice, repeats, settings, cache_bytes, store_bytes, gpu, values,
             precision, slot)
BENCH_FIELDS(ImplementationInfo, name, operations, precisions, extensions)
BENCH_FIELDS(Key, name, random_limit, fallback, minimum, is_pair, choices)
BENCH_FIELDS(SuiteEntry, suite, sizes, precisions)
BENCH_FIELDS(OperationInfo, name, keys, precisions, suites)
BENCH_FIELDS(Description, name, kind.device, kind.role, commit, implementations, operations, versions)
BENCH_FIELDS(TensorSpec, name, role, type, shape, place)
BENCH_FIELDS(Work, flops, bytes, scratch_elements)
BENCH_FIELDS(Reply, status, reason, round, losses, description, gpu, no_gpu_reason, tensors, work, is_kept)
// NOLINTEND(misc-use-internal-linkage)

std::string encode(const Request& request) { return dump(request) + "\n"; }
std::string encode(const Reply& reply) { return dump(reply) + "\n"; }
Request decode_request(std::string_view line) { return Json::parse(line).get<Request>(); }
Reply decode_reply(std::string_view line) { return Json::parse(line).get<Reply>(); }

}  // namespace bench
