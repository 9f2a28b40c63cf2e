#include "app/check/symbols.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fmt/format.h>

#include <filesystem>
#include <span>

#include "app/support/mangling.hpp"

namespace photofinish::check {
namespace {

namespace fs = std::filesystem;

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::shared_ptr<Dwfl> open_module(const std::string& path) {
  // It looks for debug information in the file alone, and never asks a server.
  static const Dwfl_Callbacks callbacks{.find_debuginfo = [](auto... /*unused*/) { return -1; }};
  std::shared_ptr<Dwfl> session(dwfl_begin(&callbacks), dwfl_end);
  dwfl_report_elf(session.get(), path.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(session.get(), nullptr, nullptr);
  return session;
}

std::string text_in(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  return text_of(dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute)));
}

Dwarf_Word number_in(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

Frame frame_at(Dwarf_Die& unit, std::string function, const char* file, int line) {
  const fs::path path = fs::path(text_in(unit, DW_AT_comp_dir)) / text_of(file);
  return {std::move(function), path.lexically_normal(), line,
          fmt::format("{}:{}", path.filename().string(), line)};
}

/// Adds the calls that were inlined at the address, from the outermost inward.
void find_inlined(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& calls) {
  Dwarf_Die entry;
  for (int ended = dwarf_child(&parent, &entry); ended == 0; ended = dwarf_siblingof(&entry, &entry)) {
    const int tag = dwarf_tag(&entry);
    const bool holds_it = dwarf_haspc(&entry, address) == 1;
    if (holds_it && tag == DW_TAG_inlined_subroutine) calls.push_back(entry);
    // A lambda's code is described inside a function whose own code lies elsewhere.
    if (holds_it || tag != DW_TAG_inlined_subroutine) find_inlined(entry, address, calls);
    if (holds_it) return;
  }
}

std::vector<Frame> find_frames(Dwfl* session, const std::string& path, Dwarf_Addr address) {
  Dwfl_Module* const module = dwfl_addrmodule(session, address);
  GElf_Off offset = 0;
  GElf_Sym symbol{};
  const std::string function = function_name(text_of(
      module != nullptr ? dwfl_module_addrinfo(module, address, &offset, &symbol, nullptr, nullptr, nullptr)
                        : nullptr));
  Dwarf_Addr bias = 0;
  Dwarf_Die* const unit = module != nullptr ? dwfl_module_addrdie(module, address, &bias) : nullptr;
  Dwarf_Line* const row = unit != nullptr ? dwarf_getsrc_die(unit, address - bias) : nullptr;
  int line = 0;
  Dwarf_Files* files = nullptr;
  if (row == nullptr || dwarf_lineno(row, &line) != 0 || dwarf_getsrcfiles(unit, &files, nullptr) != 0) {
    const bool named = !function.empty() && offset < symbol.st_size;
    return {{.function = named ? function : "",
             .place = fmt::format("{}+{:#x}", named ? function : fs::path(path).filename().string(),
                                  named ? offset : address)}};
  }

  std::vector<Dwarf_Die> calls;
  find_inlined(*unit, address - bias, calls);
  std::vector<Frame> frames;
  const char* file = dwarf_linesrc(row, nullptr, nullptr);
  for (; !calls.empty(); calls.pop_back()) {
    frames.push_back(frame_at(*unit, text_in(calls.back(), DW_AT_name), file, line));
    file = dwarf_filesrc(files, number_in(calls.back(), DW_AT_call_file), nullptr, nullptr);
    line = static_cast<int>(number_in(calls.back(), DW_AT_call_line));
  }
  frames.push_back(frame_at(*unit, function, file, line));
  return frames;
}

}  // namespace

std::string function_name(std::string symbol) {
  symbol.resize(std::min(symbol.size(), symbol.find('@')));  // Its version.
  std::string name = demangle(symbol);
  if (name == symbol) return symbol;
  int depth = 0;
  for (std::size_t i = name.rfind(')'); i < name.size(); --i) {
    depth += static_cast<int>(name[i] == ')') - static_cast<int>(name[i] == '(');
    if (depth == 0) name.resize(i);
    if (depth == 0) break;
  }
  return name.starts_with("void ") ? name.substr(5) : name;
}

const std::vector<Frame>& Symbols::frames_at(const std::string& module, std::uint64_t offset) {
  const auto [known, is_new] = known_.try_emplace({module, offset});
  if (!is_new) return known->second;
  if (!modules_.contains(module)) modules_[module] = open_module(module);
  return known->second = find_frames(modules_[module].get(), module, offset);
}

}  // namespace photofinish::check
