#include "app/user/kernels/call_library.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/user/kernels/source_text.hpp"

namespace photofinish::user {
namespace {

// The #undefs remove the file's macros, such as N, that clash with the call's names.
constexpr const char* function_text = R"code(#line 1 "photofinish's function around --call"
{undefined}#undef grid
#undef block
#undef stream
#undef ceil_div
{kernel}
PHOTOFINISH_EXPORT int {symbol}(const unsigned long* photofinish_bits, const int* photofinish_shape, cudaStream_t stream) {{
{variables}  [[maybe_unused]] const dim3 grid(photofinish_shape[0], photofinish_shape[1]);
  [[maybe_unused]] const dim3 block(photofinish_shape[3], photofinish_shape[4]);
  [[maybe_unused]] const auto ceil_div = [](long long photofinish_top, long long photofinish_bottom) {{
    return unsigned((photofinish_top + photofinish_bottom - 1) / photofinish_bottom);
  }};
  (void)stream;
  (void)cudaGetLastError();
  {{
#line 1 "--call"
{statement}
  ;}}
  return cudaGetLastError();
}})code";

bool is_transposed(const KernelArgument& argument, const CallScope& scope) {
  return buffer_of(argument).value_or(0) >= scope.declared.buffers.size();
}

}  // namespace

BufferLayout layout_of_call(const KernelSource& source, const CallScope& scope) {
  const Tokens statement = tokens_of(source.call.value());
  const auto [input, output] = source.pixels.value_or(std::pair(Pixel::u8, Pixel::u8));
  return {.input = input,
          .output = output,
          .rgb = source.rgb,
          .transposed = std::ranges::any_of(scope.names(),
                                            [&](const KernelArgument& each) {
                                              return is_transposed(each, scope) &&
                                                     mentions(statement, each.name);
                                            }),
          .numbers = source.numbers.value_or(Numbers::as_declared)};
}

std::vector<std::string> call_arguments(const KernelSource& source, const CallScope& scope) {
  const bool transposed = layout_of_call(source, scope).transposed;
  std::vector<std::string> names;
  for (const KernelArgument& each : scope.names()) {
    if (transposed || !is_transposed(each, scope)) names.push_back(each.name);
  }
  return names;
}

std::string call_function(const KernelSource& source, const CallScope& scope, const std::string& kernel) {
  const BufferLayout buffer_layout = layout_of_call(source, scope);
  std::string undefined;
  std::string variables;
  int index = 0;
  for (const std::string& name : call_arguments(source, scope)) {
    undefined += fmt::format("#undef {}\n", name);
    variables += fmt::format("  [[maybe_unused]] auto {} = ({})photofinish_bits[{}];\n", name,
                             scope.type_of(*scope.find(name), buffer_layout), index++);
  }
  return fmt::format(function_text, fmt::arg("undefined", undefined), fmt::arg("symbol", call_symbol),
                     fmt::arg("variables", variables),
                     fmt::arg("kernel", kernel.empty() ? "" : "#undef kernel\n#define kernel " + kernel),
                     fmt::arg("statement", source.call.value()));
}

}  // namespace photofinish::user
