// What a case offers a user's kernel, and what it knows of each single output.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "app/measure/job.hpp"
#include "operators/shapes.hpp"

namespace photofinish {

/// The names of a kernel's parameters. A, B and in are inputs, C and out the output, and taps an array of
/// floats. All others are whole numbers.
using Signature = std::vector<std::string>;

struct KernelForm {
  std::string element;                ///< The type of the inputs and the output, as C++ spells it.
  std::vector<Signature> signatures;  ///< Those that fit this case, the fullest first.
  std::map<std::string, int> numbers;
  std::vector<float> taps;
  Block outputs{};  ///< Columns and rows.

  /// Adds to the end of every signature.
  void add_number(const std::string& name, int value) {
    numbers[name] = value;
    for (Signature& signature : signatures) signature.push_back(name);
  }

  /// The window may come before the taps or after them.
  void add_taps(std::vector<float> weights, int window) {
    taps = std::move(weights);
    numbers["window"] = window;
    for (Signature signature : std::exchange(signatures, {})) {
      signature.insert(signature.end(), {"taps", "window"});
      signatures.push_back(signature);
      std::swap(signature.back(), signature[signature.size() - 2]);
      signatures.push_back(signature);
    }
  }
};

struct AnswerKey {
  ImageShape shape{};  ///< A matrix has one channel.
  std::string note;    ///< What the tolerance allows. Empty where it allows nothing extra.
  Judge judge;
  std::function<double(ConstBytes output, std::size_t index)> value;
  std::function<bool(double value, std::size_t index)> passes;
};

}  // namespace photofinish
