// The terms of docs/glossary.md, which is built into the program so that a page can explain itself offline.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace photofinish {

struct GlossaryEntry {
  std::string term;
  std::string meaning;
};

/// Each second-level heading of the file, with the text under it.
std::vector<GlossaryEntry> glossary();

/// The term that explains a table's column. Empty if it needs none.
std::string_view term_for_column(std::string_view header);

}  // namespace photofinish
