#include "tests/helpers/program.hpp"
#include "app/support/files.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>

namespace photofinish::test {

namespace {

std::filesystem::path programs_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

}  // namespace

Outcome Program::shell(const std::string& command) const {
  const std::string line =
      fmt::format("cd '{}' && PATH='{}':$PATH && export XDG_CACHE_HOME=\"$PWD/.cache\" && ({}) >.out 2>.err",
                  folder().string(), programs_folder().string(), command);
  const int status = std::system(line.c_str());  // NOLINT(*-command-processor, cert-env33-c): as a user would
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

nlohmann::json Program::record(const std::string& arguments) const {
  const Outcome outcome = run(arguments + " --json -");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return nlohmann::json::parse(outcome.out);
}

void Program::expect_refusal(const std::string& arguments, const std::string& words) const {
  SCOPED_TRACE(arguments);
  const Outcome outcome = run(arguments);
  EXPECT_EQ(outcome.status, 2);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, testing::HasSubstr(words));
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
}

std::string text_beside_tests(const std::string& path) {
  return read_file(programs_folder() / path, 1'000'000);
}

std::string saved_text(const std::string& name) { return text_beside_tests("saved-runs/" + name); }

nlohmann::json saved_json(const std::string& name) { return nlohmann::json::parse(saved_text(name)); }

nlohmann::json row(const nlohmann::json& result, const std::string& name) {
  for (const auto& variant : result.at("variants")) {
    if (variant.at("name") == name) return variant;
  }
  throw std::out_of_range("no row named " + name);
}

}  // namespace photofinish::test
