#include "app/cli/request.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/cli/values.hpp"
#include "app/support/errors.hpp"
#include "app/workloads/image/image.hpp"
#include "app/workloads/image/taps.hpp"
#include "operators/blur.hpp"

namespace photofinish {
namespace {

void require_options_taken(const Options& options, const Selection& selection) {
  for (const Workload& any : workloads()) {
    for (const std::string& option : any.options) {
      const auto takes = [&](const Workload* workload) { return workload->takes(option); };
      if (options.has(option) && std::ranges::none_of(selection, takes)) {
        throw UsageError(fmt::format("{} does not apply to {}; leave it out, or run {}", option,
                                     names_of(selection), any.name));
      }
    }
  }
}

/// What the workload would take in place of the request's value, if that does not fit it.
using Misfit = std::optional<std::string>;

Misfit window_misfit(const Workload& workload, const Request& request) {
  if (!request.window) return std::nullopt;
  const int window = *request.window;
  if (request.taps && workload.takes("--taps")) {
    if (window == request.taps->weights.window) return std::nullopt;
    return fmt::format("{}, the size of its --taps", request.taps->weights.window);
  }
  if (window % 2 == 1 && window >= workload.smallest_window && window <= workload.largest_window)
    return std::nullopt;
  return fmt::format("an odd number from {} to {}", workload.smallest_window, workload.largest_window);
}

Misfit channels_misfit(const Workload& workload, const Request& request) {
  if (!request.channels || !workload.only_channels || request.channels == workload.only_channels)
    return std::nullopt;
  return std::to_string(*workload.only_channels);
}

void require_fits_one(const Options& options, const std::string& option, const Selection& selection,
                      const Request& request, Misfit (*misfit_of)(const Workload&, const Request&)) {
  std::optional<std::string> complaint;
  for (const Workload* workload : selection) {
    if (!workload->takes(option)) continue;
    const Misfit misfit = misfit_of(*workload, request);
    if (!misfit) return;
    if (!complaint) {
      complaint = fmt::format("{} {} does not fit {}; use {}", option, options.text(option).value(),
                              workload->name, *misfit);
    }
  }
  if (complaint) throw UsageError(*complaint);
}

}  // namespace

std::string names_of(const Selection& selection) {
  std::vector<std::string> names;
  for (const Workload* workload : selection) names.push_back(workload->name);
  return fmt::format("{}", fmt::join(names, ", "));
}

Request read_request(const Options& options, const Selection& selection) {
  require_options_taken(options, selection);
  Request request{.window = small_number(options, "--window", 1, max_blur_window),
                  .sigma = real_number(options, "--sigma", -1e300, 1e300),
                  .scale = real_number(options, "--scale", 1e-6, 1e6),
                  .precision = choice(options, "--precision", {"fp32", "fp64", "bf16"})};
  if (const auto channels = choice(options, "--channels", {"1", "3"}))
    request.channels = std::stoi(*channels);
  if (const auto source = options.text("--taps"))
    request.taps = std::make_shared<const UserTaps>(read_taps(*source));
  require_fits_one(options, "--window", selection, request, window_misfit);
  require_fits_one(options, "--channels", selection, request, channels_misfit);
  if (const auto path = options.text("--image"))
    request.image = std::make_shared<const UserImage>(read_image(*path));
  return request;
}

std::vector<Request> requests_for(const Workload& workload, Request request, const std::vector<Size>& sizes,
                                  bool strict) {
  if (window_misfit(workload, request)) request.window.reset();
  if (workload.only_channels) request.channels = workload.only_channels;
  std::vector<Request> requests;
  for (const Size& size : sizes) {
    const Size full = size.size() == 1 ? Size(workload.dimensions, size[0]) : size;
    if (full.size() == workload.dimensions) {
      if (std::ranges::count(requests, std::optional(full), &Request::size) == 0)
        requests.emplace_back(request).size = full;
    } else if (strict) {
      throw UsageError(fmt::format("--size {} does not fit {}; write it as N or {}", fmt::join(size, "x"),
                                   workload.name, workload.dimensions == 3 ? "MxNxK" : "WxH"));
    }
  }
  if (requests.empty()) requests.push_back(request);
  return requests;
}

std::vector<std::string> conversions(const Request& request, const Selection& selection) {
  if (!request.image) return {};
  const UserImage& image = *request.image;
  std::vector<std::string> lines;
  if (image.conversion) lines.push_back(image.name + ": " + *image.conversion);
  Selection converted;
  for (const Workload* workload : selection) {
    const int wanted = workload->only_channels.value_or(request.channels.value_or(image.pixels.channels()));
    if (workload->takes("--image") && wanted != image.pixels.channels()) converted.push_back(workload);
  }
  if (!converted.empty()) {
    lines.push_back(fmt::format("{}: converted from {} for {}", image.name,
                                image.pixels.channels() == 1 ? "grey to colour" : "colour to grey",
                                names_of(converted)));
  }
  return lines;
}

}  // namespace photofinish
