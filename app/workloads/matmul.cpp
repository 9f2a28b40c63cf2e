// C = A · B, on matrices of uniform random numbers between -1 and 1.
#include <fmt/format.h>

#include "app/workloads/matrix/matmul_table.hpp"
#include "app/workloads/matrix/matrices.hpp"
#include "app/workloads/matrix/product_check.hpp"
#include "app/workloads/workload.hpp"

namespace photofinish {
namespace {

template <class T>
struct Data {
  Data(MatmulShape shape, std::uint64_t seed)
      : a(random_matrix<T>(shape.m, shape.k, seed, 0)),
        b(random_matrix<T>(shape.k, shape.n, seed, 1)),
        check(a, b, shape) {}

  std::vector<T> a, b;
  ProductCheck<T> check;
};

/// At any width, these bits are a NaN.
void poison(Bytes output) { std::ranges::fill(output, std::byte{0xff}); }

template <class T>
AnswerKey key_of(const std::shared_ptr<const Data<T>>& data, MatmulShape shape, double tolerance) {
  return {.shape = {shape.n, shape.m, 1},
          .note = tolerance > 0 ? fmt::format("checked with a tolerance of {:g}", tolerance) : "",
          .judge = [=](ConstBytes output) { return data->check.judge(view_as<const T>(output), tolerance); },
          .value = [](ConstBytes output,
                      std::size_t i) { return static_cast<double>(view_as<const T>(output)[i]); },
          .passes = [=](double value, std::size_t i) { return data->check.passes(value, i, tolerance); }};
}

KernelForm form_of(MatmulShape shape, const char* element) {
  KernelForm form{.element = element,
                  .signatures = {{"A", "B", "C", "M", "N", "K"}},
                  .numbers = {{"M", shape.m}, {"N", shape.n}, {"K", shape.k}},
                  .outputs = {shape.n, shape.m}};
  if (shape.m == shape.n && shape.n == shape.k) form.signatures.push_back({"A", "B", "C", "N"});
  return form;
}

template <class T>
LoadedCase load(MatmulShape shape, std::uint64_t seed, double bytes) {
  const auto data = std::make_shared<const Data<T>>(shape, seed);
  const double flops = shape.flops();
  return {.job = {.inputs = {std::as_bytes(std::span(data->a)), std::as_bytes(std::span(data->b))},
                  .output_bytes = sizeof(T) * shape.m * shape.n,
                  .work = {flops, bytes},
                  .operations = flops,
                  .poison = poison,
                  .judge = [data](ConstBytes output) { return data->check.judge(view_as<const T>(output)); },
                  .variants = variants_of(matmul_table<T>(), MatmulProblem{{}, shape})},
          .save_inputs =
              [=](const std::filesystem::path& folder) {
                save_npy<T>(folder / "a.npy", data->a, shape.m, shape.k);
                save_npy<T>(folder / "b.npy", data->b, shape.k, shape.n);
              },
          .save_output =
              [=](const std::filesystem::path& path, ConstBytes output) {
                save_npy(path.string() + ".npy", view_as<const T>(output), shape.m, shape.n);
              },
          .answer_key =
              [=](std::optional<double> tolerance) { return key_of(data, shape, tolerance.value_or(0)); }};
}

/// An upper bound: the inputs in padded rows of floats, their lines' scales, and for bf16 C in floats.
template <class T>
double scratch_bytes(MatmulShape s) {
  if (std::is_same_v<T, double>) return 0;
  const auto padded = [](int length) { return 1.125 * length + 8; };
  const double output = std::is_same_v<T, Bfloat16> ? 1.0 * s.m * s.n : 0;
  return sizeof(float) * (s.m * padded(s.k) + s.k * padded(s.n) + 2.0 * s.m + 2.0 * s.n + output);
}

template <class T>
Case plan_in(MatmulShape shape, std::uint64_t seed, const char* element) {
  const std::array elements{1.0 * shape.m * shape.k, 1.0 * shape.k * shape.n, 1.0 * shape.m * shape.n};
  const double bytes = sizeof(T) * (elements[0] + elements[1] + elements[2]);
  Case planned{
      .params = {.size = fmt::format("{}x{}x{}", shape.m, shape.n, shape.k), .precision = precision_name<T>},
      .footprint = {bytes, scratch_bytes<T>(shape),
                    reference_product_bytes(shape, std::is_same_v<T, double>)},
      .load = [=] { return load<T>(shape, seed, bytes); },
      .form = form_of(shape, element)};
  if (std::ranges::max(elements) > 0x1p31) planned.over_limit = "a matrix can have at most 2^31 elements";
  return planned;
}

Case plan(const Request& request) {
  const Size size = request.size.value_or(Size{1024, 1024, 1024});
  const MatmulShape shape{size[0], size[1], size[2]};
  if (request.precision == precision_name<double>) return plan_in<double>(shape, request.seed, "double");
  if (request.precision == precision_name<Bfloat16>)
    return plan_in<Bfloat16>(shape, request.seed, "__nv_bfloat16");
  return plan_in<float>(shape, request.seed, "float");
}

}  // namespace

Workload matmul_workload() {
  return {.name = "matmul",
          .summary = "Matrix product C = A · B; 1024x1024x1024 by default",
          .dimensions = 3,
          .options = {"--precision", "--kernel"},
          .variants = infos_of(matmul_table<float>()),
          .plan = plan};
}

}  // namespace photofinish
