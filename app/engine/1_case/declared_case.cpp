#include "app/engine/1_case/declared_case.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>
#include <utility>

#include "app/engine/1_case/file_hash.hpp"
#include "app/engine/1_case/param_values.hpp"
#include "app/images/image_input.hpp"
#include "app/record/params.hpp"
#include "app/support/hash.hpp"
#include "app/support/paths.hpp"
#include "app/support/text.hpp"

namespace photofinish {
namespace {

/// Gives a workload its requested size and parameters, and records them.
class RequestedChoices : public detail::Choices {
 public:
  RequestedChoices(const Request& request, DeclaredCase& declared) : request_(request), declared_(declared) {}

  std::vector<int> size(const std::vector<int>& defaults) override {
    Size asked = request_.size.value_or(defaults);
    if (asked.size() == 1) asked.resize(defaults.size(), asked[0]);
    declared_.size_fits = asked.size() == defaults.size();
    return declared_.size = declared_.size_fits ? asked : defaults;
  }

  detail::Value param(const detail::ParamSpec& param) override {
    declared_.param_specs.push_back(param);
    detail::Value value = param.default_value;
    if (const auto typed = request_.params.find(param.name); typed != request_.params.end()) {
      const std::optional<detail::Value> read = read_param(param, typed->second);
      if (!read) declared_.misfits[param.name] = values_that_fit(param);
      value = read.value_or(value);
    }
    if (param.kind != detail::ParamKind::file) {
      declared_.params.values[param.name] = as_recorded(value);
    } else if (const std::string& path = std::get<std::string>(value); !path.empty()) {
      declared_.file_names[param.name] = name_in_results(path);
      paths_[param.name] = path;
    }
    return value;
  }

  [[nodiscard]] std::uint64_t seed() const override { return request_.seed; }

  InputImage<std::uint8_t> image(Case& c, const std::string& name, int channels,
                                 std::size_t sample_bytes) override {
    if (channels != 0 && channels != 1 && channels != 3)
      throw UsageError(fmt::format("the image '{}' cannot have {} channels; give 1 or 3", name, channels));
    if (!declared_.size.empty())
      throw UsageError("c.image() sets the size, so a case has one image, and no c.size()");
    InputRules rules{
        .depths = {depth_word(static_cast<Depth>(sample_bytes))}, .takes_batches = false, .name = name};
    if (channels != 0) rules.channels = {std::to_string(channels)};
    const ImageInput im = declare_image(c, rules);
    return {im.input, im.shape.width, im.shape.height, im.shape.channels};
  }

  /// Results omit folder names, so a content hash identifies a file. A workload may supply its own.
  void identify_files() const {
    std::map<std::string, ParamValue>& values = declared_.params.values;
    std::map<std::string, std::string> paths = paths_;
    for (auto& [name, value] : values) {
      auto* text = std::get_if<std::string>(&value);
      if (text != nullptr && without_folders(*text) != *text)
        paths[name] = std::exchange(*text, without_folders(*text));
    }
    for (const auto& [name, path] : paths) {
      if (declared_.identity.contains(name + "_hash")) continue;
      if (const std::optional<std::string> hash = file_hash(path)) {
        values[name + "_hash"] = *hash;
      } else if (!paths_.contains(name)) {
        values[name + "_hash"] = content_hash(path);
      }
    }
  }

 private:
  const Request& request_;
  DeclaredCase& declared_;
  std::map<std::string, std::string> paths_;  ///< By parameter.
};

double total_bytes(const std::vector<BufferSpec>& buffers,
                   const std::function<bool(const BufferSpec&)>& counts) {
  double total = 0;
  for (const BufferSpec& buffer : buffers) {
    auto bytes = static_cast<double>(buffer.element_bytes);
    for (const std::int64_t side : buffer.sides) bytes *= static_cast<double>(side);
    total += counts(buffer) ? bytes : 0;
  }
  return total;
}

void require_unique_names(const auto& items, const char* kind) {
  std::set<std::string> seen;
  for (const auto& item : items) {
    if (item.name.empty()) throw UsageError(fmt::format("a {} has no name; give it one", kind));
    if (!seen.insert(item.name).second)
      throw UsageError(fmt::format("two {}s are named '{}'; give each its own name", kind, item.name));
  }
}

void require_sound(const BufferSpec& buffer) {
  if (std::ranges::min(buffer.sides) < 1) {
    throw UsageError(
        fmt::format("'{}' has the size {}; it must be 1 or more, so look for an int that overflows",
                    buffer.name, fmt::join(buffer.sides, "x")));
  }
  if (buffer.element == ElementType::other && buffer.is_read() && !buffer.fill)
    throw UsageError(
        fmt::format("'{}' does not hold numbers; give it a function that fills it", buffer.name));
}

void require_sound(const DeclaredCase& declared) {
  require_unique_names(declared.buffers, "buffer");
  require_unique_names(declared.variants, "variant");
  for (const BufferSpec& buffer : declared.buffers) require_sound(buffer);
  if (std::ranges::none_of(declared.buffers, &BufferSpec::is_written))
    throw UsageError("it has nothing to check; declare a c.output() or a c.in_out()");
  for (const char* taken : {"size", "cache", "host_memory", "resident"}) {
    if (declared.params.values.contains(taken))
      throw UsageError(fmt::format("'{}' is photofinish's own parameter; choose another name", taken));
  }
  const auto in_range = [](double value, double least) { return value >= least && value < 1e29; };
  if (!in_range(declared.flops, 0) || !in_range(declared.operation_count(), 0) ||
      !in_range(declared.bytes.value_or(1), 1))
    throw UsageError("its flops, operations or bytes cannot be; look for an int that overflows");
  for (const auto& variant : declared.variants) {
    if (variant.block && (!variant.on_gpu || std::min(variant.block->x, variant.block->y) < 1))
      throw UsageError(
          fmt::format("'{}' cannot have that block; a GPU variant's is at least {{1, 1}}", variant.name));
  }
}

}  // namespace

std::string name_in_results(const std::string& paths) {
  const std::vector<std::string> lines = lines_of(paths);
  if (lines.empty() || lines.front().empty()) return "";
  const std::filesystem::path first = std::filesystem::absolute(lines.front() + "/").lexically_normal();
  const std::string name = first.parent_path().filename();
  return lines.size() > 1 ? fmt::format("{} and {} more", name, lines.size() - 1) : name;
}

double DeclaredCase::buffer_bytes() const {
  return total_bytes(buffers, [](const BufferSpec&) { return true; });
}
double DeclaredCase::input_bytes() const { return total_bytes(buffers, &BufferSpec::is_read); }
double DeclaredCase::output_bytes() const { return total_bytes(buffers, &BufferSpec::is_written); }

std::size_t DeclaredCase::first_output() const {
  return std::ranges::find_if(buffers, &BufferSpec::is_written) - buffers.begin();
}

bool DeclaredCase::has_one_output() const {
  return std::ranges::count_if(buffers, &BufferSpec::is_written) == 1;
}

bool DeclaredCase::is_resident(const BufferSpec& buffer) const {
  return params.resident && std::ranges::count(*params.resident, buffer.name) > 0;
}

bool DeclaredCase::can_be_checked() const {
  return answer || std::ranges::all_of(
                       buffers, [](const BufferSpec& each) { return each.judge || !each.is_written(); });
}

DeclaredCase declare(const Workload& workload, const Request& request) {
  DeclaredCase declared;
  declared.workload = workload.name;
  declared.seed = request.seed;
  declared.size_fits = !request.size;
  RequestedChoices choices(request, declared);
  Case writer(declared, choices);
  try {
    workload.declare(writer);
    for (const auto& [name, value] : declared.identity) {
      declared.params.values[name] = as_recorded(value);
      if (text_of(value).empty()) declared.params.values.erase(name);
    }
    for (BufferSpec& buffer : declared.buffers) buffer.frames = declared.batch;
    choices.identify_files();
    require_sound(declared);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("{}: {}", workload.name, error.what()));
  }
  declared.params.size = declared.size.empty() ? "1" : fmt::format("{}", fmt::join(declared.size, "x"));
  declared.redeclared = [workload, request](const Size& size, std::map<std::string, std::string> params) {
    params.insert(request.params.begin(), request.params.end());
    return declare(workload, {size, params, request.seed});
  };
  return declared;
}

}  // namespace photofinish
