#include "app/check/account.hpp"

#include <utility>

#include "app/check/spans.hpp"

namespace photofinish::check {

void Account::add(const Work& work) {
  add(work.kind == WorkKind::kernel ? Part::kernels : Part::copies, work.span);
  if (work.kind != WorkKind::kernel) gpu_copies_.push_back(work.span);
}

void Account::add(const Call& call) {
  if (call.role == Role::launch) add(Part::launches, call.span);
  if (call.role == Role::allocation) add(Part::allocation, call.span);
  // The CPU copies pageable memory through the driver's staging buffer while the GPU is idle.
  if (call.role == Role::copy) add(Part::copies, call.span);
}

void Account::add(const Trace& trace) {
  for (const Work& work : trace.work) add(work);
  for (const Call& call : trace.calls) add(call);
  for (const Span span : trace.startup) add(Part::startup, span);
  for (const Span span : trace.watching) add(Part::watching, span);
}

Account::SpansOfParts Account::shared_out() const {
  SpansOfParts shares;
  std::vector<Span> taken;
  for (std::size_t part = 0; part < spans_.size(); ++part) {
    if (spans_[part].empty()) continue;
    shares[part] = without(merged(spans_[part]), taken);
    taken.insert(taken.end(), shares[part].begin(), shares[part].end());
    taken = merged(std::move(taken));
  }
  return shares;
}

PartTimes Account::parts_of(Span window) const {
  const SpansOfParts shares = shared_out();
  PartTimes parts;
  parts[Part::host] = static_cast<double>(window.length());
  for (std::size_t part = 0; part < shares.size(); ++part) {
    parts.ns.at(part) = static_cast<double>(covered(shares[part], window));
    parts[Part::host] -= parts.ns.at(part);
  }
  return parts;
}

std::vector<Track> Account::timeline_of(Span window) const {
  SpansOfParts shares = shared_out();
  std::vector<Track> tracks;
  for (const Part part : {Part::startup, Part::allocation, Part::copies, Part::kernels}) {
    std::vector<Span>& spans = shares.at(static_cast<std::size_t>(part));
    if (part == Part::copies) spans.insert(spans.end(), gpu_copies_.begin(), gpu_copies_.end());
    Track track{part, stretches_of(std::move(spans), window)};
    if (!track.stretches_ns.empty()) tracks.push_back(std::move(track));
  }
  return tracks;
}

Time busy_time(std::span<const Work> work) {
  std::vector<Span> spans(work.size());
  std::ranges::transform(work, spans.begin(), &Work::span);
  Time total = 0;
  for (const Span span : merged(std::move(spans))) total += span.length();
  return total;
}

std::vector<Stretch> stretches_of(std::vector<Span> spans, Span window) {
  constexpr Time finest = 400;
  spans = merged(std::move(spans), window.length() / finest);
  std::vector<Stretch> stretches;
  for (const Span span : touching(spans, window)) {
    stretches.push_back({static_cast<double>(std::max(span.start, window.start)),
                         static_cast<double>(std::min(span.end, window.end))});
  }
  return stretches;
}

void KernelTimes::add(const Trace& trace, std::span<const Work> work) {
  for (const Work& each : work) {
    if (each.kind != WorkKind::kernel) continue;
    const auto [known, is_new] = totals_.try_emplace(trace.names[each.name]);
    Total& total = known->second;
    if (is_new && trace.libraries.contains(each.name)) total.library = trace.libraries.at(each.name);
    ++total.count;
    total.ns += each.span.length();
  }
}

std::vector<KernelTime> KernelTimes::longest() const { return longest_of(totals_); }

std::optional<std::vector<KernelTime>> KernelTimes::by_library() const {
  Totals libraries;
  for (const auto& [name, total] : totals_) {
    if (!total.library) continue;
    libraries[*total.library].count += total.count;
    libraries[*total.library].ns += total.ns;
  }
  return libraries.empty() ? std::nullopt : std::optional(longest_of(libraries));
}

std::vector<KernelTime> KernelTimes::longest_of(const Totals& totals) {
  constexpr std::size_t most = 100;
  std::vector<KernelTime> kernels;
  kernels.reserve(totals.size());
  for (const auto& [name, total] : totals)
    kernels.push_back(
        {name, total.count, static_cast<double>(total.ns) / static_cast<double>(total.count), total.library});
  std::ranges::stable_sort(kernels, std::greater(), [](const KernelTime& each) {
    return static_cast<double>(each.count) * each.mean_ns;
  });
  kernels.resize(std::min(kernels.size(), most));
  return kernels;
}

}  // namespace photofinish::check
