#include "app/user/errands.hpp"

#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>

#include "app/support/files.hpp"
#include "app/support/hash.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/process.hpp"
#include "app/user/confinement.hpp"
#include "app/user/kernels/sanitizer.hpp"
#include "app/user/kernels/watch_main.hpp"

namespace photofinish::user {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

/// In CBOR, which takes any bytes.
std::string bytes_of(const Json& message) {
  std::string bytes;
  Json::to_cbor(message, bytes);
  return bytes;
}

Json read_message(const fs::path& file) { return Json::from_cbor(read_file(file, 1'000'000'000)); }

fs::path answer_file(const fs::path& folder, const std::string& name) { return folder / (name + ".answer"); }

}  // namespace

ErrandRunner::ErrandRunner(fs::path folder, BuildOptions options)
    : folder_(std::move(folder)), builder_(folder_, std::move(options)) {}

void ErrandRunner::add_older(BuildOptions options) {
  require_folder(folder_ / "older");
  older_builder_.emplace(folder_ / "older", std::move(options));
}

Json ErrandRunner::run(Errand errand, const Json& request) {
  try {
    if (errand == Errand::build)
      return (request.at("old") == true ? older_builder_.value() : builder_).build(request);
    if (errand == Errand::count) return count_(request);
    const std::string bytes = bytes_of({errand, request});
    const fs::path file = folder_ / (content_hash(bytes) + ".errand");
    write_file(file, bytes);
    const std::vector<std::string> child{fs::read_symlink(this_program), "errand-child", file};
    const std::map<std::string, std::string> settings{{"TMPDIR", scratch_in(folder_)}};
    return errand == Errand::sanitize ? run_sanitizers(child, settings) : run_main_watcher(child, settings);
  } catch (const std::exception& error) {
    return {{"error", error.what()}};
  }
}

void ErrandRunner::answer(const std::string& name) {
  const std::string own_name = fs::path(name).filename();
  const Json message = read_message(scratch_in(folder_) / own_name);
  write_file(answer_file(folder_, own_name), bytes_of(run(message.at(0), message.at(1))));
}

Json ask_for(Errand errand, const Json& request, const fs::path& folder,
             const std::function<void(const std::string& name)>& tell) {
  const std::string bytes = bytes_of({errand, request});
  const std::string name = content_hash(bytes);
  if (!fs::exists(answer_file(folder, name))) {
    write_file(scratch_in(folder) / name, bytes);
    tell(name);
  }
  while (!fs::exists(answer_file(folder, name))) {
    throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return read_message(answer_file(folder, name));
}

void require_success(const Json& answer) {
  if (answer.contains("error")) throw UsageError(answer["error"]);
}

void run_errand_child(const fs::path& file) {
  const Json message = read_message(file);
  const bool confined = confine_writes({scratch_in(file.parent_path())});
  message.at(0) == Errand::sanitize ? make_sanitized_call(message.at(1)) : run_main(message.at(1), confined);
}

}  // namespace photofinish::user
