#include "app/cli/option_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "app/cli/choose_workloads.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/file_lists.hpp"
#include "app/cli/values.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {
namespace {

std::string as_text(std::string_view /*option*/, std::string_view text) { return std::string(text); }

OptionReader set_flag(bool& field) {
  return [&field](const auto& /*option*/, const auto& /*values*/) { field = true; };
}

/// A list may be given in parts: --size 4 --size 8 is --size 4,8.
template <class Field, class Parse = decltype(&as_text)>
OptionReader store(Field& field, Parse parse = as_text) {
  return [&field, parse](const auto& option, const auto& values) {
    field = parse(option, fmt::format("{}", fmt::join(values, ",")));
  };
}

template <class Item, class Parse = decltype(&as_text)>
OptionReader store_each(std::vector<Item>& list, Parse parse = as_text) {
  return [&list, parse](const auto& option, const auto& values) {
    for (const std::string& text : values) list.push_back(parse(option, text));
  };
}

template <class Number>
auto whole_number(Number least, Number most = std::numeric_limits<Number>::max()) {
  return [=](std::string_view option, std::string_view text) {
    return static_cast<Number>(parse_whole(option, text, least, most));
  };
}

auto real_number(double least, double most) {
  return
      [=](std::string_view option, std::string_view text) { return parse_real(option, text, least, most); };
}

/// The parameters of the built-in workloads, each once.
std::vector<detail::ParamSpec> built_in_params(const Catalogue& catalogue) {
  std::vector<detail::ParamSpec> params;
  // A later photofinish may have an option of the same name as a user's parameter.
  if (catalogue.users_code)
    return {{"image",
             detail::ParamKind::file,
             "",
             {"For a workload that calls c.image(): an image, or a folder of frames"}}};
  for (const DeclaredCase& each : default_cases(catalogue)) {
    for (const detail::ParamSpec& param : each.param_specs) {
      const auto seen = std::ranges::find(params, param.name, &detail::ParamSpec::name);
      if (seen == params.end()) {
        params.push_back(param);
      } else if (seen->rule.choices.size() < param.rule.choices.size()) {
        *seen = param;
      }
    }
  }
  return params;
}

/// Such as --window, which stands for --param window=.
Option option_for(const detail::ParamSpec& param, RunOptions& options) {
  static const std::map<detail::ParamKind, std::string> placeholders{
      {detail::ParamKind::whole, "N"}, {detail::ParamKind::real, "X"}, {detail::ParamKind::file, "FILE"}};
  std::string value = fmt::format("{}", fmt::join(param.rule.choices, "|"));
  if (value.empty()) value = placeholders.contains(param.kind) ? placeholders.at(param.kind) : "VALUE";
  const auto read = [&options, name = param.name](const auto& option, const auto& values) {
    options.params[name] = {option, {name == "image" ? take_images(option, options) : values.front()}};
    if (name == "batch") options.params[name].values = expand_ranges(option, values.front());
  };
  return {"--" + param.name, value, read, param.rule.help};
}

void check_run_combination(const OptionTexts& given, bool has_workload_file) {
  const auto refuse_with = [&](const char* first, std::initializer_list<const char*> others,
                               const char* why) {
    for (const char* other : others) {
      if (given.contains(first) && given.contains(other))
        throw UsageError(fmt::format("{} and {} {}; give one of them", first, other, why));
    }
  };
  const auto require_kernel = [&](std::initializer_list<const char*> options) {
    for (const char* option : options) {
      if (given.contains(option) && !given.contains("--kernel"))
        throw UsageError(fmt::format("{} is for your own kernel; add --kernel, or leave it out", option));
    }
  };
  if (given.contains("--fail-if-slower") && !given.contains("--against"))
    throw UsageError("--fail-if-slower needs older code; add --against, with a file or a git revision");
  if (given.contains("--against") && !given.contains("--kernel") && !has_workload_file)
    throw UsageError("--against is for your own code; name a workload file, or add --kernel");
  refuse_with("--against", {"--tune", "--keep-going", "--profile"}, "do not go together");
  if (!has_workload_file) require_kernel({"--define", "-I", "--nvcc-flag"});
  refuse_with("--iterations", {"--max-time"}, "contradict each other");
  refuse_with("--profile", {"--iterations", "--max-time", "--fps"}, "contradict each other");
  require_kernel({"--entry", "--call", "--outputs-per-block", "--shared-bytes", "--tolerance", "--tune",
                  "--keep-going", "--sanitize", "--zero-output", "--pixel", "--numbers", "--rgb",
                  "--ignore-border"});
  if (given.contains("--call") && given.contains("--shared-bytes"))
    throw UsageError(
        "a --call gives its own shared memory, as in kernel<<<grid, block, 4096>>>; leave out "
        "--shared-bytes");
}

}  // namespace

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of a std::function in a braced list.
std::vector<Command> command_table(AllOptions& options) {
  const std::vector<std::string>& names = options.names;
  Conditions& conditions = options.conditions;
  KernelOptions& kernels = options.kernels;
  OutputOptions& outputs = options.outputs;

  const Option threads{"--threads", "N", store(options.machine.threads, whole_number(1, 1024)),
                       "CPU threads; default: what affinity and the cgroup allow"};
  const Option device{"--device", "N", store(options.machine.device, whole_number(0, 1023)),
                      "The GPU's number; default 0"};
  const Option json{"--json", "FILE", store(outputs.json), "Save the whole result; - is standard output"};
  const Option csv{"--csv", "FILE", store(outputs.csv), "Save a row for each variant and case"};
  const Option markdown{"--markdown", "FILE", store(outputs.markdown), "Save the report as Markdown"};
  const Option html{"--html", "FILE", store(outputs.html), "Save the report, with its charts, as one page"};
  const Option charts{"--charts", "DIR", store(outputs.charts_folder), "Save each chart as an SVG file"};
  const Option thumbnails{"--thumbnails", "", set_flag(outputs.thumbnails),
                          "Put small pictures of your own image into the JSON and the page"};
  const Option define{"--define", "NAME=VALUE ...", store_each(options.build.defines, parse_define),
                      "A macro for your files"};
  const Option include{"-I", "DIR ...", store_each(options.build.include_folders, parse_folder),
                       "Where the compiler looks for your headers"};
  const Option nvcc_flag{"--nvcc-flag", "FLAG ...", store_each(options.build.flags),
                         "For the compiler of your files, as in --nvcc-flag=-lcufft"};
  const auto percent = real_number(0, 1e6);
  const auto read_params = [&](const auto& option, const auto& values) {
    for (const std::string& text : values) add_params(option, text, options.params);
  };
  const auto read_kernel_files = [&](const auto& option, const auto& /*values*/) {
    kernels.files = take_kernel_files(option, options);
  };

  std::vector<Option> of_run{
      {"--size", "SIZE,...", store(options.sizes, parse_sizes),
       "N, MxNxK, WxH, 720p, 1080p, 4k or 8k; or a doubling range, such as 16..8192"},
      {"--param", "NAME=VALUE,...", read_params,
       "A workload's parameter, with a case for each value; list names them"},
      {"--variants", "NAME,...", store(options.variants, split_list),
       "Who races; default: all. For matmul, ladder adds the steps between"},
      {"--baseline", "NAME", store(options.baseline),
       "Whom speedups are against; default: the fastest CPU variant"},
      {"--against", "FILE|REVISION", store(options.against),
       "Race your code beside its older self, from a file or from git"},
      {"--fail-if-slower", "PERCENT", store(conditions.limit_percent, percent),
       "With --against: exit with 1 if it takes that much longer, and 3 if undecided"},
      {"--iterations", "N", store(conditions.stopping.iterations, whole_number(1, 100'000'000)),
       "An exact number of timed calls for every variant"},
      {"--max-time", "SECONDS", store(options.max_time_s, real_number(0.01, longest_budget_s)),
       "The time for each case's rounds; default: about 5"},
      {"--block", "XxY,...", store(options.blocks, parse_blocks),
       "Block shapes of the naive, tiled and your kernels; 16 is 16x16"},
      {"--cache", "cold|warm", store(conditions.cache, parse_cache),
       "Whether calls find their data in the cache; default cold"},
      {"--host-memory", "ROUTE,...", store(options.routes, parse_routes),
       "The ways across the bus: pinned (the default), pageable, staged or mapped"},
      {"--fps", "N", store(conditions.fps, real_number(1, 100'000)),
       "Also let frames arrive at this pace, and see who keeps up"},
      {"--resident", "BUFFER,...", store(options.resident, split_list),
       "Buffers that stay on the card, and are left out of the transfers"},
      threads,
      device,
      {"--seed", "N", store(conditions.seed, whole_number<std::uint64_t>(0)),
       "Of the inputs and the order of turns; default 1"},
      {"--kernel", "FILE ...", read_kernel_files,
       "Your own kernel, in FILE.cu or FILE.py, or a folder of them"},
      {"--call", "STATEMENT ...", store_each(kernels.calls),
       "How to call it: your launch line, or a call of your host function; default: worked out"},
      {"--entry", "NAME ...", store_each(kernels.entries), "Which kernel of the file, if several fit"},
      {"--outputs-per-block", "XxY", store(kernels.settings.outputs_per_block, parse_block),
       "What one block of your kernel computes; default: an output a thread"},
      {"--shared-bytes", "N", store(kernels.settings.shared_bytes, whole_number(0, 1 << 20)),
       "Your kernel's dynamic shared memory"},
      {"--zero-output", "", set_flag(kernels.settings.zero_output),
       "Your kernel adds to its output, which is cleared first, within its time"},
      {"--pixel", "u8|i32|f32|rgba|bgra", store(kernels.settings.pixels, parse_pixels),
       "How your kernel holds a pixel; two for its input and its output, as in u8,f32"},
      {"--numbers", "i32|f64", store(kernels.settings.numbers, parse_numbers),
       "Your kernel has ints or doubles in place of the workload's floats"},
      {"--rgb", "", set_flag(kernels.settings.rgb),
       "Your kernel has red first; default: blue, as OpenCV has"},
      {"--ignore-border", "", set_flag(kernels.settings.ignore_border),
       "Leave the rim of your kernel's image out of the check, even if it is garbage"},
      {"--tune", "NAME=VALUE,...", store_each(kernels.tuning, parse_tuning),
       "Values of a macro of your kernel; every combination races"},
      {"--keep-going", "", set_flag(kernels.keep_going),
       "Rank many kernel files; one that cannot be built or called is only a failed row"},
      {"--sanitize", "", set_flag(kernels.sanitize),
       "Also try your kernel under compute-sanitizer; a finding makes it wrong"},
      {"--tolerance", "X", store(kernels.tolerance),
       "For your kernel: levels of an image (default 1), or relative error of a product"},
      define,
      include,
      nvcc_flag,
      json,
      csv,
      markdown,
      html,
      charts,
      thumbnails,
      {"--save-output", "DIR", store(outputs.save_folder),
       "Save each case's inputs and every variant's output"},
      {"--explain", "", set_flag(options.explain), "Say what holds back our GPU rows, as is done for yours"},
      {"--profile", "", set_flag(conditions.profile),
       "One call of each variant, inside NVTX ranges, and no timing"}};
  auto last = of_run.begin();  // The workloads' own options follow --size.
  for (const detail::ParamSpec& param : built_in_params(*options.catalogue))
    last = of_run.insert(last + 1, option_for(param, options));

  return {
      {"run",
       "Race workloads, by name or from your own FILE.cu, FILE.cpp or FILE.py; this is the default command",
       "run blur --size 8k --variants opencv,gpu-tuned,npp", "WORKLOAD", of_run,
       [&] { return run_command(options); },
       [&](const OptionTexts& given) { check_run_combination(given, !workload_files(names).empty()); }},
      {"check",
       "Run your own program, and find the mistakes in how it times the GPU",
       "check --html check.html -- ./my_program 2048",
       "COMMAND",
       {json, csv, markdown, html, charts},
       [&] { return check_command(names, outputs); }},
      {"explain",
       "Run your own program, and find the lines that make its kernels slow",
       "explain --html why.html -- ./my_program 2048",
       "COMMAND",
       {json, csv, markdown, html, charts},
       [&] { return explain_command(names, outputs); }},
      {"pitfalls",
       "Make the classic timing mistakes, each beside its fix",
       "pitfalls no-sync cold-start",
       "NAME",
       {{"--list", "", set_flag(options.list_pitfalls), "Name them, and run nothing"},
        threads,
        device,
        json,
        csv,
        markdown,
        html},
       [&] {
         return options.list_pitfalls ? list_pitfalls_command(names)
                                      : pitfalls_command(names, options.machine, outputs);
       },
       [](const OptionTexts& given) {
         if (given.contains("--list") && given.size() > 1)
           throw UsageError("--list runs nothing; give it no other option");
       }},
      {"report",
       "Redraw a saved run",
       "report run.json --html run.html",
       "FILE",
       {json, csv, markdown, html, charts, thumbnails},
       [&] { return report_command(names, outputs); }},
      {"compare",
       "Line up saved runs, with the first as the reference",
       "compare old.json new.json --fail-if-slower 5",
       "FILE",
       {{"--fail-if-slower", "PERCENT", store(options.compare.limit_percent, percent),
         "Exit with 1 if a variant takes that much longer, and with 3 if one cannot be judged"},
        {"--variants", "NAME,...", store(options.compare.variants, split_list),
         "Which variants to compare; default: all"},
        {"--baseline", "NAME,...", store(options.compare.baselines, split_list),
         "Compare each variant's speed over this one, for runs on different machines"},
        csv,
        markdown,
        html,
        charts},
       [&] { return compare_command(names, options.compare, outputs); }},
      {"template",
       "Print a kernel, or a whole workload, to start from",
       "template matmul > my.cu",
       "WORKLOAD",
       {},
       [&] { return template_command(names); }},
      {"pitfall-child",
       "",
       "",
       "PART",
       {device},
       [&] { return pitfall_child_command(names, options.machine); }},
      {"errand-child", "", "", "FILE", {}, [&] { return errand_child_command(names); }},
      {"list",
       "Name the workloads, their options and their variants",
       "list my.cu",
       "FILE",
       {define, include, nvcc_flag},
       [&] { return list_command(names, options.build, *options.catalogue); },
       [&](OptionTexts& given) {
         if (names.empty()) given.clear();  // Nothing is built, so the compiler's options are ignored.
       }},
      {"devices",
       "Show each processor's limits, and measure its ceilings",
       "devices --device 0",
       "",
       {threads, device},
       [&] { return devices_command(options.machine); }},
  };
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

}  // namespace photofinish
