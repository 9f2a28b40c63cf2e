#include "app/user/python/python_kernel.hpp"

#include <fmt/format.h>

#include "app/engine/3_checks/elements.hpp"
#include "app/engine/variant_run.hpp"
#include "app/user/kernels/kernel_launch.hpp"
#include "app/user/kernels/kernel_row.hpp"
#include "app/user/kernels/scope.hpp"
#include "app/user/python/interpreter.hpp"

namespace photofinish::user {
namespace {

using Json = nlohmann::json;

/// A grey image has no axis for its channels, as in OpenCV. A batch has one more, in front.
Json python_buffers(const DeclaredCase& declared) {
  Json buffers = Json::array();
  for (const BufferSpec& buffer : declared.buffers) {
    std::vector<std::int64_t> shape = buffer.sides;
    if (shape.size() == 3 && shape.back() == 1) shape.pop_back();
    if (buffer.frames > 1) {
      shape.front() /= buffer.frames;
      shape.insert(shape.begin(), buffer.frames);
    }
    if (buffer.element == ElementType::other)
      shape.push_back(static_cast<std::int64_t>(buffer.element_bytes));
    buffers.push_back({{"name", buffer.name},
                       {"type", python_type(buffer.element)},
                       {"shape", shape},
                       {"bytes", buffer.bytes()},
                       {"is_output", buffer.is_written()}});
  }
  return buffers;
}

/// The numbers and the weights that a call can name. Those of a square window come in rows.
Json python_values(const CallScope& scope) {
  Json values = Json::object();
  const auto window = static_cast<std::size_t>(scope.find("window") != nullptr ? scope.product("window") : 0);
  for (const KernelArgument& argument : scope.names()) {
    if (const int* number = std::get_if<int>(&argument.value)) values[argument.name] = *number;
    const auto* weights = std::get_if<std::vector<float>>(&argument.value);
    if (weights == nullptr) continue;
    const bool is_square = window > 1 && weights->size() == window * window;
    if (!is_square) values[argument.name] = *weights;
    for (std::size_t i = 0; is_square && i < weights->size(); ++i)
      values[argument.name][i / window].push_back((*weights)[i]);
  }
  return values;
}

Json usual_calls(const DeclaredCase& declared) {
  Json forms = Json::array();
  for (const std::vector<KernelArgument>& signature : declared.signatures) {
    Json& names = forms.emplace_back(Json::array());
    for (const KernelArgument& argument : signature) names.push_back(argument.name);
  }
  return forms;
}

void require_no_launch_options(const KernelSource& source, const DeclaredCase& declared) {
  if (source.block || source.outputs_per_block || source.shared_bytes || source.pixels || source.numbers ||
      source.rgb || source.zero_output)
    throw UsageError(
        "it launches its own kernels, on arrays as the workload has them; leave out --block, --pixel and "
        "their like");
  if (!declared.can_be_checked())
    throw UsageError(fmt::format("{} takes its reference from a .cu file", declared.workload));
}

}  // namespace

Variant python_row(const KernelSource& source, const Defines& defines, const DeclaredCase& declared,
                   bool keep_going, Observer& observer) {
  Variant row = empty_row(source);
  Json request{{"path", source.path},
               {"constants", Json::object()},
               {"buffers", python_buffers(declared)},
               {"values", python_values(CallScope(declared))}};
  for (const Defines* each : {&defines, &source.tuned}) {
    for (const auto& [name, value] : *each) request["constants"][name] = value;
  }
  try {
    require_no_launch_options(source, declared);
    observer.progress("importing " + source.path.filename().string());
    const DeadlineScope watched(observer, {compiling_deadline_s});
    Json question = request;
    question.update({{"usual", usual_calls(declared)},
                     {"entry", source.entry ? Json(*source.entry) : Json()},
                     {"call", source.call ? Json(*source.call) : Json()}});
    const Json found = ask_python("load_kernel", question);
    request["call"] = found.at("call");
    row.on_gpu = found.at("on_gpu");
    row.kernel.value().entry = found.at("entry");
    if (!source.call)
      row.kernel.value().call = fmt::format("--call '{}'", found.at("call").get<std::string>());
  } catch (const std::runtime_error& error) {
    const std::string_view why = error.what();
    if (!keep_going)
      throw UsageError(why.starts_with(source.path.filename().string())
                           ? std::string(why)
                           : fmt::format("{}: {}", source.path.string(), why));
    row.ending = {Status::failed, std::string(why)};
    return row;
  }
  row.users_code = true;
  row.set_up = with_tolerance(
      declared, source.tolerance, source.ignore_border ? declared.reach : 0, [request](Setup& setup) {
        Json own = request;
        own["stream"] = python_stream(setup);
        return python_calls(ask_python("kernel_row", own), own["buffers"].size(), setup);
      });
  return row;
}

}  // namespace photofinish::user
