// The user's own right answer, for a workload that has none.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/user/kernels/callee.hpp"
#include "app/user/kernels/kernel_launch.hpp"

namespace photofinish::user {
namespace {

using Reference = void (*)(const std::uint64_t* bits);

/// C++ that hands the function `reference` its arguments, from an array of their bits.
std::string call_of_reference(const std::vector<KernelArgument>& signature, const CallScope& scope) {
  std::vector<std::string> arguments(signature.size());
  for (std::size_t i = 0; i < signature.size(); ++i)
    arguments[i] = fmt::format("({})bits[{}]", scope.type_of(signature[i], {}), i);
  return fmt::format(
      "#line 1 \"photofinish's call of reference\"\n"
      "PHOTOFINISH_EXPORT void photofinish_reference(const unsigned long* bits) {{ ::reference({}); }}",
      fmt::join(arguments, ", "));
}

void attach(Reference reference, std::size_t form, DeclaredCase& declared) {
  std::vector<LaunchArgument> arguments;
  if (form >= declared.signatures.size()) throw UsageError("the reference cannot be called for this case");
  for (const KernelArgument& argument : declared.signatures[form])
    arguments.push_back(launch_argument(argument));
  declared.answer = [=](Setup&) {
    return [=, bits = std::vector<std::uint64_t>(arguments.size())](const Call& call) mutable {
      for (std::size_t i = 0; i < bits.size(); ++i)
        bits[i] = arguments[i].bits_in(call, arguments[i].floats.data());
      reference(bits.data());
    };
  };
  declared.variants.push_back({.name = "cpu-user", .set_up = declared.answer});
  declared.users_code = declared.identified_by_answer = true;
  declared.redeclared = [=, plain = declared.redeclared](const Size& size,
                                                         const std::map<std::string, std::string>& params) {
    DeclaredCase other = plain(size, params);
    attach(reference, form, other);
    return other;
  };
}

}  // namespace

void give_reference(Compiler& compiler, const Callee& callee, DeclaredCase& declared) {
  // Try each of the workload's signatures, first the one as long as the kernel's.
  std::size_t likeliest = 0;
  for (std::size_t form = 0; form < declared.signatures.size(); ++form) {
    if (declared.signatures[form].size() == callee.kernel.declaration.parameters.size()) likeliest = form;
  }
  const CallScope scope(declared);
  std::string messages;
  for (std::size_t tried = 0; tried < declared.signatures.size(); ++tried) {
    const std::size_t form = (likeliest + tried) % declared.signatures.size();
    try {
      const BuiltLibrary product = compiler.library(
          kernel_unit(callee.source, callee.block, call_of_reference(declared.signatures[form], scope)));
      return attach(reinterpret_cast<Reference>(symbol_in(product.path, "photofinish_reference", true)), form,
                    declared);
    } catch (const CompileError& error) {
      if (tried == 0) messages = error.messages;
    } catch (const std::runtime_error& error) {
      throw UsageError(fmt::format("{} {}", callee.source.path.string(), error.what()));
    }
  }
  throw CompileError(
      fmt::format("{} needs a function that builds as: void reference{}", callee.source.path.string(),
                  scope.spelled_out(declared.signatures[likeliest])),
      messages);
}

}  // namespace photofinish::user
