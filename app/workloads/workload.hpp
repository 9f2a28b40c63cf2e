// What a workload offers the rest of the program.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <memory>

#include "app/measure/job.hpp"
#include "app/workloads/kernel_form.hpp"

namespace photofinish {

struct UserImage;
struct UserTaps;
namespace user {
struct Reference;
}

/// A size as it was typed: N, WxH or MxNxK.
using Size = std::vector<int>;

/// The options that shape a case. Where one is absent, the workload's default holds.
struct Request {
  std::optional<Size> size;
  std::shared_ptr<const UserImage> image;
  std::optional<int> channels;
  std::optional<int> window;
  std::optional<double> sigma;
  std::optional<double> scale;
  std::shared_ptr<const UserTaps> taps;
  std::optional<std::string> precision;
  std::uint64_t seed = 1;
  std::shared_ptr<const user::Reference> reference;
};

/// A case's needs in bytes. They are doubles because an absurd size must not wrap round to a modest one.
struct Footprint {
  double operands = 0;   ///< The inputs and the output.
  double scratch = 0;    ///< Of the variant that needs most.
  double reference = 0;  ///< On the host: the right answer, and what it takes to compute it.
};

/// A case with its inputs made and its reference computed. The job's functions keep those alive.
struct LoadedCase {
  Job job;
  std::function<void(const std::filesystem::path& folder)> save_inputs;
  std::function<void(const std::filesystem::path& path_without_extension, ConstBytes output)> save_output;
  std::function<Thumbnails()> thumbnails;                                ///< Only for images.
  std::function<AnswerKey(std::optional<double> tolerance)> answer_key;  ///< For a user's kernel.
  std::optional<std::string> reference_hash;
};

/// A case as planned, before any long work.
struct Case {
  Params params;
  std::optional<std::string> image;
  std::optional<std::string> taps;
  Footprint footprint;
  std::optional<std::string> over_limit;  ///< Why it cannot run, however much memory there is.
  std::function<LoadedCase()> load;
  KernelForm form;
};

struct Workload {
  std::string name;
  std::string summary;
  std::size_t dimensions = 0;        ///< Of its sizes.
  std::vector<std::string> options;  ///< Those that it takes, besides --size.
  int smallest_window = 0;
  int largest_window = 0;
  std::optional<int> only_channels;
  std::vector<VariantInfo> variants;
  Case (*plan)(const Request&) = nullptr;
  bool needs_kernel = false;  ///< It is then no part of the default race.

  [[nodiscard]] bool takes(std::string_view option) const { return std::ranges::count(options, option) > 0; }
};

/// In the order of the default race.
const std::vector<Workload>& workloads();

Workload matmul_workload();
Workload blur_workload();
Workload gray_workload();
Workload convolve_workload();
Workload sobel_workload();
Workload median_workload();
Workload equalize_workload();
Workload resize_workload();
Workload edges_workload();
Workload custom_workload();

}  // namespace photofinish
