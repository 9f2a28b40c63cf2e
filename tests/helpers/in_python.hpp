// A fixture for races in Python. PHOTOFINISH_TEST_PYTHON may name a folder with the python3 to use.
#pragma once

#include "app/support/environment.hpp"
#include "tests/helpers/program.hpp"

namespace photofinish::test {

class InPython : public Program {
 protected:
  void SetUp() override {
    const Outcome found =
        with_python("python3 -c 'import importlib.util as u; assert u.find_spec(\"torch\")'");
    if (found.status != 0 && environment("PHOTOFINISH_TEST_PYTHON").empty())
      GTEST_SKIP() << "no python3 with PyTorch";
  }

  [[nodiscard]] Outcome with_python(const std::string& command) const {
    return shell("PATH=${PHOTOFINISH_TEST_PYTHON:+$PHOTOFINISH_TEST_PYTHON:}$PATH " + command);
  }

  void race(const std::string& arguments, int status) {
    const Outcome outcome = with_python("photofinish run --iterations 6 --cache warm --json - " + arguments);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    result = nlohmann::json::parse(outcome.out).at("cases").at(0);
  }

  void refused(const std::string& arguments, const std::string& words) const {
    const Outcome outcome = with_python("photofinish run " + arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, testing::HasSubstr(words));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  }

  /// Such as "ok: ", or "wrong: why".
  [[nodiscard]] std::string verdict(const std::string& name) const {
    return row(result, name).value("status", "") + ": " + row(result, name).value("reason", "");
  }

  nlohmann::json result;
};

}  // namespace photofinish::test
