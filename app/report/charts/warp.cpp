// One request of one warp: its 32 threads above, and below them the sectors or the banks that they hit.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/report/charts/canvas.hpp"
#include "app/report/charts/charts.hpp"
#include "app/support/units.hpp"

namespace photofinish {
namespace {

constexpr double cell = (Canvas::width - 2 * Canvas::margin) / warp_threads;
constexpr double arrows_height = 46;

double left_of(double column) { return Canvas::margin + column * cell; }

void draw_label(Canvas& canvas, const std::string& left, const std::string& right) {
  const double y = canvas.top() + 11;
  canvas.text({Canvas::margin, y}, left, Anchor::start, Lettering::note);
  canvas.text({Canvas::width - Canvas::margin, y}, right, Anchor::end, Lettering::note);
  canvas.skip_to(y + 5);
}

/// `columns` has the place below at which each thread's line ends.
void draw_threads(Canvas& canvas, const WarpAccess& warp, const std::vector<double>& columns) {
  draw_label(canvas, "thread 0", "thread 31");
  const double top = canvas.top();
  for (int lane = 0; lane < warp_threads; ++lane)
    canvas.box({left_of(lane) + 1, top}, {cell - 2, cell - 2},
               std::ranges::count(warp.lanes, lane) > 0 ? Colour::blue : Colour::rule);
  for (std::size_t i = 0; i < columns.size(); ++i)
    canvas.line({{left_of(warp.lanes[i] + 0.5), top + cell - 2},
                 {left_of(columns[i] + 0.5), top + cell + arrows_height}},
                Colour::grey);
  canvas.skip_to(top + cell + arrows_height);
}

/// Each sector is a column of its 32 bytes.
Chart sectors_chart(Canvas& canvas, const WarpAccess& warp) {
  constexpr double byte_height = 2;
  std::map<std::uint64_t, double> sectors;
  for (const std::uint64_t offset : warp.offsets) sectors[offset / sector_bytes];
  double next = (warp_threads - static_cast<double>(sectors.size())) / 2;
  for (auto& [sector, column] : sectors) column = next++;
  std::vector<double> columns(warp.offsets.size());
  std::ranges::transform(warp.offsets, columns.begin(),
                         [&](std::uint64_t offset) { return sectors[offset / sector_bytes]; });
  canvas.legend({{Colour::blue, "bytes that it asked for"}, {Colour::orange, "bytes that come with them"}});
  draw_threads(canvas, warp, columns);
  const double top = canvas.top();
  for (const auto& [sector, column] : sectors)
    canvas.box({left_of(column) + 1, top}, {cell - 2, sector_bytes * byte_height}, Colour::orange);
  for (std::size_t i = 0; i < columns.size(); ++i)
    canvas.box(
        {left_of(columns[i]) + 1, top + static_cast<double>(warp.offsets[i] % sector_bytes) * byte_height},
        {cell - 2, warp.bytes * byte_height}, Colour::blue);
  canvas.skip_to(top + sector_bytes * byte_height);
  draw_label(canvas, "sector at byte " + format_count(sectors.begin()->first * sector_bytes),
             "at byte " + format_count(sectors.rbegin()->first * sector_bytes));
  const std::size_t asked = std::set(warp.offsets.begin(), warp.offsets.end()).size() * warp.bytes;
  return canvas.finish(
      {fmt::format("The warp asks for {} bytes. Memory moves whole sectors of 32, so it takes {}: {} bytes.",
                   asked, sectors.size(), format_count(sectors.size() * sector_bytes))});
}

/// Each bank is a column, with a box for each word that is wanted from it.
Chart banks_chart(Canvas& canvas, const WarpAccess& warp) {
  std::array<std::set<std::uint64_t>, shared_banks> words;
  std::vector<double> columns;
  for (const std::uint64_t offset : warp.offsets) {
    columns.push_back(static_cast<double>(offset / bank_bytes % shared_banks));
    for (std::uint64_t word = offset / bank_bytes; word * bank_bytes < offset + warp.bytes; ++word)
      words.at(word % shared_banks).insert(word);
  }
  const auto deepest =
      static_cast<double>(std::ranges::max(words, {}, &std::set<std::uint64_t>::size).size());
  const double height = std::min(cell, 128 / deepest);
  canvas.legend({{Colour::blue, "served in the first pass"}, {Colour::orange, "waits for another"}});
  draw_threads(canvas, warp, columns);
  const double top = canvas.top();
  for (int bank = 0; bank < shared_banks; ++bank) {
    canvas.box({left_of(bank) + 1, top}, {cell - 2, deepest * height}, Colour::rule);
    for (int turn = 0; turn < std::ssize(words.at(bank)); ++turn)
      canvas.box({left_of(bank) + 1, top + turn * height}, {cell - 2, height - 1},
                 turn == 0 ? Colour::blue : Colour::orange);
  }
  canvas.skip_to(top + deepest * height);
  draw_label(canvas, "bank 0", "bank 31");
  return canvas.finish({fmt::format(
      "A bank serves one word in a pass. The busiest has {:g} to serve, while the grey places stay idle.",
      deepest)});
}

}  // namespace

Document warp_chart(const WarpAccess& warp, const std::string& where) {
  const std::string title = where.empty() ? "One warp" : "One warp at " + where;
  Canvas canvas(title, title + (warp.space == Space::shared ? ", in shared memory" : ", in global memory"));
  return {warp.space == Space::shared ? banks_chart(canvas, warp) : sectors_chart(canvas, warp)};
}

}  // namespace photofinish
