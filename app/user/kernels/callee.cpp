#include "app/user/kernels/callee.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/support/files.hpp"
#include "app/support/text.hpp"
#include "app/user/kernels/call_library.hpp"

namespace photofinish::user {
namespace {

std::string names_of(const std::vector<Kernel>& kernels, bool with_types) {
  std::vector<std::string> texts;
  for (const Kernel& kernel : kernels) {
    std::vector<std::string> types(kernel.declaration.parameters.size());
    std::ranges::transform(kernel.declaration.parameters, types.begin(), &Parameter::type);
    texts.push_back(kernel.declaration.name +
                    (with_types ? fmt::format("({})", fmt::join(types, ", ")) : ""));
  }
  std::ranges::sort(texts);
  return fmt::format("{}", fmt::join(texts, ", "));
}

std::vector<Kernel> named_kernels(const std::vector<Kernel>& all, const KernelSource& source) {
  if (all.empty()) {
    throw NoKernel(
        "it has no __global__ function; write one, or name a template's instance, as in --entry "
        "'kernel<16>'");
  }
  std::vector<Kernel> named = all;
  std::erase_if(
      named, [&](const Kernel& each) { return source.entry && !each.declaration.is_named(*source.entry); });
  if (named.empty())
    throw NoKernel(fmt::format("it has no kernel '{}'; choose --entry from {}", source.entry.value_or(""),
                               names_of(all, false)));
  return named;
}

/// With the very types of one of the workload's own forms, in their order.
bool is_usual(const Kernel& kernel, const Scope& scope) {
  return std::ranges::any_of(scope.declared.signatures, [&](const std::vector<KernelArgument>& signature) {
    return std::ranges::equal(signature, kernel.declaration.parameters,
                              [&](const KernelArgument& argument, const Parameter& parameter) {
                                const std::string type = scope.type_of(argument, {});
                                return type == "int" ? parameter.is_whole() : parameter.type == type;
                              });
  });
}

std::string what_would_fit(const std::vector<Kernel>& kernels, const Scope& scope) {
  const std::string listed = names_of(kernels, true);
  const auto takes = [&](const char* type) { return listed.find(type) != std::string::npos; };
  const auto& params = scope.declared.params.values;
  if (params.contains("channels") && (takes("uchar3*") || takes("uchar4*")) &&
      Layout(scope.declared.buffers[0]).channels == 1)
    return "for its colour pixels, give --channels 3";
  if (params.contains("precision") && takes("double*") && !takes("float*"))
    return "for its doubles, give --precision fp64";
  return fmt::format("say how to call it with --call, or give it the parameters {}",
                     scope.spelled_out(scope.declared.signatures.front()));
}

Kernel choose_kernel(const std::vector<Kernel>& all, const KernelSource& source, const Scope& scope,
                     const Scope& asked) {
  const std::vector<Kernel> named = named_kernels(all, source);
  std::vector<Kernel> fitting = named;
  std::erase_if(fitting, [&](const Kernel& each) {
    return plausible_arguments(each.declaration, source, scope).empty();
  });
  if (fitting.empty())
    throw NoKernel(
        fmt::format("{} does not fit this case; {}", names_of(named, true), what_would_fit(named, scope)));
  if (std::ranges::any_of(fitting, [&](const Kernel& each) { return is_usual(each, asked); }))
    std::erase_if(fitting, [&](const Kernel& each) { return !is_usual(each, asked); });
  if (fitting.size() > 1)
    throw NoKernel("several kernels fit; choose --entry from " + names_of(fitting, false));
  return fitting.front();
}

/// What the name `kernel` stands for in a --call.
std::string kernel_of_call(Compiler& compiler, const Callee& callee, const Tokens& text) {
  const KernelSource& source = callee.source;
  if (!mentions(tokens_of(source.call.value()), "kernel")) return "";
  if (source.entry) return *source.entry;
  const std::vector<Kernel> kernels =
      named_kernels(build_module(compiler, source, callee.block, text).kernels, source);
  if (std::ranges::any_of(kernels, [](const Kernel& each) { return each.declaration.is_named("kernel"); }))
    return "";
  if (kernels.size() > 1)
    throw NoKernel("it has several kernels; choose --entry from " + names_of(kernels, false));
  return kernels.front().declaration.name;
}

void build_call(Compiler& compiler, Callee& callee, const Scope& scope, const Tokens& text) {
  const std::string kernel = kernel_of_call(compiler, callee, text);
  const Product product =
      compiler.library(kernel_unit(callee.source, callee.block, call_function(callee.source, scope, kernel)));
  callee.code = product.path;
  // The one that the statement names stands for it; or else the heaviest.
  const Tokens statement = tokens_of(kernel + " " + callee.source.call.value());
  const std::vector<Kernel> kernels = kernels_in(product);
  if (kernels.empty()) return;
  callee.kernel = std::ranges::max(kernels, {}, [&](const Kernel& each) {
    return std::pair(mentions(statement, each.declaration.plain_name()), each.resources.registers);
  });
}

std::vector<int> numbers_of(const Callee& callee, const Defines& defines, const Tokens& text) {
  std::vector<int> numbers;
  std::string words = callee.kernel.declaration.name;
  for (const Defines* each : {&callee.source.tuned, &defines}) {
    for (const auto& define : *each) words += " " + define.second;
  }
  for (const std::string& token : tokens_of(words)) {
    if (const auto number = parse_number<int>(token.substr(0, token.find_first_of("ul"))))
      numbers.push_back(*number);
  }
  std::ranges::copy(named_numbers(text), std::back_inserter(numbers));
  return numbers;
}

}  // namespace

Callee build_callee(Compiler& compiler, const KernelSource& source, const Scope& scope, const Scope& asked) {
  const Tokens text = tokens_of(read_file(source.path, longest_source_bytes));
  Callee callee{.source = source, .block = source.block.value_or(scope.default_block())};
  callee.block_is_set =
      source.block || mentions(text, "PHOTOFINISH_BLOCK_X") || mentions(text, "PHOTOFINISH_BLOCK_Y");
  if (source.call) {
    build_call(compiler, callee, scope, text);
  } else {
    const Module module = build_module(compiler, source, callee.block, text);
    callee.code = module.code;
    callee.kernel = choose_kernel(module.kernels, source, scope, asked);
  }
  callee.numbers = numbers_of(callee, compiler.options().defines, text);
  return callee;
}

}  // namespace photofinish::user
