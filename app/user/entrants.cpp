#include "app/user/entrants.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>

#include "app/user/diagnosis.hpp"
#include "app/workloads/image/image.hpp"

namespace photofinish::user {
namespace {

/// Ten seconds, and as long again as a very slow kernel needs. A budget that the user gave takes its place.
double limit_s(const Job& job, std::optional<double> budget_ns) {
  return budget_ns ? std::max(2.0, *budget_ns / 1e9) : 10 + job.operations / 2e10;
}

TrialResult try_kernel(const Trial& trial) {
  try {
    return try_apart(trial);
  } catch (const std::runtime_error& error) {
    const std::string_view what = error.what();
    if (!what.starts_with("cudaError")) throw;
    throw std::runtime_error(fmt::format("{}. To find the line, run this command under compute-sanitizer",
                                         what.substr(0, what.rfind(" ("))));
  }
}

}  // namespace

Variant kernel_variant(const VariantInfo& info, const Build& build, const KernelForm& form,
                       const LoadedCase& loaded, const Screening& screening) {
  const Source& source = *build.source;
  Variant variant{info};
  variant.named = true;
  if (!build.module) {
    variant.kernel = KernelInfo{source.path.filename()};
    variant.prepare = [obstacle = build.obstacle](const Setting&) -> Runner { throw Unavailable(obstacle); };
    return variant;
  }
  const Module& module = *build.module;
  const std::size_t chosen = choose_kernel(module.declarations, source, form);
  const Block block = info.block.value_or(default_block);
  const Block tile = source.outputs_per_block.value_or(block);
  const Code code{.file = module.cubin,
                  .symbol = module.symbols[chosen],
                  .signature = *fitting_signature(module.declarations[chosen], form),
                  .numbers = form.numbers,
                  .taps = form.taps,
                  .grid = {ceil_div(form.outputs.x, tile.x), ceil_div(form.outputs.y, tile.y)},
                  .block = {block.x, block.y},
                  .shared_bytes = source.shared_bytes};
  const AnswerKey key = loaded.answer_key(source.tolerance);
  variant.kernel = module.resources[chosen];
  variant.prepare = [code, key, name = module.declarations[chosen].name](const Setting& setting) {
    Runner runner = load_kernel(code, setting.stream);
    runner.judge = key.judge;
    runner.note = fmt::format("called as {}({}){}{}", name, fmt::join(code.signature, ", "),
                              key.note.empty() ? "" : ", and ", key.note);
    return runner;
  };
  variant.screen = [code, key, tile, screening, &loaded] {
    const Job& job = loaded.job;
    std::vector<std::byte> poison(job.output_bytes);
    job.poison(poison);
    const TrialResult trial =
        try_kernel({code, screening.device, job.inputs, {poison}, limit_s(job, screening.budget_ns)});
    const std::optional<Diagnosis> diagnosis = diagnose(trial, key, poison, tile);
    if (!diagnosis) return trial.call_ns;
    if (const auto& stem = screening.save_stem) {
      loaded.save_output(*stem, diagnosis->output);
      save_png(stem->string() + "-errors.png", diagnosis->picture);
    }
    throw WrongAnswer(diagnosis->text);
  };
  return variant;
}

Code Reference::code(ImageShape shape) const {
  return {.file = library,
          .numbers = {{"width", shape.width}, {"height", shape.height}, {"channels", shape.channels}}};
}

void Reference::compute(ConstBytes in, Bytes out, ImageShape shape) const {
  const auto refusal = [&](std::string_view why) {
    return UsageError(fmt::format("the reference in {} gives no answer: {}", file_name, why));
  };
  const std::vector zeros(out.size(), std::byte{0});
  const std::vector ones(out.size(), std::byte{0xff});
  TrialResult trial;
  try {
    trial = try_apart({.code = code(shape), .inputs = {in}, .poisons = {zeros, ones}, .limit_s = 120});
  } catch (const std::runtime_error& error) {
    throw refusal(error.what());
  }
  if (!trial.trespass.empty()) throw refusal("it " + trial.trespass);
  if (trial.outputs.size() > 1) {
    const auto pixel =
        (std::ranges::mismatch(trial.outputs[0], trial.outputs[1]).in1 - trial.outputs[0].begin()) /
        shape.channels;
    throw refusal(fmt::format(
        "at x {}, y {} it differs between calls; it must write every output, and its threads must not race",
        pixel % shape.width, pixel / shape.width));
  }
  std::memcpy(out.data(), trial.outputs.at(0).data(), out.size());
}

}  // namespace photofinish::user
