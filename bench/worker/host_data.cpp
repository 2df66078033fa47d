#include "bench/worker/host_data.hpp"

#include "kernels/sdk/host_device.hpp"
#include "kernels/sdk/stopwatch.hpp"

namespace bench {

HostData::HostData(const Problem& problem, const InputValues& values, ReferenceStore store)
    : problem_(problem), key_(key_of(problem, values)), store_(store), specs_(problem.operation->tensors(problem)) {
  for (const TensorSpec& spec : specs_) {
    views_.push_back(HostView::of(spec, memory_.emplace_back(allocate_host(spec.bytes())).get()));
    if (!spec.is_result()) values.fill(problem, views_.size() - 1, spec, views_.back());
  }
}

const Expectations& HostData::expectations() {
  if (!expectations_) expectations_ = store_.find(key_);
  if (!expectations_) {
    const Stopwatch watch;
    expectations_ = problem_.operation->reference(problem_, views_);
    store_.keep(key_, *expectations_, watch.seconds());
  }
  return *expectations_;
}

void HostData::pin(Device& device) {
  if (!pins_.empty()) return;
  std::vector<Memory> pins;
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    const TensorSpec& spec = specs_[i];
    if (spec.role == Role::input || spec.role == Role::output) pins.push_back(device.pin(views_[i].data, spec.bytes()));
  }
  pins_ = std::move(pins);
}

std::string HostData::key_of(const Problem& problem, const InputValues& values) {
  const Precision stored = problem.type() == ElementType::f32 ? Precision::fp32 : problem.precision;
  return problem.with(stored).name() + "#" + std::to_string(values.seed) + values.distribution;
}

}  // namespace bench
