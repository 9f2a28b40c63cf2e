#include "app/user/kernels/callee.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <future>

#include "app/support/files.hpp"
#include "app/support/text.hpp"
#include "app/user/kernels/call_library.hpp"
#include "app/user/kernels/launch_line.hpp"
#include "app/user/kernels/watch_main.hpp"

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

std::vector<Kernel> named_kernels(const Module& module, const KernelSource& source) {
  const std::vector<Kernel>& all = module.kernels;
  if (all.empty()) {
    throw NoKernel(
        "it has no __global__ function; write one, or name a template's instance, as in --entry "
        "'kernel<16>'");
  }
  std::vector<Kernel> named = all;
  std::erase_if(named, [&](const Kernel& each) {
    if (!module.entry.empty()) return each.symbol != module.entry;
    return source.entry && !each.declaration.is_named(*source.entry);
  });
  if (named.empty())
    throw NoKernel(fmt::format("it has no kernel '{}'; choose --entry from {}", source.entry.value_or(""),
                               names_of(all, false)));
  return named;
}

/// Whether its parameter types match a signature of the workload.
bool matches_workload_signature(const Kernel& kernel, const CallScope& scope) {
  return std::ranges::any_of(scope.declared.signatures, [&](const std::vector<KernelArgument>& signature) {
    return std::ranges::equal(signature, kernel.declaration.parameters,
                              [&](const KernelArgument& argument, const Parameter& parameter) {
                                const std::string type = scope.type_of(argument, {});
                                return type == "int" ? parameter.is_whole() : parameter.type == type;
                              });
  });
}

std::string what_would_fit(const std::vector<Kernel>& kernels, const CallScope& scope) {
  const std::string listed = names_of(kernels, true);
  const auto takes = [&](const char* type) { return listed.find(type) != std::string::npos; };
  const auto& params = scope.declared.params.values;
  if (params.contains("channels") && (takes("uchar3*") || takes("uchar4*")) &&
      BufferShape(scope.declared.buffers[0]).channels == 1)
    return "for its colour pixels, give --channels 3";
  if (params.contains("precision") && takes("double*") && !takes("float*"))
    return "for its doubles, give --precision fp64";
  std::vector<std::string> names;
  for (const KernelArgument& each : scope.declared.signatures.front()) names.push_back(each.name);
  return fmt::format(
      "give it the parameters {}, or say how to call it, starting from --call '{}<<<grid, block, 0, "
      "stream>>>({})'",
      scope.spelled_out(scope.declared.signatures.front()), kernels.front().declaration.name,
      fmt::join(names, ", "));
}

Kernel choose_kernel(const Module& module, const KernelSource& source, const CallScope& scope,
                     const CallScope& asked) {
  const std::vector<Kernel> named = named_kernels(module, source);
  std::vector<Kernel> fitting = named;
  std::erase_if(fitting, [&](const Kernel& each) {
    return plausible_arguments(each.declaration, source, scope).empty();
  });
  if (fitting.empty())
    throw NoKernel(
        fmt::format("{} does not fit this case; {}", names_of(named, true), what_would_fit(named, scope)));
  if (std::ranges::any_of(fitting,
                          [&](const Kernel& each) { return matches_workload_signature(each, asked); }))
    std::erase_if(fitting, [&](const Kernel& each) { return !matches_workload_signature(each, asked); });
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
      named_kernels(build_module(compiler, source, callee.block, text), source);
  if (std::ranges::any_of(kernels, [](const Kernel& each) { return each.declaration.is_named("kernel"); }))
    return "";
  if (kernels.size() > 1)
    throw NoKernel("it has several kernels; choose --entry from " + names_of(kernels, false));
  return kernels.front().declaration.name;
}

void build_call(Compiler& compiler, Callee& callee, const CallScope& scope, const Tokens& text) {
  const std::string kernel = kernel_of_call(compiler, callee, text);
  const BuiltLibrary product =
      compiler.library(kernel_unit(callee.source, callee.block, call_function(callee.source, scope, kernel)));
  callee.code = product.path;
  // Reports the kernel that --call names, else the one with most registers.
  const Tokens statement = tokens_of(kernel + " " + callee.source.call.value());
  const std::vector<Kernel> kernels = kernels_in(product);
  if (kernels.empty()) return;
  callee.kernel = std::ranges::max(kernels, {}, [&](const Kernel& each) {
    return std::pair(mentions(statement, each.declaration.plain_name()), each.resources.registers);
  });
}

BuiltLibrary build_program(Compiler& compiler, const KernelSource& source, Block block) {
  Unit unit = kernel_unit(source, block, "");
  unit.build = Build::program;
  unit.opening.insert(0, "#define PHOTOFINISH_WATCH_MAIN\n");
  return compiler.library(unit);
}

/// A launch observed in main() overrides one read from the source.
void find_own_launch(Compiler& compiler, Callee& callee, const Tokens& text,
                     std::future<BuiltLibrary>& program) {
  const Declaration& kernel = callee.kernel.declaration;
  Defines defines = compiler.options().defines;
  defines.insert(defines.end(), callee.source.tuned.begin(), callee.source.tuned.end());
  const std::optional<OwnLaunch> written = read_launch_line(text, kernel.plain_name(), defines);
  callee.own = written;
  if (has_launch_line(text, kernel.plain_name()))
    callee.why_not_own = "its own depends on values that only its caller has";
  if (program.valid()) {
    const WatchedMain watched =
        watch_main(compiler.errands(), program.get().path, callee.source.path, kernel);
    callee.why_not_own = watched.ran ? "its main() did not get as far as launching it"
                                     : "its main() was not run, as this system cannot confine it";
    if (watched.launch) callee.own = watched.launch;
    if (watched.launch && written && written->grid == watched.launch->grid)
      callee.own.value().grid_is_literal = written->grid_is_literal;
  }
  if (callee.own &&
      (std::ranges::min(callee.own->block) < 1 || threads_in(callee.own->block) > most_block_threads)) {
    callee.why_not_own = fmt::format("no card takes its own block of {}", fmt::join(callee.own->block, "x"));
    callee.own.reset();
  }
  if (callee.own && callee.own->grid && std::ranges::min(*callee.own->grid) < 1) callee.own->grid.reset();
}

std::vector<int> numbers_of(const Callee& callee, const Defines& defines, const Tokens& text) {
  std::vector<int> numbers;
  std::string words = callee.kernel.declaration.name;
  for (const Defines* each : {&callee.source.tuned, &defines}) {
    for (const auto& define : *each) words += " " + define.second;
  }
  for (const std::string& token : tokens_of(words)) {
    if (const auto number = integer_literal(token)) numbers.push_back(*number);
  }
  std::ranges::copy(named_numbers(text), std::back_inserter(numbers));
  return numbers;
}

}  // namespace

CompiledCall build_statement(Compiler& compiler, const Callee& callee, const KernelSource& proposal,
                             const CallScope& scope) {
  const BuiltLibrary product =
      compiler.library(kernel_unit(proposal, callee.block, call_function(proposal, scope, "")));
  CompiledCall statement{product.path};
  for (const Kernel& each : kernels_in(product)) {
    if (each.unfilled && each.declaration.name == callee.kernel.declaration.name)
      statement.constant = each.unfilled->symbol;
  }
  return statement;
}

Callee build_callee(Compiler& compiler, const KernelSource& source, const CallScope& scope,
                    const CallScope& asked) {
  const Tokens text = tokens_of(read_file(source.path, longest_source_bytes));
  Callee callee{.source = source, .block = source.block.value_or(scope.default_block())};
  callee.block_is_set =
      source.block || mentions(text, "PHOTOFINISH_BLOCK_X") || mentions(text, "PHOTOFINISH_BLOCK_Y");
  if (source.call) {
    build_call(compiler, callee, scope, text);
  } else {
    std::future<BuiltLibrary> program;
    if (!callee.block_is_set && mentions(text, "main"))
      program = std::async(std::launch::async, [&] { return build_program(compiler, source, callee.block); });
    const Module module = build_module(compiler, source, callee.block, text);
    callee.code = module.code;
    callee.kernel = choose_kernel(module, source, scope, asked);
    if (!callee.block_is_set) find_own_launch(compiler, callee, text, program);
  }
  callee.numbers = numbers_of(callee, compiler.options().defines, text);
  return callee;
}

}  // namespace photofinish::user
