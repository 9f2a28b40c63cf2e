#include "app/machine/tool_libraries.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <photofinish/errors.hpp>
#include <string_view>

#include "app/support/process.hpp"
#include "build.hpp"

namespace photofinish {
namespace {

namespace fs = std::filesystem;

/// It is looked for where the build found it, then on the library path, and then beside nvcc.
fs::path find_tool_library(std::string_view what, const std::string& name, const fs::path& built_with,
                           const char* in_toolkit) {
  if (built_with.empty())
    throw UsageError(fmt::format(
        "{}, and this build found none; install it with the CUDA toolkit, or micromamba, and build again",
        what));
  for (const fs::path& folder :
       {built_with, fs::path(), find_program("nvcc").parent_path().parent_path() / in_toolkit}) {
    void* const library = dlopen((folder / name).c_str(), RTLD_LAZY);
    link_map* loaded = nullptr;
    if (library != nullptr && dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0)
      return fs::absolute(loaded->l_name);
  }
  throw UsageError(fmt::format(
      "{}, and {} was not found; it comes with the CUDA toolkit, so add its folder to LD_LIBRARY_PATH", what,
      name));
}

}  // namespace

fs::path find_cupti() {
  return find_tool_library("watching a program needs CUPTI", fmt::format("libcupti.so.{:.2}", build::toolkit),
                           build::cupti_folder, "extras/CUPTI/lib64");
}

fs::path find_nvjpeg(int version) {
  return find_tool_library("decoding on the card needs nvJPEG", fmt::format("libnvjpeg.so.{}", version),
                           build::nvjpeg_folder, "lib64");
}

fs::path find_sanitizer_api() {
  return find_tool_library("counting a kernel's accesses needs the Sanitizer API", "libsanitizer-public.so",
                           build::sanitizer_folder, "compute-sanitizer");
}

}  // namespace photofinish
