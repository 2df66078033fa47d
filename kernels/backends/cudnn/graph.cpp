#include "kernels/backends/cudnn/graph.hpp"

#include <algorithm>
#include <numeric>

namespace bench::cudnn {
namespace {

constexpr Index kMostWorkspaceBytes = Index{2} << 30;
constexpr Index kMostOffers = 64;
constexpr Index kMostKnobs = 32;
constexpr Index kMostNotes = 32;
// Each takes a large part of a second to compile, in every round that uses it.
constexpr int kMostCompiledEngines = 2;

/// An engine that only may reduce in less than fp32 stays: some of the fastest are marked so, and the check would show
/// it.
bool keeps_precision(const Descriptor& engine, Precision precision) {
  const auto notes = engine.values<cudnnBackendNumericalNote_t>(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE,
                                                                CUDNN_TYPE_NUMERICAL_NOTE, kMostNotes);
  return std::ranges::none_of(notes, [&](cudnnBackendNumericalNote_t note) {
    if (note == CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS) return storage_type(precision) == ElementType::f32;
    return precision == Precision::fp32 &&
           (note == CUDNN_NUMERICAL_NOTE_TENSOR_CORE || note == CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION);
  });
}

bool needs_compiling(const Descriptor& engine) {
  const auto notes =
      engine.values<cudnnBackendBehaviorNote_t>(CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, CUDNN_TYPE_BEHAVIOR_NOTE, kMostNotes);
  return std::ranges::count(notes, CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION) > 0;
}

std::string name_of(const Descriptor& config, const Descriptor& engine) {
  std::vector<std::pair<int, Index>> knobs;
  for (const Descriptor& knob :
       config.children(CUDNN_ATTR_ENGINECFG_KNOB_CHOICES, CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR, kMostKnobs)) {
    knobs.emplace_back(
        knob.values<cudnnBackendKnobType_t>(CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE, CUDNN_TYPE_KNOB_TYPE).at(0),
        knob.number(CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE));
  }
  std::ranges::sort(knobs);
  std::string name = "engine " + std::to_string(engine.number(CUDNN_ATTR_ENGINE_GLOBAL_INDEX));
  for (const auto& [type, value] : knobs) name += " k" + std::to_string(type) + "=" + std::to_string(value);
  return name;
}

std::vector<Descriptor> offers(const Descriptor& graph, cudnnBackendHeurMode_t mode) {
  try {
    return Descriptor(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
        .set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
        .set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, std::vector{mode})
        .finalize()
        .children(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, kMostOffers);
  } catch (const Unsupported&) {
    return {};
  }
}

std::function<void()> plan_and_bind(const Setup& setup, const Descriptor& config) {
  cudnnHandle_t library = handle(setup);
  const Descriptor plan = Descriptor(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)
                              .set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, std::vector{library})
                              .set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, config)
                              .finalize();
  const Index bytes = plan.number(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE);
  if (bytes > kMostWorkspaceBytes) throw Unsupported("cuDNN's engines need over 2 GiB of workspace");
  const Memory workspace = setup.device->allocate(bytes);
  std::vector<Index> ids(setup.tensors.size());
  std::iota(ids.begin(), ids.end(), 1);
  const Descriptor arguments =
      Descriptor(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
          .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, ids)
          .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, setup.tensors)
          .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, std::vector{workspace.get()})
          .finalize();
  return [library, plan, arguments, workspace] {
    check(cudnnBackendExecute(library, plan.get(), arguments.get()), "cudnnBackendExecute");
  };
}

/// The heuristics also offer engines that then fail to compile or to launch. Those drop out, as long as the GPU is
/// sound.
std::function<void()> build_plan(const Setup& setup, const Descriptor& config) {
  try {
    std::function<void()> run = plan_and_bind(setup, config);
    run();
    return run;
  } catch (const Refused& refusal) {
    setup.device->synchronize();
    throw Unsupported(refusal.what());
  }
}

}  // namespace

Descriptor::Descriptor(cudnnBackendDescriptorType_t type)
    : handle_(gpu::own(cudnnBackendDestroyDescriptor, [&](cudnnBackendDescriptor_t* created) {
        check(cudnnBackendCreateDescriptor(type, created), "cudnnBackendCreateDescriptor");
      })) {}

Descriptor& Descriptor::set(cudnnBackendAttributeName_t name, const Descriptor& value) {
  referred_.push_back(value);
  return set(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, std::vector{value.get()});
}

Descriptor& Descriptor::finalize() {
  check(cudnnBackendFinalize(get()), "cudnnBackendFinalize");
  return *this;
}

std::vector<Descriptor> Descriptor::children(cudnnBackendAttributeName_t name, cudnnBackendDescriptorType_t type,
                                             Index most) const {
  std::vector<Descriptor> found;
  std::vector<cudnnBackendDescriptor_t> handles(most);
  for (auto& blank : handles) blank = found.emplace_back(type).get();
  Index count = 0;
  check(cudnnBackendGetAttribute(get(), name, CUDNN_TYPE_BACKEND_DESCRIPTOR, most, &count,
                                 static_cast<void*>(handles.data())),
        "cudnnBackendGetAttribute");
  found.erase(found.begin() + std::min(count, most), found.end());
  for (Descriptor& child : found) child.referred_.push_back(*this);
  return found;
}

Descriptor tensor(const Setup& setup, Index index, const std::vector<Index>& sizes, const std::vector<Index>& strides) {
  constexpr Index kAlignment = 32;
  return Descriptor(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, std::vector{data_type(setup.problem.type())})
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, sizes)
      .set(CUDNN_ATTR_TENSOR_STRIDES, strides)
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, {index + 1})
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, {kAlignment})
      .finalize();
}

std::vector<Candidate> engine_candidates(const Setup& setup, const Descriptor& operation, std::size_t most,
                                         bool multiplies) {
  const Descriptor graph = Descriptor(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR)
                               .set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, std::vector{handle(setup)})
                               .set(CUDNN_ATTR_OPERATIONGRAPH_OPS, operation)
                               .finalize();
  std::vector<Candidate> candidates;
  std::vector<Candidate> compiled;
  for (const cudnnBackendHeurMode_t mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
    for (const Descriptor& config : offers(graph, mode)) {
      const Descriptor engine = config.children(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1).at(0);
      if (multiplies && !keeps_precision(engine, setup.problem.precision)) continue;
      const std::string name = name_of(config, engine);
      const bool compiles = needs_compiling(engine);
      std::vector<Candidate>& kind = compiles ? compiled : candidates;
      if (kind.size() >= (compiles ? kMostCompiledEngines : most) ||
          std::ranges::count(kind, name, &Candidate::name) > 0)
        continue;
      kind.push_back({name, [setup, config] { return build_plan(setup, config); }});
    }
  }
  candidates.insert(candidates.end(), compiled.begin(), compiled.end());
  return candidates;
}

std::vector<Candidate> pointwise_candidates(const Setup& setup, cudnnPointwiseMode_t mode, Index count) {
  // The engines take images and not flat arrays, so the elements become the channels of a column of pixels.
  const Index channels = std::gcd(count, Index{256});
  const auto flat = [&](Index index) {
    return tensor(setup, index, {1, channels, count / channels, 1}, {count, 1, channels, channels});
  };
  const Descriptor function =
      Descriptor(CUDNN_BACKEND_POINTWISE_DESCRIPTOR)
          .set(CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, std::vector{mode})
          .set(CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, std::vector{CUDNN_DATA_FLOAT})
          .finalize();
  Descriptor operation(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
  operation.set(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, function)
      .set(CUDNN_ATTR_OPERATION_POINTWISE_XDESC, flat(0))
      .set(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, flat(std::ssize(setup.tensors) - 1));
  if (setup.tensors.size() > 2) operation.set(CUDNN_ATTR_OPERATION_POINTWISE_BDESC, flat(1));
  return engine_candidates(setup, operation.finalize(), kMostOffers, false);
}

}  // namespace bench::cudnn
