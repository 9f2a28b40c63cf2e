#include "app/pitfalls/source.hpp"

#include <algorithm>
#include <stdexcept>

#include "app/support/embedded.hpp"
#include "app/support/text.hpp"

namespace photofinish::pitfalls {
namespace {

using Lines = std::vector<std::string>;

Lines file_of(std::string name) {
  std::ranges::replace(name, '-', '_');
  for (const auto& [path, text] : embedded_files()) {
    if (path.ends_with("/" + name + ".cpp")) return lines_of(text);
  }
  throw std::logic_error("no source for the pitfall " + name);
}

/// The comment that starts with `lead`, up to an empty line of it.
std::string paragraph(const Lines& lines, const std::string& lead) {
  std::string text;
  auto line =
      std::ranges::find_if(lines, [&](const std::string& each) { return each.starts_with("// " + lead); });
  for (; line != lines.end() && line->starts_with("// "); ++line) text += line->substr(2);
  return text.substr(lead.size() + 2);
}

/// The lines from each `marker` to the next "// [end]", without the marker's indent.
Lines marked(const Lines& lines, const std::string& marker) {
  Lines code;
  std::size_t indent = std::string::npos;
  for (const std::string& line : lines) {
    if (line.ends_with("// [end]")) indent = std::string::npos;
    if (indent != std::string::npos) code.push_back(line.substr(std::min(indent, line.size())));
    if (!line.ends_with(marker)) continue;
    indent = line.size() - marker.size();
    if (!code.empty()) code.emplace_back("...");
  }
  return code;
}

}  // namespace

PitfallResult read_source(const std::string& name) {
  const Lines lines = file_of(name);
  return {.name = name,
          .symptom = paragraph(lines, "Symptom:"),
          .why = paragraph(lines, "Why:"),
          .wrong_code = marked(lines, "// [wrong]"),
          .right_code = marked(lines, "// [right]")};
}

}  // namespace photofinish::pitfalls
