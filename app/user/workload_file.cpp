#include "app/user/workload_file.hpp"

#include <fmt/format.h>

namespace photofinish::user {
namespace {

// The file may also be a program of its own, whose main() calls photofinish::main. That is never run here.
constexpr const char* entry_point = R"code(#include <photofinish/photofinish.hpp>
#line 1 "photofinish's call of workload"
extern "C" __attribute__((visibility("default"))) void photofinish_workload(photofinish::Case& c) { ::workload(c); }
int photofinish::main(int, const char* const*, const std::vector<Workload>&) { return 1; })code";

}  // namespace

bool is_workload_file(const std::filesystem::path& name) {
  static const std::set<std::filesystem::path> extensions{".cu", ".cpp", ".cc", ".cxx", ".py"};
  return extensions.contains(name.extension());
}

Workload load_workload(const std::filesystem::path& path, Compiler& compiler, Observer& observer, bool old) {
  const Unit unit{
      path, path.extension() == ".cu" ? Build::cuda_workload : Build::cpp_workload, "", entry_point, {}, old};
  try {
    const BuiltLibrary library = compiler.library(unit);
    const DeadlineScope watched(observer, {declaring_limit_s});  // Its static variables are made now.
    return {path.stem(),
            reinterpret_cast<void (*)(Case&)>(symbol_in(library.path, "photofinish_workload", false))};
  } catch (const CompileError& error) {
    if (!error.first_error().starts_with("photofinish's call")) throw;
    throw UsageError(
        fmt::format("{0} has no function void workload(photofinish::Case&); write one, or race a bare kernel "
                    "with: run WORKLOAD --kernel {0}",
                    path.string()));
  } catch (const UsageError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw UsageError(fmt::format("{} {}", path.string(), error.what()));
  }
}

}  // namespace photofinish::user
