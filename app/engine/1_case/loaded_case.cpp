#include "app/engine/1_case/loaded_case.hpp"

#include <fmt/format.h>

#include "app/support/random.hpp"

namespace photofinish {
namespace {

std::vector<std::byte*> pointers_to(BufferValues& values) {
  std::vector<std::byte*> pointers;
  for (std::vector<std::byte>& bytes : values) pointers.push_back(bytes.empty() ? nullptr : bytes.data());
  return pointers;
}

/// JSON holds only finite numbers, and a judge may return NaN or infinity.
Accuracy within_range(const Accuracy& accuracy) {
  const auto finite = [](double error) { return std::abs(error) < 1e300 ? std::abs(error) : 1e300; };
  return {finite(accuracy.relative_error), finite(accuracy.max_abs_error)};
}

}  // namespace

std::vector<std::byte> make_input(const BufferSpec& buffer, std::uint64_t seed) {
  std::vector<std::byte> bytes(buffer.bytes());
  if (buffer.fill) {
    buffer.fill(bytes.data(), [seed](std::size_t index) { return random_unit(seed, index); });
    return bytes;
  }
  with_element_type(buffer.element, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      fill_with_random_bits(bytes, seed);
    } else {
      fill_signed_units(view_as<T>(Bytes(bytes)).data(), buffer.count, seed);
    }
  });
  return bytes;
}

LoadedCase::LoadedCase(const DeclaredCase& declared_case)
    : declared(declared_case), inputs_(declared.buffers.size()), right_(declared.buffers.size()) {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    if (declared.buffers[i].is_read())
      inputs_[i] = make_input(declared.buffers[i], random_bits(declared.seed, i));
  }
  input_pointers_ = pointers_to(inputs_);
  right_pointers_ = pointers_to(right_);
}

LoadedCase::LoadedCase(const DeclaredCase& declared_case, BufferValues inputs)
    : declared(declared_case),
      inputs_(std::move(inputs)),
      right_(declared.buffers.size()),
      input_pointers_(pointers_to(inputs_)),
      right_pointers_(pointers_to(right_)) {}

LoadedCase::LoadedCase(const DeclaredCase& declared_case, BufferValues inputs, const LoadedCase& original,
                       Restate restate)
    : declared(declared_case),
      original_(original),
      restate_(std::move(restate)),
      inputs_(std::move(inputs)) {}

bool LoadedCase::is_result(std::size_t buffer) const {
  return buffer < original_.declared.buffers.size() && original_.declared.buffers[buffer].is_written();
}

std::vector<std::byte> LoadedCase::as_declared(std::size_t buffer, ConstBytes found) const {
  return restate_ ? restate_(buffer, found) : std::vector(found.begin(), found.end());
}

void LoadedCase::set_answer(BufferValues outputs, double took_ns) {
  right_ = std::move(outputs);
  right_pointers_ = pointers_to(right_);
  answer_ns_ = took_ns;
}

detail::Prepared LoadedCase::prepare(const detail::SetUp& set_up, const Target& target) const {
  detail::Prepared prepared{.target = target,
                            .inputs = {.buffers = original_.input_pointers_.data()},
                            .right = {.buffers = original_.right_pointers_.data()},
                            .scratch_bytes = declared.scratch_bytes};
  Setup setup(prepared);
  prepared.call = set_up(setup);
  return prepared;
}

std::optional<Tolerance> LoadedCase::tolerance(std::size_t buffer,
                                               const std::optional<Tolerance>& own) const {
  if (own) return own;
  if (const auto allowed = declared.buffers[buffer].tolerance) return Tolerance{*allowed};
  if (declared.tolerance) return Tolerance{*declared.tolerance};
  return std::nullopt;
}

ValueCheck LoadedCase::value_check(std::size_t buffer, const std::optional<Tolerance>& own) const {
  const BufferSpec& spec = declared.buffers[buffer];
  return {spec, right(buffer), tolerance(buffer, own).value_or(Tolerance{default_tolerance(spec.element)})};
}

Accuracy LoadedCase::judge(std::size_t buffer, ConstBytes found, const std::optional<Tolerance>& own) const {
  if (restate_) return original_.judge(buffer, restate_(buffer, found), own);
  const BufferSpec& spec = declared.buffers[buffer];
  try {
    if (!spec.judge) return within_range(value_check(buffer, own).judge(found));
    return within_range(spec.judge({found.data(),
                                    right_pointers_[buffer],
                                    {.buffers = input_pointers_.data()},
                                    tolerance(buffer, own).value_or(Tolerance{}).allowed}));
  } catch (const WrongAnswer& error) {
    if (declared.has_one_output()) throw;
    throw WrongAnswer(fmt::format("in '{}', {}", spec.name, error.what()));
  }
}

Accuracy worst_of(const Accuracy& first, const Accuracy& second) {
  return {std::max(first.relative_error, second.relative_error),
          std::max(first.max_abs_error, second.max_abs_error)};
}

}  // namespace photofinish
