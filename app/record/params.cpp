#include "app/record/params.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace photofinish {
namespace {

std::vector<std::string> shown_names(const Params& params) {
  std::vector<std::string> names;
  for (const auto& [name, value] : params.values) {
    if (!name.ends_with("_hash")) names.push_back(name);
  }
  std::ranges::stable_sort(
      names, {}, [](const std::string& name) { return std::ranges::find(image_and_matmul_params, name); });
  return names;
}

}  // namespace

std::string text_of(const ParamValue& value) {
  return std::visit([](const auto& plain) { return fmt::format("{}", plain); }, value);
}

std::string param_text(const Params& params, const std::string& name) {
  const auto found = params.values.find(name);
  return found == params.values.end() ? "" : text_of(found->second);
}

std::vector<std::string> param_assignments(const Params& params) {
  std::vector<std::string> assignments = shown_names(params);
  for (std::string& name : assignments) name += "=" + param_text(params, name);
  return assignments;
}

std::vector<std::string> param_phrases(const Params& params) {
  static const std::map<std::string, std::string> usual_words{{"precision fp32", "fp32"},
                                                              {"precision fp64", "fp64"},
                                                              {"precision bf16", "bf16"},
                                                              {"precision fp16", "fp16"},
                                                              {"channels 1", "grey"},
                                                              {"channels 3", "colour"},
                                                              {"sigma 0", ""},
                                                              {"depth 16", "16-bit"},
                                                              {"depth 32f", "float"},
                                                              {"scale 0.6666666666666666", "scale 2/3"}};
  std::vector<std::string> phrases;
  for (const std::string& name : shown_names(params)) {
    const std::string phrase = name + " " + param_text(params, name);
    phrases.push_back(usual_words.contains(phrase) ? usual_words.at(phrase) : phrase);
  }
  std::erase(phrases, "");
  if (params.resident) phrases.push_back(fmt::format("{} resident", fmt::join(*params.resident, " and ")));
  return phrases;
}

}  // namespace photofinish
