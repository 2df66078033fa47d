// Turns a cudnn-frontend graph into candidates for the tuner. Only graph.cpp includes it.
#pragma once

#include <cudnn_frontend.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <sstream>

#include "kernels/backends/cudnn/compiled_once.hpp"
#include "kernels/backends/cudnn/graph.hpp"

namespace bench::cudnn {

namespace fe = cudnn_frontend;
using Tensor = std::shared_ptr<fe::graph::Tensor_attributes>;

inline constexpr Index kMostWorkspaceBytes = Index{2} << 30;
// Each takes a large part of a second to compile, in every round that uses it.
inline constexpr std::size_t kMostCompiledEngines = 2;

/// The frontend gives cuDNN's status only as text, and the status decides between a skip and a failure.
inline void require(const fe::error_t& result, const char* call) {
  if (result.is_good()) return;
  // The last name is also the start of the first, and of every other "not supported".
  for (const cudnnStatus_t status :
       {CUDNN_STATUS_NOT_SUPPORTED_SUBLIBRARY_UNAVAILABLE, CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED,
        CUDNN_STATUS_NOT_SUPPORTED}) {
    if (result.err_msg.find(cudnnGetErrorString(status)) != std::string::npos) check(status, call);
  }
  if (result.code == fe::error_code_t::GRAPH_NOT_SUPPORTED) throw Unsupported(result.err_msg);
  throw std::runtime_error(std::string(call) + ": " + result.err_msg);
}

/// "engine 67 k2=0 k13=1" for the frontend's "eng67_k13=1_k2=0". Baselines store these names, so they must not change.
inline std::string algorithm_name(const std::string& tag) {
  if (!tag.starts_with("eng")) throw std::runtime_error("cuDNN cannot name an engine: " + tag);
  std::istringstream parts(tag.substr(3));
  std::string engine;
  std::getline(parts, engine, '_');
  std::map<int, std::string> knobs;
  for (std::string knob; std::getline(parts, knob, '_');) knobs[std::stoi(knob.substr(1))] = knob;
  std::string name = "engine " + engine;
  for (const auto& [type, knob] : knobs) name += " " + knob;
  return name;
}

/// A graph that computes in fp32, on tensors of the problem's type. It derives from the frontend's to reach the
/// engines' notes and the plans' descriptors, which that keeps to itself.
// NOLINTNEXTLINE(misc-multiple-inheritance): the second base only lets launches own the graph.
class Graph : public fe::graph::Graph, public std::enable_shared_from_this<Graph> {
 public:
  /// `part` tells the graphs of one problem apart.
  Graph(Setup setup, std::string part) : setup_(std::move(setup)), part_(std::move(part)) {
    set_io_data_type(fe::detail::convert_from_cudnn_type(data_type(setup_.problem.type())));
    set_compute_data_type(fe::DataType_t::FLOAT);
    set_intermediate_data_type(fe::DataType_t::FLOAT);
  }

  Tensor input(const Layout& layout) { return place(tensor(fe::graph::Tensor_attributes()), layout); }
  void output(const Tensor& result, const Layout& layout) { place(result, layout)->set_output(true); }

  /// For a graph to which the frontend adds scalars or scratch tensors of its own.
  void execute_through_frontend() { needs_frontend_ = true; }

  /// The first `most` engines without any of the `barred` notes, and then a few that have to be compiled.
  std::vector<Candidate> candidates(std::size_t most, const std::vector<fe::NumericalNote_t>& barred) {
    const auto planned = compiled_once(setup_.problem, part_, [&] {
      ask_heuristics();
      return shared_from_this();
    });
    return planned->candidates_on(addresses_, most, barred);
  }

 private:
  using Addresses = std::vector<void*>;

  std::vector<Candidate> candidates_on(const Addresses& addresses, std::size_t most,
                                       const std::vector<fe::NumericalNote_t>& barred) {
    std::vector<Candidate> ready;
    std::vector<Candidate> compiled;
    for (Index plan = 0; plan < get_execution_plan_count(); ++plan) {
      const auto& notes = plans.numeric_notes.at(plan);
      if (std::ranges::find_first_of(notes, barred) != notes.end()) continue;
      const bool compiles =
          std::ranges::count(plans.behavior_notes.at(plan), fe::BehaviorNote_t::RUNTIME_COMPILATION) > 0;
      std::vector<Candidate>& kind = compiles ? compiled : ready;
      if (kind.size() >= (compiles ? kMostCompiledEngines : most)) continue;
      std::string tag;
      require(get_plan_name_at_index(plan, tag), "naming a cuDNN engine");
      const std::string name = algorithm_name(tag);
      if (std::ranges::count(kind, name, &Candidate::name) == 0)
        kind.push_back(
            {name, [self = shared_from_this(), plan, addresses] { return self->try_plan(plan, addresses); }});
    }
    ready.insert(ready.end(), compiled.begin(), compiled.end());
    return ready;
  }

  /// Tensors are numbered from 1, in the order in which they come.
  Tensor place(const Tensor& tensor, const Layout& layout) {
    constexpr Index kAlignment = 32;
    addresses_.push_back(layout.data);
    tensor->set_uid(std::ssize(addresses_)).set_dim(layout.sizes).set_stride(layout.strides).set_alignment(kAlignment);
    return tensor;
  }

  /// Not the frontend's create_execution_plans, which hides a failure of the heuristics: with a broken installation it
  /// would go on with the slow fallback engines alone. Mode B finds no faster engine than A for ResNet-50 on Hopper.
  void ask_heuristics() {
    require(validate(), "validating a cuDNN graph");
    require(build_operation_graph(handle(setup_)), "building a cuDNN graph");
    fe::EngineConfigList offers;
    for (const fe::HeurMode_t mode : {fe::HeurMode_t::A, fe::HeurMode_t::FALLBACK}) {
      for (const cudnnStatus_t status :
           fe::get_heuristics_list(std::vector{mode}, *operation_graph, fe::allowAllConfig, offers, true)) {
        try {
          check(status, "cuDNN's heuristics");
        } catch (const Unsupported&) {
          continue;  // The other mode may have engines.
        }
      }
    }
    plans.enqueue_engine_configs(std::move(offers));
    require(plans.query_properties(), "reading the notes of cuDNN's engines");
  }

  /// Runs it once, so that an engine which cannot launch fails while the tuner can still take another.
  std::function<void()> try_plan(Index plan, const Addresses& addresses) {
    require(build_plan_at_index(plan), "building a cuDNN plan");
    std::function<void()> run = bind(plan, addresses);
    run();
    return run;
  }

  std::function<void()> bind(Index plan, const Addresses& addresses) {
    Index bytes = 0;
    require(get_workspace_size_plan_at_index(plan, bytes), "sizing cuDNN's workspace");
    if (bytes > kMostWorkspaceBytes) throw Unsupported("cuDNN's engines need over 2 GiB of workspace");
    const Memory workspace = setup_.device->allocate(bytes);
    return needs_frontend_ ? frontend_call(plan, addresses, workspace) : direct_call(plan, addresses, workspace);
  }

  std::function<void()> frontend_call(Index plan, const Addresses& addresses, const Memory& workspace) {
    const auto by_id = std::make_shared<std::unordered_map<Index, void*>>();
    for (void* address : addresses) by_id->emplace(std::ssize(*by_id) + 1, address);
    return [library = handle(setup_), self = shared_from_this(), by_id, workspace, plan] {
      require(self->execute_plan_at_index(library, *by_id, workspace.get(), plan), "executing a cuDNN graph");
    };
  }

  /// Binds the addresses once, where the frontend binds them in every call and so lengthens the timed call.
  std::function<void()> direct_call(Index plan, Addresses addresses, const Memory& workspace) {
    std::vector<Index> ids(addresses.size());
    std::iota(ids.begin(), ids.end(), 1);
    const auto arguments = std::make_shared<fe::VariantPack>(fe::VariantPackBuilder()
                                                                 .setUids(std::ssize(ids), ids.data())
                                                                 .setDataPointers(std::ssize(ids), addresses.data())
                                                                 .setWorkspacePointer(workspace.get())
                                                                 .build());
    // The launch owns the graph, to which its plan refers.
    return [library = handle(setup_), self = shared_from_this(), built = plans.execution_plans.at(plan)->get_raw_desc(),
            arguments, workspace] {
      check(cudnnBackendExecute(library, built, arguments->get_raw_desc()), "cudnnBackendExecute");
    };
  }

  Setup setup_;
  std::string part_;
  Addresses addresses_;
  bool needs_frontend_ = false;
};

}  // namespace bench::cudnn
