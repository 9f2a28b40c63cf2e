#include "app/user/python/python_job.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <numeric>
#include <set>

#include "app/engine/3_checks/elements.hpp"
#include "app/engine/3_checks/rounding_check.hpp"
#include "app/engine/variant_run.hpp"
#include "app/support/units.hpp"
#include "app/user/python/interpreter.hpp"

namespace photofinish::user {
namespace {

constexpr double most_job_bytes =
    1.2e9;  // The checks keep some twenty copies, and the exact one has doubles.

struct JobBuffer {
  Buffer<std::byte> bytes;
  ElementType element;
  std::size_t count;
};

ElementType element_named(const std::string& type) {
  auto element = ElementType::i8;
  while (python_type(element) != (type == "bool" ? "uint8" : type))
    element = static_cast<ElementType>(static_cast<int>(element) + 1);
  return element;
}

/// Its first axes become one, so that there are at most `most`.
std::vector<std::int64_t> folded(std::vector<std::int64_t> shape, std::size_t most) {
  while (shape.size() > most) {
    shape[1] *= shape[0];
    shape.erase(shape.begin());
  }
  return shape.empty() ? std::vector<std::int64_t>{1} : shape;
}

/// The file's whole numbers are the parameters. Returns those that were given another value.
nlohmann::json declare_constants(Case& c, const std::filesystem::path& path) {
  nlohmann::json changed = nlohmann::json::object();
  const nlohmann::json constants = ask_python("job_constants", {{"path", path}});
  for (const auto& constant : constants.items()) {
    if (constant.key() == "size" || constant.key() == "cache" || !constant.value().is_number_integer())
      continue;
    const std::int64_t own = constant.value();
    if (const std::int64_t value = c.param(constant.key(), own); value != own)
      changed[constant.key()] = std::to_string(value);
  }
  return changed;
}

/// The case is named after the shape of its first input.
void declare_shape(Case& c, const std::vector<std::int64_t>& shape) {
  std::vector<int> own;
  for (const std::int64_t side : folded(shape, 3))
    own.push_back(static_cast<int>(std::min<std::int64_t>(side, INT32_MAX)));
  const bool unchanged = (own.size() == 1 && c.size(own[0]) == own[0]) ||
                         (own.size() == 2 && std::ranges::equal(c.size(own[0], own[1]), own)) ||
                         (own.size() == 3 && std::ranges::equal(c.size(own[0], own[1], own[2]), own));
  if (!unchanged)
    throw UsageError(
        "its sizes are the constants of its file; change one with --param NAME=VALUE, and leave out --size");
}

class JobCase {
 public:
  JobCase(Case& c, const nlohmann::json& job)
      : number_(job.at("job")),
        has_cuda_(job.at("has_cuda")),
        flops_(job.at("flops")),
        buffer_count_(job.at("buffers").size()) {
    const std::set<std::size_t> changed = job.at("changed");
    for (std::size_t i = 0; i < buffer_count_; ++i)
      declare_buffer(c, job.at("buffers").at(i), changed.contains(i));
  }

  /// Model in float64 is the right answer. In its own types, on each side, it shows what rounding may do.
  void work_out_answer(const Call& call) {
    checks_.clear();
    double terms = flops_ / 2;
    for (const JobBuffer& input : inputs_) terms = std::max(terms, static_cast<double>(input.count));
    std::vector<std::vector<double>> exact = results(call, has_cuda_ ? "cuda" : "cpu", true);
    for (std::size_t i = 0; i < outputs_.size(); ++i)
      checks_.emplace_back(std::move(exact[i]), outputs_[i].element,
                           terms / static_cast<double>(outputs_[i].count));
    for (const char* device : has_cuda_ ? std::vector{"cpu", "cuda"} : std::vector{"cpu"}) {
      const std::vector<std::vector<double>> own = results(call, device, false);
      for (std::size_t i = 0; i < outputs_.size(); ++i) checks_[i].allow_like(own[i]);
    }
    for (std::size_t i = 0; i < outputs_.size(); ++i)
      checks_[i].write_right({call[outputs_[i].bytes], outputs_[i].bytes.size()});
  }

  static void declare_checks(Case& c, const std::shared_ptr<JobCase>& job) {
    c.answer([job](Call call) { job->work_out_answer(call); });
    for (std::size_t i = 0; i < job->outputs_.size(); ++i) {
      c.judge(job->outputs_[i].bytes, [job, i](const Check<std::byte>& check) {
        return job->checks_.at(i).judge({check.found, job->outputs_[i].bytes.size()}, check.tolerance);
      });
    }
  }

  [[nodiscard]] detail::SetUp row(const std::string& name, std::optional<double> tolerance = {}) const {
    return [=, number = number_, buffers = buffer_count_](Setup& setup) {
      if (tolerance) setup.tolerance(*tolerance);
      if (tolerance) setup.note(fmt::format("checked with a tolerance of {:g}", *tolerance));
      const nlohmann::json request{{"job", number},
                                   {"name", name},
                                   {"stream", python_stream(setup)},
                                   {"threads", omp_get_max_threads()}};
      return python_calls(ask_python("job_row", request), buffers, setup);
    };
  }

 private:
  void declare_buffer(Case& c, const nlohmann::json& buffer, bool is_changed) {
    const ElementType element = element_named(buffer.at("type"));
    Shape shape(1);
    shape.sides = folded(buffer.at("shape"), 2);
    const std::string name = buffer.at("name");
    const bool is_output = buffer.at("is_output");
    with_element_type(element, [&]<class T>(T) {
      const auto fill = [number = number_, index = inputs_.size()](T* values, std::uint64_t seed) {
        ask_python("job_input", {{"job", number},
                                 {"index", index},
                                 {"address", reinterpret_cast<std::uintptr_t>(values)},
                                 {"seed", seed}});
      };
      const auto input = [&] {
        return is_changed ? c.in_out<T>(name, shape, fill) : c.input<T>(name, shape, fill);
      };
      const Buffer<T> typed = is_output ? c.output<T>(name, shape) : input();
      const JobBuffer declared{{typed.index, typed.count * sizeof(T)}, element, typed.count};
      if (!is_output) inputs_.push_back(declared);
      if (is_output || is_changed) outputs_.push_back(declared);
    });
  }

  [[nodiscard]] std::vector<std::vector<double>> results(const Call& call, const char* device,
                                                         bool exact) const {
    nlohmann::json request{{"job", number_}, {"device", device}, {"exact", exact}};
    std::vector<std::vector<double>> values;
    for (const JobBuffer& input : inputs_)
      request["inputs"].push_back(reinterpret_cast<std::uintptr_t>(call[input.bytes]));
    for (const JobBuffer& output : outputs_)
      request["outputs"].push_back(
          reinterpret_cast<std::uintptr_t>(values.emplace_back(output.count).data()));
    ask_python("job_answer", request);
    return values;
  }

  int number_;
  bool has_cuda_;
  double flops_;
  std::size_t buffer_count_;
  std::vector<JobBuffer> inputs_;
  std::vector<JobBuffer> outputs_;  ///< With the inputs that Model changes in place.
  std::vector<RoundingCheck> checks_;
};

void declare_job(Case& c, const PythonJob& files) {
  const nlohmann::json job = ask_python("load_job", {{"path", files.path},
                                                     {"solutions", files.solutions},
                                                     {"constants", declare_constants(c, files.path)},
                                                     {"seed", c.seed()},
                                                     {"most_bytes", most_job_bytes}});
  declare_shape(c, job.at("shape"));
  const auto own = std::make_shared<JobCase>(c, job);
  JobCase::declare_checks(c, own);

  double bytes = 0;
  for (const nlohmann::json& buffer : job.at("buffers")) bytes += buffer.at("bytes").get<double>();
  const double weight_bytes = job.at("weight_bytes");
  c.flops(job.at("flops"));
  // Stated bytes must all be moved, which a job that slices its input does not do.
  if (weight_bytes > bytes / 10) c.bytes(bytes + weight_bytes);
  if (weight_bytes > 0)
    c.note(fmt::format("the weights, {}, stay where they are, and are not transferred",
                       format_bytes(weight_bytes)));
  if (job.at("has_permuted_output") == true)
    c.note(
        "Model's output is not contiguous; a row that returns another layout is timed with its conversion");
  c.extra_memory(4 * (bytes + weight_bytes), 8 * (bytes + weight_bytes));
  if (bytes + weight_bytes > most_job_bytes)
    throw UsageError(fmt::format(
        "it is too large: its inputs, outputs and weights take {}, and the limit is {}; make it smaller "
        "with --param NAME=VALUE",
        format_bytes(bytes + weight_bytes), format_bytes(most_job_bytes)));

  c.cpu("torch-cpu", own->row("torch-cpu")).library().summary("Model on the CPU");
  c.gpu("torch", own->row("torch")).library().summary("Model on the GPU");
  c.gpu("torch-compile", own->row("torch-compile")).library().summary("Model under torch.compile");
  for (const std::string name : job.at("new_models")) {
    // With no CUDA, one of plain PyTorch can still be checked.
    job.at("has_cuda") == true ? c.gpu(name, own->row(name, files.tolerance))
                               : c.cpu(name, own->row(name, files.tolerance));
  }
}

}  // namespace

Workload python_workload(const PythonJob& job, Observer& observer) {
  return {job.path.stem(), [job, &observer](Case& c) {
            observer.progress("importing " + job.path.filename().string());
            const DeadlineScope watched(observer, {compiling_deadline_s});
            declare_job(c, job);
          }};
}

}  // namespace photofinish::user
