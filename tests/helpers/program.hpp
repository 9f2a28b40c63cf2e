// Runs the real program, in a folder of the test's own.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "tests/helpers/folder.hpp"

namespace photofinish::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

class Program : public InFolder {
 protected:
  /// A shell command, in which `photofinish` is the program under test.
  [[nodiscard]] Outcome shell(const std::string& command) const;
  [[nodiscard]] Outcome run(const std::string& arguments) const { return shell("photofinish " + arguments); }

  /// Runs with --json, expects success, and returns the record.
  [[nodiscard]] nlohmann::json record(const std::string& arguments) const;

  /// Expects exit status 2, nothing on standard output, and one line that holds `words`.
  void expect_refusal(const std::string& arguments, const std::string& words) const;
};

/// The build puts the folders saved-runs and programs there.
std::string text_beside_tests(const std::string& path);

/// A file of tests/saved-runs.
std::string saved_text(const std::string& name);
nlohmann::json saved_json(const std::string& name);

/// The first row of a case with that name.
nlohmann::json row(const nlohmann::json& result, const std::string& name);

}  // namespace photofinish::test
