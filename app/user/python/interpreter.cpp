#include "app/user/python/interpreter.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <array>

#include "app/machine/card.hpp"
#include "app/support/embedded.hpp"
#include "app/support/environment.hpp"
#include "app/support/files.hpp"
#include "app/support/hash.hpp"
#include "app/support/process.hpp"
#include "app/support/text.hpp"
#include "app/user/build_cache.hpp"
#include "build.hpp"

namespace photofinish::user {
namespace {

namespace fs = std::filesystem;

/// As it was built, installed or bundled.
fs::path own_library() {
  const fs::path folder = fs::read_symlink(this_program).parent_path();
  for (const char* place : {".", "../lib", "../lib64"}) {
    if (const fs::path library = folder / place / "libphotofinish.so"; fs::exists(library)) return library;
  }
  throw UsageError(
      "racing Python needs libphotofinish.so beside the program, or in ../lib; run it where it was built or "
      "installed");
}

std::string cxx_runtime() {
  link_map* loaded = nullptr;
  void* const library = dlopen("libstdc++.so.6", RTLD_LAZY);
  return library != nullptr && dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0
             ? loaded->l_name
             : "libstdc++.so.6";
}

[[noreturn]] void throw_python_error() {
  const auto error = nlohmann::json::parse(interpreter.request(R"({"do": "last_error"})"));
  const std::string message = printable(error.at("message").get<std::string>());
  if (error.at("kind") == "usage") throw UsageError(message);
  if (error.at("kind") == "skipped") throw Unavailable(message);
  if (error.at("kind") == "wrong") throw WrongAnswer(message);
  throw std::runtime_error(message);
}

/// Python keeps the row, with its model and its results, for as long as this lasts.
struct PythonRow {
  explicit PythonRow(int its_number) : number(its_number) {}
  PythonRow(const PythonRow&) = delete;
  PythonRow& operator=(const PythonRow&) = delete;
  ~PythonRow() { interpreter.request(release.c_str()); }

  int number;
  std::string release = fmt::format(R"({{"do": "release", "row": {}}})", number);
};

}  // namespace

bool is_python_file(const fs::path& name) { return lower_case(name.extension().string()) == ".py"; }

std::vector<std::string> python_worker_command(const fs::path& folder,
                                               const std::vector<std::string>& arguments) {
  if (find_program("python3").empty())
    throw UsageError(
        "a .py file needs python3, and there is none on PATH; activate the environment that has your "
        "packages");
  for (const auto& [path, text] : embedded_files()) {
    if (path.starts_with("data/python/")) write_file(folder / fs::path(path).filename(), text);
  }
  // With -u a print is charged to the row that made it, and -B leaves no __pycache__.
  std::vector<std::string> command{
      "python3",     "-uB",         folder / "photofinish_worker.py",
      own_library(), cxx_runtime(), fmt::format("libcublas.so.{:.2}", build::toolkit)};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

fs::path use_own_python_caches(const std::vector<std::string>& files, const fs::path& scratch) {
  std::string paths;
  for (const std::string& file : files) paths += fs::absolute(file).lexically_normal().string() + "\n";
  std::error_code failed;
  fs::path folder = cache_folder("python") / content_hash(paths);
  if (folder.is_absolute()) fs::create_directories(folder, failed);
  if (failed || !folder.is_absolute()) folder = scratch;
  ask_python("prepare_to_confine", {{"folder", folder}, {"scratch", scratch}});
  return folder;
}

nlohmann::json ask_python(const char* what, nlohmann::json arguments) {
  if (interpreter.request == nullptr)
    throw UsageError("a .py file can only be raced; give it to photofinish run");
  arguments["do"] = what;
  const char* const reply =
      interpreter.request(arguments.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace).c_str());
  if (reply == nullptr) throw_python_error();
  return nlohmann::json::parse(reply);
}

std::string python_type(ElementType element) {
  static constexpr std::array names{"int8",   "uint8",   "int16",    "uint16",  "int32",   "uint32", "int64",
                                    "uint64", "float16", "bfloat16", "float32", "float64", "uint8"};
  return names.at(static_cast<std::size_t>(element));
}

nlohmann::json python_stream(const Setup& setup) {
  return setup.stream == nullptr ? nlohmann::json()
                                 : nlohmann::json(reinterpret_cast<std::uintptr_t>(setup.stream));
}

detail::Function python_calls(const nlohmann::json& row, std::size_t buffers, Setup& setup) {
  const auto own = std::make_shared<PythonRow>(row.at("row").get<int>());
  const auto adopt = [own, buffers](const Call& call) {
    const auto* const addresses = reinterpret_cast<const std::uintptr_t*>(call.buffers);
    ask_python("adopt", {{"row", own->number}, {"pointers", std::vector(addresses, addresses + buffers)}});
  };
  const auto state = std::make_shared<detail::Interpreted>(
      detail::Interpreted{row.at("loading_ns"), adopt, row.at("returns"), std::vector<std::byte*>(buffers)});
  setup.prepared.interpreted = state;
  if (row.contains("note")) setup.note(row["note"]);
  detail::Function calls = [own, state](const Call& call) {
    std::ranges::fill(state->returned, nullptr);
    const bool capturing = call.stream != nullptr && gpu::is_capturing(call.stream);
    if (!interpreter.call(own->number, call.buffers, state->returned.data(), capturing)) throw_python_error();
  };
  if (row.contains("fallback_note")) {
    setup.prepared.fallback_note = row["fallback_note"];
    setup.prepared.fallback = [own, calls, is_made = std::make_shared<bool>()](const Call& call) {
      if (!std::exchange(*is_made, true)) ask_python("fall_back", {{"row", own->number}});
      calls(call);
    };
  }
  return calls;
}

}  // namespace photofinish::user
