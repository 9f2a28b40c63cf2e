// A case as its workload declares it, before any long work.
#pragma once

#include <set>

#include "app/record/record.hpp"
#include "photofinish/photofinish.hpp"

namespace photofinish {

using detail::BufferSpec;
using detail::ElementType;

/// N, WxH or MxNxK.
using Size = std::vector<int>;

/// What the command line asks of a case. A missing or invalid value gets the workload's default.
struct Request {
  std::optional<Size> size;
  std::map<std::string, std::string> params;  ///< As they were typed.
  std::uint64_t seed = 1;
};

struct DeclaredCase : detail::CaseSpec {
  std::string workload;
  Size size;  ///< Empty for a workload that asks for none.
  std::uint64_t seed = 1;
  Params params;
  std::map<std::string, std::string> file_names;  ///< By parameter.
  std::vector<detail::ParamSpec> param_specs;

  bool size_fits = true;
  std::map<std::string, std::string> misfits;  ///< By parameter with an invalid value: the valid ones.

  bool users_code = false;            ///< Its reference and variants may crash, hang or write anywhere.
  bool identified_by_answer = false;  ///< Only its answer's hash identifies the job.
  /// Declares the case again, with another size and parameter values.
  std::function<DeclaredCase(const Size&, const std::map<std::string, std::string>& params)> redeclared;
  std::set<std::size_t> never_uploaded;  ///< Of a LaidOutCase's buffers.

  /// Sizes are doubles, so that a huge one cannot overflow to a small one.
  [[nodiscard]] double buffer_bytes() const;
  [[nodiscard]] double input_bytes() const;
  [[nodiscard]] double output_bytes() const;
  [[nodiscard]] Work work() const {
    return {flops, bytes.value_or(input_bytes() + output_bytes()),
            batch > 1 ? std::optional(batch) : std::nullopt};
  }
  [[nodiscard]] double operation_count() const { return operations.value_or(flops); }

  [[nodiscard]] std::string title() const { return workload + " " + params.size; }
  [[nodiscard]] std::size_t first_output() const;
  [[nodiscard]] bool has_one_output() const;
  [[nodiscard]] bool is_resident(const BufferSpec& buffer) const;

  /// Whether there is a right answer, or a judge for each output.
  [[nodiscard]] bool can_be_checked() const;
};

/// A path's file name; for several paths, one a line, the first's name and a count.
std::string name_in_results(const std::string& paths);

/// Calls the workload's function. Throws a UsageError if what it declares makes no sense.
DeclaredCase declare(const Workload& workload, const Request& request);

}  // namespace photofinish
