#include "app/cli/kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "app/cli/values.hpp"
#include "app/report/progress.hpp"
#include "app/support/files.hpp"
#include "app/support/text.hpp"

namespace photofinish {
namespace {

void require_source_text(const std::string& path) {
  const auto refusal = [&](std::string_view why) {
    return UsageError(fmt::format("--kernel '{}': {}", path, why));
  };
  std::error_code ignored;
  if (std::filesystem::is_other(path, ignored)) throw refusal("it is not a file; save the kernel as one");
  if (read_file(path, 10'000'000).find('\0') != std::string::npos)
    throw refusal("it is not text in UTF-8; save it as that");
  if (std::filesystem::absolute(path).string().find_first_of("\"\n\r") != std::string::npos) {
    throw refusal("a compiler cannot include a path with a double quote or a line break; rename it");
  }
}

std::pair<std::string, std::string> parse_define(const std::string& text) {
  const std::size_t equals = text.find('=');
  const std::string name = text.substr(0, equals);
  const bool identifier = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
                          std::ranges::all_of(name, [](unsigned char letter) {
                            return std::isalnum(letter) != 0 || letter == '_';
                          });
  if (!identifier || text.find_first_of("\n\r") != std::string::npos || text.ends_with('\\')) {
    throw UsageError(fmt::format("--define '{}': write it as NAME=VALUE, on one line", text));
  }
  return {name, equals == std::string::npos ? "1" : text.substr(equals + 1)};
}

user::Source read_settings(const Options& options, bool image) {
  user::Source source{.shared_bytes = small_number(options, "--shared-bytes", 0, 1 << 20).value_or(0),
                      // Poison lies 128 from the right value, and must never pass.
                      .tolerance = real_number(options, "--tolerance", 0, image ? 127 : 0.5)};
  for (const std::string& text : options.all("--define")) source.defines.push_back(parse_define(text));
  if (const auto text = options.text("--outputs-per-block"))
    source.outputs_per_block = parse_block("--outputs-per-block", *text);
  return source;
}

/// Two files of one name are told apart by a number.
std::string variant_name(const std::filesystem::path& path, const Sources& earlier) {
  const std::string stem = "user-" + path.stem().string();
  std::string name = stem;
  for (int copy = 2; std::ranges::count(earlier, name, &user::Source::variant) > 0; ++copy)
    name = fmt::format("{}-{}", stem, copy);
  return name;
}

/// One shape of block may not compile, as when its tile is too large. That ends the run only if none does.
void build_file(user::Compiler& compiler, const std::vector<const Entry*>& entries, const Machine& machine) {
  Progress progress(entries.size());
  std::exception_ptr first_error;
  for (const Entry* entry : entries) {
    const Block block = entry->info.block.value();
    progress.show(fmt::format("compiling {} for {}x{}", entry->info.name, block.x, block.y), 0);
    const std::int64_t threads = std::int64_t{block.x} * block.y;
    const int most = machine.gpu ? machine.gpu->max_block_threads : 1024;
    entry->build->obstacle = fmt::format("{} threads, the limit is {}", threads, most);
    try {
      if (threads <= most) entry->build->module = compiler.device_code(*entry->build->source, block);
    } catch (const user::CompileError& error) {
      const std::vector<std::string> lines = lines_of(error.messages);
      const auto cause = std::ranges::find_if(
          lines, [](const std::string& line) { return line.find("error") != std::string::npos; });
      entry->build->obstacle = "it does not compile for this block: " + (cause == lines.end() ? "" : *cause);
      if (!first_error) first_error = std::current_exception();
    }
    progress.next_step();
  }
  if (first_error &&
      std::ranges::none_of(entries, [](const Entry* entry) { return entry->build->module.has_value(); })) {
    std::rethrow_exception(first_error);
  }
}

/// Each kernel against each case. The first that fits also gives a reference its parameters.
void fit_kernels(const Plan& plan, user::Compiler& compiler) {
  for (const PlannedCase& planned : plan.cases) {
    const KernelForm& form = planned.details.form;
    for (const Entry& entry : planned.entries) {
      if (!entry.build || !entry.build->module) continue;
      const user::Source& source = *entry.build->source;
      const std::vector<user::Declaration>& kernels = entry.build->module->declarations;
      const Signature& signature =
          *user::fitting_signature(kernels[user::choose_kernel(kernels, source, form)], form);
      if (!plan.reference || !plan.reference->library.empty()) continue;
      try {
        *plan.reference = {source.path.filename(),
                           compiler.host_code(source, entry.info.block.value(), signature)};
      } catch (const user::CompileError& error) {
        throw user::CompileError(fmt::format("{} needs a function that builds as: void reference{}",
                                             source.path.string(), user::spelled_out(signature, form)),
                                 error.messages);
      }
    }
  }
  if (plan.reference && plan.reference->library.empty()) {
    throw UsageError("--block has no shape that a card can launch; choose one of at most 1024 threads");
  }
}

}  // namespace

Sources read_sources(const Options& options, const Selection& selection) {
  const std::vector<std::string> paths = options.all("--kernel");
  if (paths.empty()) {
    for (const char* option :
         {"--entry", "--define", "--outputs-per-block", "--shared-bytes", "--tolerance"}) {
      if (options.has(option))
        throw UsageError(fmt::format("{} is for your own kernel; add --kernel, or leave it out", option));
    }
    if (std::ranges::any_of(selection, &Workload::needs_kernel)) {
      throw UsageError("custom needs --kernel; photofinish template custom prints a file to start from");
    }
    return {};
  }
  if (selection.size() != 1)
    throw UsageError("--kernel is for one workload; name it, as in: photofinish run matmul --kernel my.cu");
  const std::vector<std::string> entries = options.all("--entry");
  if (entries.size() > 1 && paths.size() > 1 && entries.size() != paths.size()) {
    throw UsageError("give --entry once for all files, or once for each, in their order");
  }
  const std::size_t count = std::max(paths.size(), entries.size());
  if (count > max_list_length)
    throw UsageError(fmt::format("there are {} kernels; the limit is {}", count, max_list_length));

  Sources sources;
  for (std::size_t i = 0; i < count; ++i) {
    user::Source source = read_settings(options, selection.front()->takes("--image"));
    source.path = paths[i % paths.size()];
    require_source_text(source.path);
    source.variant = variant_name(source.path, sources);
    if (!entries.empty()) source.entry = entries[i % entries.size()];
    sources.push_back(std::make_shared<const user::Source>(std::move(source)));
  }
  return sources;
}

std::unique_ptr<user::Compiler> build_kernels(const Plan& plan, const Machine& machine) {
  std::map<std::string, std::vector<const Entry*>> files;
  for (const Entry& entry : plan.cases.front().entries) {  // All cases have the same.
    if (entry.build) files[entry.info.name].push_back(&entry);
  }
  if (files.empty()) return nullptr;
  auto compiler = std::make_unique<user::Compiler>(user::architecture_for(machine.gpu));
  try {
    for (const auto& [name, entries] : files) build_file(*compiler, entries, machine);
    fit_kernels(plan, *compiler);
  } catch (const user::CompileError& error) {
    fmt::print(stderr, "{}", error.messages);
    throw;
  }
  for (const std::string& warning : compiler->warnings()) fmt::print(stderr, "{}", warning);
  return compiler;
}

}  // namespace photofinish
