// A user's own image operation. The file's function `reference` is the right answer and the baseline.
#include "app/support/hash.hpp"
#include "app/user/entrants.hpp"
#include "app/workloads/image/image_case.hpp"

namespace photofinish {
namespace {

struct Problem : ImageProblem {
  std::shared_ptr<const user::Reference> function;

  /// The user's code may hold only for the size that was asked for.
  void halve() {}  // NOLINT(*-shadowing-base-method)
};

Table<Problem> table() {
  return {{{"cpu-user", Processor::cpu, "The function `reference` of your --kernel file"},
           [](const Problem& p) { return user::load_reference(p.function->code(p.in)); }}};
}

Case plan(const Request& request) {
  const ImageShape shape = input_shape(request);
  const auto hash = std::make_shared<std::string>();
  const ImageOperation operation{
      .in = shape,
      .out = shape,
      .opencv = [=, function = request.reference](const cv::Mat& in, cv::Mat& out) {
        const auto bytes_of = [&](const cv::Mat& image) {
          return Bytes(reinterpret_cast<std::byte*>(image.data), shape.samples());
        };
        function->compute(bytes_of(in), bytes_of(out), shape);
        *hash = content_hash(bytes_of(out));
      }};
  Case planned = plan_image_case(request, operation, table(), Problem{{}, request.reference});
  planned.load = [load = planned.load, hash] {
    LoadedCase loaded = load();
    loaded.reference_hash = *hash;
    return loaded;
  };
  return planned;
}

}  // namespace

Workload custom_workload() {
  return {.name = "custom",
          .summary = "Your own operation on an image: a kernel, and a C++ function that it must match",
          .dimensions = 2,
          .options = {"--image", "--channels", "--kernel"},
          .variants = infos_of(table()),
          .plan = plan,
          .needs_kernel = true};
}

}  // namespace photofinish
