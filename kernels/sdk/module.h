/* The boundary between bench and its modules, users' plug-ins included. It is C, so the two sides may come from
 * different compilers and releases. plugin.hpp is the C++ layer over it, and its types explain the fields.
 *
 * - Each struct starts with its size. Later versions only add fields at the end, so a module keeps loading.
 * - Lists hold pointers, since their elements may grow.
 * - A function's first argument is the struct that it was found in. To give it state, make that struct the first
 *   member of a larger one.
 * - What is passed in is valid during the call, but for operations and devices, which last as long as the process.
 * - What has a `release` belongs to its receiver, who calls that once. */
#ifndef BENCH_MODULE_H
#define BENCH_MODULE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BENCH_SDK_VERSION 1

enum { BENCH_OK, BENCH_FAILED, BENCH_UNSUPPORTED, BENCH_OUT_OF_MEMORY, BENCH_BAD_INPUT };

/* The one struct that never grows. `message` lasts until the thread's next call into the same module. */
typedef struct bench_status {
  int32_t code;
  const char* message;
} bench_status;

/* Takes a function's answers, one at a time, and copies them. The function says which struct they are. */
typedef struct bench_sink {
  size_t size;
  bench_status (*take)(const struct bench_sink*, const void* answer);
} bench_sink;

/* Operations */

typedef struct bench_key {
  size_t size;
  const char* name;
  int64_t minimum;
  int64_t random_limit;
  const int64_t* fallback; /* Null for a key that must be given. */
  int32_t is_pair;
  size_t choice_count;
  const char* const* choices;
} bench_key;

typedef struct bench_problem {
  size_t size;
  const struct bench_operation* operation;
  const char* precision; /* "fp32", "bf16" and so on. */
  const int64_t* values; /* Two a key: its height and width, or else its size or its choice's position twice. */
} bench_problem;

enum { BENCH_INPUT, BENCH_WEIGHT, BENCH_OUTPUT, BENCH_STATE };
enum { BENCH_ON_DEVICE, BENCH_PINNED_HOST, BENCH_PAGEABLE_HOST };

typedef struct bench_tensor {
  size_t size;
  const char* name;
  const char* type; /* "f64", "f32", "f16", "bf16" or "e4m3". */
  int32_t role;
  int32_t place;
  size_t rank;
  const int64_t* shape;
  const double* scale; /* Null if it has none. */
  double low;
  double high;
} bench_tensor;

typedef struct bench_work {
  size_t size;
  double flops;
  double bytes;
  double shortcut_factor;
  int64_t scratch_elements;
} bench_work;

typedef struct bench_expectation {
  size_t size;
  size_t tensor;
  size_t count;
  const double* values;
  const int64_t* indices; /* One a value, or null for consecutive elements from `first` on. */
  int64_t first;
  double typical;
  int64_t projection_row_length;
  int64_t projection_group; /* 0 or 1 for none. */
} bench_expectation;

enum { BENCH_QUICK, BENCH_STANDARD, BENCH_FULL, BENCH_EDGE, BENCH_MODELS };

typedef struct bench_suite_entry {
  size_t size;
  int32_t suite;
  const char* sizes;
  size_t precision_count;
  const char* const* precisions;
} bench_suite_entry;

typedef struct bench_operation {
  size_t size;
  const char* name;
  size_t key_count;
  const bench_key* const* keys;
  size_t precision_count;
  const char* const* precisions;
  const double* tolerances;                                                                 /* One a precision. */
  bench_status (*suites)(const struct bench_operation*, const bench_sink*);                 /* bench_suite_entry */
  bench_status (*tensors)(const bench_problem*, const bench_sink*);                         /* bench_tensor */
  bench_status (*work)(const bench_problem*, const bench_sink*);                            /* bench_work */
  bench_status (*reference)(const bench_problem*, void* const* tensors, const bench_sink*); /* bench_expectation */
} bench_operation;

/* Devices */

typedef struct bench_memory {
  size_t size;
  void* data;
  void (*release)(const struct bench_memory*);
} bench_memory;

typedef struct bench_launch {
  size_t size;
  const char* algorithm;
  int32_t capturable;
  bench_status (*run)(const struct bench_launch*);
  void (*release)(const struct bench_launch*);
} bench_launch;

typedef struct bench_replay {
  size_t size;
  const char* method;
  bench_status (*run)(const struct bench_replay*, double* seconds);
  int32_t (*is_host_delayed)(const struct bench_replay*);
  void (*release)(const struct bench_replay*);
} bench_replay;

typedef struct bench_conditions {
  size_t size;
  int32_t clock_mhz; /* These two are negative where they are unknown. */
  int32_t other_processes;
  size_t throttle_reason_count;
  const char* const* throttle_reasons;
} bench_conditions;

/* A rate or a reading that the device does not have is NaN. */
typedef struct bench_device {
  size_t size;
  void* stream;
  bench_status (*allocate)(const struct bench_device*, int64_t bytes, const bench_memory**);
  bench_status (*pin)(const struct bench_device*, void* host, int64_t bytes, const bench_memory**);
  bench_status (*copy)(const struct bench_device*, void* to, const void* from, int64_t bytes);
  bench_status (*fill)(const struct bench_device*, void* to, unsigned char byte, int64_t bytes);
  bench_status (*sweep)(const struct bench_device*, const void* from, int64_t bytes);
  bench_status (*synchronize)(const struct bench_device*);
  bench_status (*record)(const struct bench_device*, const bench_launch* work, const bench_replay**);
  bench_status (*conditions)(const struct bench_device*, const bench_sink*); /* bench_conditions */
  bench_status (*settle_launch_cost)(const struct bench_device*);
  bench_status (*least_seconds)(const struct bench_device*, double flops, const char* precision, double* seconds);
  bench_status (*peak_flops)(const struct bench_device*, const char* precision, double* flops);
  bench_status (*joules_used)(const struct bench_device*, double* joules);
  void (*release)(const struct bench_device*);
} bench_device;

typedef struct bench_gpu {
  size_t size;
  const char* name;
  const char* driver;
  int32_t count;
  int32_t compute_capability;
  int32_t multiprocessors;
  int32_t memory_bus_bits;
  int32_t max_clock_mhz;
  int32_t memory_clock_mhz;
  int64_t memory_bytes;
  int64_t l2_bytes;
  double power_limit_watts; /* NaN if unknown. */
  int32_t uses_host_memory;
  const char* id; /* Null if unknown. */
} bench_gpu;

/* Implementations */

typedef struct bench_candidates {
  size_t size;
  size_t count;
  const char* const* names;
  const char* choice;
  double search_seconds;
  bench_status (*build)(const struct bench_candidates*, size_t index);
  bench_status (*run)(const struct bench_candidates*);
  bench_status (*keep)(const struct bench_candidates*);
} bench_candidates;

typedef struct bench_setup {
  size_t size;
  const bench_problem* problem;
  const bench_device* device;
  size_t tensor_count;
  void* const* tensors;
  const char* choice;
  int32_t threads;
  int32_t tries_every_variant;
  bench_status (*tune)(const struct bench_setup*, const bench_candidates*);
} bench_setup;

typedef struct bench_implementation {
  size_t size;
  const char* name;
  size_t operation_count;
  const char* const* operations;
  size_t precision_count;
  const char* const* precisions;
  int32_t has_64_bit_indices;
  /* BENCH_UNSUPPORTED, with the reason, skips the problem. May be null. */
  bench_status (*supports)(const struct bench_implementation*, const bench_problem*);
  bench_status (*prepare)(const struct bench_implementation*, const bench_setup*, const bench_launch**);
  size_t extension_count;
  const char* const* extensions;
} bench_implementation;

/* Modules */

enum { BENCH_CPU, BENCH_GPU };
enum { BENCH_USER, BENCH_OWN, BENCH_LIBRARY, BENCH_FRAMEWORK };

typedef struct bench_library {
  size_t size;
  const char* name;
  const char* version;
} bench_library;

/* Its texts and its functions may be null. */
typedef struct bench_module {
  size_t size;
  int32_t sdk_version; /* BENCH_SDK_VERSION. bench reads no further in a module that is newer than itself. */
  int32_t device;
  int32_t role;
  const char* name;
  const char* commit;
  size_t implementation_count;
  const bench_implementation* const* implementations;
  size_t operation_count;
  const bench_operation* const* operations;
  bench_status (*versions)(const struct bench_module*, const bench_sink*);                    /* bench_library */
  bench_status (*describe_gpu)(const struct bench_module*, int32_t index, const bench_sink*); /* bench_gpu */
  bench_status (*open_device)(const struct bench_module*, int32_t index, int32_t threads, const bench_device**);
} bench_module;

/* A module's one exported function. What it gives lasts as long as the process. */
__attribute__((visibility("default"))) bench_status bench_describe_module(const bench_module** module);

#ifdef __cplusplus
}
#endif
#endif
