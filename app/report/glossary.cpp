#include "app/report/glossary.hpp"

#include <map>

#include "app/support/embedded.hpp"
#include "app/support/text.hpp"

namespace photofinish {

std::vector<GlossaryEntry> glossary() {
  std::vector<GlossaryEntry> entries;
  for (std::string line : lines_of(embedded_files().at("docs/glossary.md"))) {
    std::erase(line, '`');
    if (line.starts_with("## ")) {
      entries.push_back({line.substr(3)});
    } else if (!entries.empty() && !line.empty()) {
      std::string& meaning = entries.back().meaning;
      meaning += (meaning.empty() ? "" : " ") + line;
    }
  }
  return entries;
}

std::string_view term_for_column(std::string_view header) {
  static const std::map<std::string_view, std::string_view> terms{{"+pageable", "Pageable memory"},
                                                                  {"+pinned", "Pinned memory"},
                                                                  {"95% interval", "Interval"},
                                                                  {"baseline", "Baseline"},
                                                                  {"block", "Block"},
                                                                  {"case", "Case"},
                                                                  {"ceiling", "Ceiling"},
                                                                  {"error", "Error"},
                                                                  {"idle lanes", "Warp"},
                                                                  {"iterations", "Iteration"},
                                                                  {"occupancy", "Occupancy"},
                                                                  {"pays back in", "Start-up"},
                                                                  {"rate", "Rate"},
                                                                  {"registers", "Registers"},
                                                                  {"shared", "Shared memory"},
                                                                  {"speedup", "Speedup"},
                                                                  {"spills", "Registers"},
                                                                  {"ties", "Tie"},
                                                                  {"time ±95%", "Interval"},
                                                                  {"undecided", "Undecided"},
                                                                  {"variant", "Variant"}};
  const auto found = terms.find(header);
  return found == terms.end() ? "" : found->second;
}

}  // namespace photofinish
