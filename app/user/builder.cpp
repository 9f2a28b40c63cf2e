#include "app/user/builder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <system_error>

#include "app/machine/host.hpp"
#include "app/support/embedded.hpp"
#include "app/support/environment.hpp"
#include "app/support/files.hpp"
#include "app/support/hash.hpp"
#include "app/support/process.hpp"
#include "app/support/temporary.hpp"
#include "app/support/text.hpp"
#include "build.hpp"

namespace photofinish::user {
namespace {

namespace fs = std::filesystem;

// The code runs where it is built, so it may use all that this CPU has.
#ifdef __x86_64__
constexpr const char* own_instructions = "-march=native";
#else
constexpr const char* own_instructions = "-mcpu=native";
#endif

constexpr double compile_limit_s = 300;
constexpr std::size_t longest_output_bytes = 500'000'000;

/// The first of nvcc's intermediate files with that ending.
std::string intermediate(const fs::path& folder, std::string_view ending) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().string().ends_with(ending)) return read_file(entry, longest_output_bytes);
  }
  return "";
}

/// The run's own folder has another name each time.
std::string without_folder(const std::string& text, const fs::path& folder) {
  return fmt::format("{}", fmt::join(split(text, folder.string()), ""));
}

/// A bundled install ships OpenCV's headers.
fs::path opencv_headers() {
  const fs::path bundled = fs::read_symlink(this_program).parent_path() / "../include/opencv4";
  return fs::is_directory(bundled) ? bundled : build::opencv_headers;
}

ProcessResult run_compiler(const std::vector<std::string>& command, const std::string& file,
                           const fs::path& folder) {
  try {
    return run_process(command, compile_limit_s, {{"TMPDIR", folder}});
  } catch (const std::system_error&) {
    throw UsageError(fmt::format(
        "{} needs {}, and there is none on PATH; install {}, or install micromamba and use ./run.sh, which "
        "brings one",
        file, command[0],
        command[0] == "nvcc" ? "the CUDA toolkit and add its bin folder" : "g++ or set CXX"));
  }
}

/// Host compiler and linker flags. The wrappers are in data/kernel_harness.cuh.
std::pair<std::string, std::string> library_flags(Build build) {
  // Symbolic binding keeps the file's own functions, main() too, apart from this program's.
  std::string compiler = fmt::format("-fPIC,-fopenmp,{}", own_instructions);
  std::string linker = "-Bsymbolic,-z,lazy";
  if (build >= Build::kernels) linker += ",--wrap=__cudaRegisterFunction,--wrap=__cudaRegisterVar";
  if (build == Build::program)
    linker += ",--wrap=cudaLaunchKernel,--wrap=__cudaGetKernel,--wrap=__cudaLaunchKernel";
  // Otherwise two builds of one file would share the static variables of its inline functions.
  if (build != Build::program) compiler += ",-fvisibility=hidden";
  if (build == Build::kernels) {
    compiler += ",-ffunction-sections,-fdata-sections";
    linker += ",--gc-sections";
  }
  return {compiler, linker};
}

}  // namespace

std::string code_flag(int capability, const std::string& known_codes) {
  int nearest = 0;
  for (const std::string& line : lines_of(known_codes)) {
    const int each = line.starts_with("sm_") ? parse_number<int>(line.substr(3)).value_or(0) : 0;
    if (each <= capability) nearest = std::max(nearest, each);
  }
  if (nearest == 0)
    throw UsageError(
        fmt::format("this nvcc cannot compile for sm_{}; put one of CUDA 12 on PATH", capability));
  // The machine code beside the PTX is there only for ptxas's resource report.
  if (nearest < capability)
    return fmt::format("-gencode=arch=compute_{0},code=[sm_{0},compute_{0}]", nearest);
  // From Hopper on, a card's own instructions need the "a" target.
  return fmt::format("-gencode=arch=compute_{0}{1},code=sm_{0}{1}", capability, capability >= 90 ? "a" : "");
}

Builder::Builder(fs::path folder, BuildOptions options)
    : folder_(std::move(folder)), options_(std::move(options)) {}

/// Uses symlinks, so that nvcc's shell never sees the user's paths.
void Builder::lay_out_headers() {
  const auto link = [&](const fs::path& target, const fs::path& name) {
    if (!fs::is_symlink(folder_ / name)) fs::create_directory_symlink(fs::absolute(target), folder_ / name);
    include_flags_.insert(include_flags_.end(), {"-I", folder_ / name});
  };
  for (const auto& [path, text] : embedded_files()) {
    if (!path.starts_with("include/") && !path.starts_with("data/opencv2/")) continue;
    fs::create_directories((folder_ / path).parent_path());
    write_file(folder_ / path, text);
  }
  include_flags_ = {"-I", folder_ / "include"};
  for (std::size_t i = 0; i < options_.include_folders.size(); ++i)
    link(options_.include_folders[i], fmt::format("include-{}", i));
  link(opencv_headers(), "data/opencv4");  // Some files write <opencv4/opencv2/...>.
  include_flags_.insert(include_flags_.end(), {"-I", folder_ / "data"});
  cache_.emplace();
}

std::vector<std::string> Builder::command_for(Build build, int capability, const std::string& file) const {
  const auto [for_compiler, for_linker] = library_flags(build);
  std::vector<std::string> command;
  if (build == Build::cpp_workload) {
    command = split(environment("CXX").empty() ? "c++" : environment("CXX"), " ");
    std::erase(command, "");
    std::ranges::move(split(for_compiler, ","), std::back_inserter(command));
    command.push_back("-Wl," + for_linker);
  } else {
    const std::string known_codes = run_compiler({"nvcc", "--list-gpu-code"}, file, folder_).out;
    command = {"nvcc",
               "-Wno-deprecated-gpu-targets",
               code_flag(capability, known_codes),
               "-lineinfo",
               "-Xptxas",
               "-v",
               "-Xcompiler",
               for_compiler,
               "-Xlinker",
               for_linker};
  }
  command.insert(command.end(), {"-std=c++20", "-O3"});
  command.insert(command.end(), include_flags_.begin(), include_flags_.end());
  return command;
}

/// Everything that affects a build, except the preprocessed source.
std::string Builder::settings_of(const std::vector<std::string>& command) const {
  std::vector<std::string> parts = command;
  parts.push_back(cpu_features());
  const std::string host_compiler = environment("NVCC_CCBIN");
  for (const fs::path& program : {find_program("nvcc"), find_program("gcc"), fs::path(host_compiler)}) {
    std::error_code ignored;
    parts.push_back(fmt::format("{} {}", program.string(),
                                fs::last_write_time(program, ignored).time_since_epoch().count()));
  }
  return without_folder(fmt::format("{}", fmt::join(parts, "\n")), folder_);
}

nlohmann::json Builder::build(const nlohmann::json& request) {
  std::call_once(headers_laid_out_, [&] { lay_out_headers(); });
  const Build build = request.at("build");
  const std::string file = request.at("file");
  const std::string text = request.at("text");
  const bool cuda = build != Build::cpp_workload;
  const fs::path product = folder_ / content_hash(text + request.at("build").dump());
  const std::string source = product.string() + (cuda ? ".cu" : ".cpp");
  write_file(source, text);
  std::vector<std::string> command = command_for(build, request.at("capability"), file);
  command.insert(command.end(), {"-o", product, source});
  command.insert(command.end(), options_.flags.begin(), options_.flags.end());
  const auto run = [&](const char* goal, const TemporaryFolder& work) {
    std::vector<std::string> whole = command;
    whole.emplace_back(goal);
    if (cuda) whole.insert(whole.end(), {"--keep", "--keep-dir", work.path()});
    return run_compiler(whole, file, work.path());
  };
  // Host code and device code are preprocessed apart.
  const auto preprocessed_in = [&](const TemporaryFolder& work) {
    return without_folder(intermediate(work.path(), ".cpp1.ii") + intermediate(work.path(), ".cpp4.ii"),
                          folder_);
  };
  const auto answer = [](const BuiltLibrary& built) {
    return nlohmann::json{{"path", built.path.string()}, {"log", built.log}, {"ptx", built.ptx}};
  };

  const bool cached = cuda && reads_only_source(options_.flags) &&
                      environment("NVCC_PREPEND_FLAGS").empty() && environment("NVCC_APPEND_FLAGS").empty();
  const std::string settings = cached ? settings_of(command) : "";
  if (cached && cache_.value().knows(settings)) {
    const TemporaryFolder work;
    const auto same = run("-M", work).status == 0
                          ? cache_.value().fetch(settings, preprocessed_in(work), product)
                          : std::nullopt;
    if (same) return answer(*same);
  }

  const TemporaryFolder work;
  const ProcessResult result = run("-shared", work);
  if (result.timed_out)
    return {{"log", fmt::format("error: it takes over {} s; simplify the file\n", compile_limit_s)}};
  if (result.status != 0) return {{"log", result.out + result.err}};
  const BuiltLibrary built{product, result.out + result.err, intermediate(work.path(), ".ptx")};
  if (cached) cache_.value().keep(settings, preprocessed_in(work), built);
  return answer(built);
}

}  // namespace photofinish::user
