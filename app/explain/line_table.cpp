#include "app/explain/line_table.hpp"

#include <elfutils/libdw.h>
#include <gelf.h>

#include <cstring>
#include <memory>

#include "app/check/words.hpp"

namespace photofinish::explain {
namespace {

constexpr std::uint64_t kernel_start = 1 << 20;  // libdw takes address 0 for code that the linker dropped.
constexpr std::uint64_t elsewhere = std::uint64_t{1} << 40;

/// The link from a section of relocations cannot be used: CUDA 12.2 gets it wrong.
Elf_Scn* symbol_table(Elf* elf) {
  Elf_Scn* section = elf_nextscn(elf, nullptr);
  GElf_Shdr header{};
  while (gelf_getshdr(section, &header) != nullptr && header.sh_type != SHT_SYMTAB)
    section = elf_nextscn(elf, section);
  return section;
}

/// Each function's part of the table starts at its symbol, which only the driver would fill in.
void relocate(Elf* elf, Elf_Scn* relocations, const GElf_Shdr& header, const std::string& kernel) {
  Elf_Scn* const symbols = symbol_table(elf);
  Elf_Data* const table = elf_getdata(elf_getscn(elf, header.sh_info), nullptr);
  Elf_Data* const entries = elf_getdata(relocations, nullptr);
  GElf_Shdr symbols_header{};
  if (gelf_getshdr(symbols, &symbols_header) == nullptr || table == nullptr) return;
  for (int i = 0;; ++i) {
    GElf_Rela entry{};
    GElf_Rel plain{};
    if (gelf_getrel(entries, i, &plain) != nullptr) {
      entry = {plain.r_offset, plain.r_info, 0};
    } else if (gelf_getrela(entries, i, &entry) == nullptr) {
      return;
    }
    GElf_Sym symbol{};
    gelf_getsym(elf_getdata(symbols, nullptr), static_cast<int>(GELF_R_SYM(entry.r_info)), &symbol);
    const char* const name = elf_strptr(elf, symbols_header.sh_link, symbol.st_name);
    const std::uint64_t address =
        name != nullptr && kernel == name ? kernel_start + entry.r_addend : elsewhere;
    if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && entry.r_offset + sizeof address <= table->d_size)
      std::memcpy(static_cast<char*>(table->d_buf) + entry.r_offset, &address, sizeof address);
  }
}

void relocate_lines(Elf* elf, const std::string& kernel) {
  std::size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn* section = elf_nextscn(elf, nullptr); section != nullptr;
       section = elf_nextscn(elf, section)) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    const char* const name = elf_strptr(elf, names, header.sh_name);
    if (name != nullptr &&
        (std::strcmp(name, ".rel.debug_line") == 0 || std::strcmp(name, ".rela.debug_line") == 0))
      relocate(elf, section, header, kernel);
  }
}

SourcePlace own_place(Dwarf_Lines* rows, Dwarf_Line* row) {
  SourcePlace place;
  constexpr int deepest = 64;
  for (int depth = 0; row != nullptr && depth < deepest; row = dwarf_linecontext(rows, row), ++depth) {
    const char* const file = dwarf_linesrc(row, nullptr, nullptr);
    place.file = file != nullptr ? file : "";
    dwarf_lineno(row, &place.line);
    const bool is_a_librarys = check::has_any(
        place.file, {"-packages/", "/targets/", "/usr/include/", "/bin/../include/", "/include/c++/"});
    if (!is_a_librarys) break;
  }
  return place.line > 0 ? place : SourcePlace();
}

}  // namespace

LineTable::LineTable(std::string cubin, const std::string& symbol) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(cubin.data(), cubin.size()), elf_end);
  if (!elf) return;
  relocate_lines(elf.get(), symbol);
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr),
                                                      dwarf_end);
  Dwarf_CU* unit = nullptr;
  Dwarf_Lines* rows = nullptr;
  std::size_t count = 0;
  for (Dwarf_Off at = 0;
       dwarf && dwarf_next_lines(dwarf.get(), at, &at, &unit, nullptr, nullptr, &rows, &count) == 0;) {
    for (std::size_t i = 0; i < count; ++i) {
      Dwarf_Line* const row = dwarf_onesrcline(rows, i);
      Dwarf_Addr address = 0;
      bool ends = false;
      dwarf_lineaddr(row, &address);
      dwarf_lineendsequence(row, &ends);
      if (address >= kernel_start && address < elsewhere)
        starts_[address - kernel_start] = ends ? SourcePlace() : own_place(rows, row);
    }
  }
}

SourcePlace LineTable::place_of(std::uint64_t offset) const {
  const auto after = starts_.upper_bound(offset);
  return after == starts_.begin() ? SourcePlace() : std::prev(after)->second;
}

}  // namespace photofinish::explain
