// Readings are paired from the source if it is readable, and otherwise by their order and by where the
// program prints: output seldom falls inside a measurement, and mostly follows it.
#include "app/check/pairing.hpp"

#include <set>

#include "app/check/source/variables.hpp"
#include "app/check/spans.hpp"

namespace photofinish::check {
namespace {

/// Of one timer, in one thread.
using Series = std::vector<const ClockReading*>;

class Pairing {
 public:
  explicit Pairing(const Trace& trace) : trace_(trace), variables_(variables_of(trace)) {}

  std::vector<Repeat> run() {
    std::map<std::tuple<std::uint32_t, std::string_view, bool>, Series> all;
    for (const ClockReading& reading : trace_.readings)
      all[{reading.thread, trace_.sites[reading.site].timer, reading.counts_cpu_time}].push_back(&reading);
    for (const auto& [key, series] : all) by_output(without_logs(by_loops(by_source(series))));
    for (const auto& [start, stop, ns, site] : trace_.elapsed) {
      if (trace_.sites[start.site].frames.empty() || trace_.sites[stop.site].frames.empty() ||
          stop.at < start.at)
        continue;
      repeats_.push_back({{start.at, stop.at},
                          ns,
                          0,
                          start.site,
                          stop.site,
                          stop.thread,
                          stop.stream,
                          false,
                          false,
                          variables_[site].use});
    }
    std::erase_if(repeats_, [](const Repeat& repeat) { return repeat.use == Use::none; });
    std::ranges::stable_sort(repeats_, {}, [](const Repeat& repeat) { return repeat.span.start; });
    drop_calibration();
    return std::move(repeats_);
  }

 private:
  struct OpenStart {
    const ClockReading* reading;
    Series stops;
    bool doubtful = false;
  };

  void add(const ClockReading& start, const ClockReading& stop, bool guessed) {
    repeats_.push_back({{start.span.start, stop.span.start},
                        stop.value_ns - start.value_ns,
                        start.span.length(),
                        start.site,
                        stop.site,
                        start.thread,
                        std::nullopt,
                        start.counts_cpu_time,
                        guessed,
                        variables_[stop.site].use});
  }

  /// A timing library, such as timeit, warms up and calibrates first. Only its last site measures.
  void drop_calibration() {
    std::vector<std::string> callers;
    for (const Site& site : trace_.sites) {
      std::string& all = callers.emplace_back(site.timer);
      for (const Frame& frame : site.frames) all += " " + frame.place;
    }
    std::map<std::string_view, std::uint32_t> last;
    for (const Repeat& repeat : repeats_) last[callers[repeat.stop_site]] = repeat.stop_site;
    std::erase_if(repeats_, [&](const Repeat& repeat) {
      return trace_.sites[repeat.stop_site].by_benchmark &&
             last[callers[repeat.stop_site]] != repeat.stop_site;
    });
  }

  [[nodiscard]] const std::string& innermost(const ClockReading* reading) const {
    return trace_.sites[reading->site].frames.front().place;
  }

  [[nodiscard]] bool has_call(Span span, bool launches_only = false) const {
    return std::ranges::any_of(within(trace_.calls, span, start_of),
                               [&](const Call& call) { return !launches_only || call.role == Role::launch; });
  }

  [[nodiscard]] bool is_printed(const ClockReading* reading) const {
    return reading->output_at && !has_call({reading->span.start, *reading->output_at});
  }

  /// A start that is subtracted again and again belongs to a running clock, as of a log or a time limit.
  void close(const OpenStart& kept) {
    const Series& stops = kept.stops;
    if (stops.size() > 2 || (stops.size() == 2 && innermost(stops[0]) == innermost(stops[1]))) {
      add(*kept.reading, *stops.back(),
          kept.doubtful || has_call({stops.front()->span.start, stops.back()->span.start}));
    } else {
      for (const ClockReading* stop : stops) add(*kept.reading, *stop, kept.doubtful);
    }
  }

  /// Each pass returns the readings it left unpaired.
  Series by_source(const Series& series) {
    Series rest;
    std::map<std::size_t, std::vector<OpenStart>>
        values;  // Of each variable: the last, and those not yet used.
    for (const ClockReading* reading : series) {
      const auto& [kept_in, less, use] = variables_[reading->site];
      if (kept_in.empty() && less.empty() && use != Use::none) rest.push_back(reading);
      for (const std::size_t variable : less) {
        std::vector<OpenStart>& kept = values[variable];
        if (kept.size() > 1 && !kept.back().stops.empty() &&
            kept.back().stops.back()->site != reading->site) {
          // Two nested timers of the same class.
          close(kept.back());
          kept.pop_back();
          kept.back().doubtful = true;
        }
        if (!kept.empty()) kept.back().stops.push_back(reading);
      }
      for (const std::size_t variable : kept_in) {
        std::vector<OpenStart>& kept = values[variable];
        if (!kept.empty() && !kept.back().stops.empty()) {
          close(kept.back());
          kept.pop_back();
        }
        kept.push_back({reading});
      }
    }
    for (const auto& [variable, kept] : values)
      std::ranges::for_each(kept, [&](const OpenStart& each) { close(each); });
    return rest;
  }

  /// Two alternating sites are a loop's start and stop. A site that repeats alone is polling.
  Series by_loops(const Series& series) {
    const auto site = [&](std::size_t i) { return i < series.size() ? series[i]->site : ~0U; };
    Series rest;
    std::set<std::pair<std::uint32_t, std::uint32_t>> loops;
    for (std::size_t i = 0; i < series.size(); ++i) {
      if (site(i) == site(i + 1) || site(i) == site(i - 1)) continue;
      const bool repeats = site(i) == site(i + 2) && site(i + 1) == site(i + 3);
      if (repeats || (trace_.sites[site(i)].by_benchmark && i + 1 < series.size()))
        loops.emplace(site(i), site(i + 1));
      if (!loops.contains({site(i), site(i + 1)})) {
        rest.push_back(series[i]);
        continue;
      }
      if (!is_printed(series[i]) || innermost(series[i]) != innermost(series[i + 1]))
        add(*series[i], *series[i + 1], is_printed(series[i]));
      ++i;
    }
    return rest;
  }

  /// A helper that prints after every reading writes a log.
  [[nodiscard]] Series without_logs(Series series) const {
    std::map<std::string_view, std::set<std::uint32_t>> callers;
    std::set<std::string_view> quiet;
    for (const ClockReading* reading : series) {
      callers[innermost(reading)].insert(reading->site);
      if (!is_printed(reading)) quiet.insert(innermost(reading));
    }
    std::erase_if(series, [&](const ClockReading* reading) {
      return callers[innermost(reading)].size() > 1 && !quiet.contains(innermost(reading));
    });
    return series;
  }

  void by_output(const Series& series) {
    if (series.size() == 2) return add(*series[0], *series[1], is_printed(series[0]));
    std::vector<Series> runs(1);  // With no output inside them.
    for (const ClockReading* reading : series) {
      runs.back().push_back(reading);
      if (reading->output_at) runs.emplace_back();
    }
    const bool tidy = std::ranges::all_of(runs, [](const Series& run) { return run.size() % 2 == 0; });
    Series alone;
    for (const Series& run : runs) {
      if (run.size() == 1) alone.push_back(run[0]);
      // An odd count means lap times. So may an even one, with a launch between pairs.
      bool sure = tidy;
      for (std::size_t i = 1; i + 1 < run.size(); i += 2)
        sure = sure && !has_call({run[i]->span.start, run[i + 1]->span.start}, true);
      for (std::size_t i = 0; i + 1 < run.size(); i += 2 - run.size() % 2) add(*run[i], *run[i + 1], !sure);
    }
    for (std::size_t i = 0; i + 1 < alone.size(); i += 2) add(*alone[i], *alone[i + 1], true);
  }

  const Trace& trace_;
  std::vector<SiteVariables> variables_;
  std::vector<Repeat> repeats_;
};

}  // namespace

std::vector<Repeat> repeats_of(const Trace& trace) { return Pairing(trace).run(); }

}  // namespace photofinish::check
