// Which blocks of warpgroup_tiles.cuh share their loads.
//
// The copy engine asks for one cache line at a time, at a rate that just feeds a small tile. Where the rows
// of a matrix do not begin on a line, each row of a box takes two. Only a cluster then keeps the tensor cores
// busy.
#pragma once

#include <cmath>

#include "kernels/matmul/schedule.cuh"
#include "kernels/matmul/tensor/cluster.cuh"
#include "kernels/matmul/tensor/tma.cuh"

namespace photofinish::kernels {

/// The time to fetch a row of a box, over that of a row which is one line.
struct RowCosts {
  explicit RowCosts(MatmulShape shape) {
    const auto pitch = [](int columns) { return columns % 8 == 0 ? columns : padded_pitch<Half>(columns); };
    // As fitted to measurements. A's boxes follow each other along its rows, which hides most of the cost
    // unless they split a sector too.
    if (pitch(shape.k) % box_columns != 0 && shape.k > box_columns) a = pitch(shape.k) % 16 == 0 ? 1.2 : 2.1;
    if (pitch(shape.n) % box_columns != 0 && shape.n > box_columns) b = pitch(shape.n) % 16 == 0 ? 2.5 : 2.15;
  }

  double a = 1, b = 1;
};

struct ClusterSchedule : Schedule {
  Cluster cluster;
};

inline ClusterSchedule schedule_in(Cluster cluster, MatmulShape shape, TileModel model, int multiprocessors) {
  constexpr double numbers_per_ns = 62;  // That one copy engine fetches, from whole lines.
  constexpr double meeting_ns = 400, ns_for_each_block = 105;
  const RowCosts costs(shape);
  const double fetched = costs.a * model.rows / cluster.across + costs.b * model.columns / cluster.down;
  const double area = model.rows * model.columns;
  // The longer of the two times counts, and a little more where they are close.
  constexpr double sharpness = 12;
  const double fetching_share = fetched / numbers_per_ns / (area / model.products_per_ns);
  model.products_per_ns /= std::pow(1 + std::pow(fetching_share, sharpness), 1 / sharpness);
  model.rows *= cluster.down, model.columns *= cluster.across;
  model.cluster_blocks = cluster.size();
  model.left_over = multiprocessors - cluster.size() * clusters_that_fit(cluster.size());
  Schedule schedule = best_schedule(shape, model, multiprocessors);
  if (cluster.size() > 1) schedule.estimate_ns += meeting_ns + ns_for_each_block * cluster.size();
  return {schedule, cluster};
}

/// `model` is of one block. Two planes are our own copies, whose long rows begin on a line.
inline ClusterSchedule best_cluster(MatmulShape shape, const TileModel& model, int planes,
                                    int multiprocessors) {
  const int down = ceil_div(shape.m, model.rows), across = ceil_div(shape.n, model.columns);
  if (const RowCosts costs(shape); planes == 2 || costs.a + costs.b == 2) {
    // A pair must keep in step. That pays where it has much to share, and adds few idle tiles.
    const Schedule schedule = best_schedule(shape, model, multiprocessors);
    const bool is_large = planes == 2 || (model.columns == 256 && down * across > multiprocessors);
    const bool pairs = is_large && planes * schedule.parts.depth >= 2048 && (down % 2 == 0 || down > 20);
    return {schedule, {pairs ? 2 : 1, 1}};
  }
  ClusterSchedule best = schedule_in({}, shape, model, multiprocessors);
  for (int rows = 1; rows <= std::min(down, most_cluster_blocks); ++rows) {
    for (int columns = 1; columns <= std::min(across, most_cluster_blocks / rows); ++columns) {
      // More than four are too slow to keep in step over several waves.
      const int needed = rows * columns > 4 ? ceil_div(down, rows) * ceil_div(across, columns) : 1;
      if (clusters_that_fit(rows * columns) < needed) continue;
      const ClusterSchedule other = schedule_in({rows, columns}, shape, model, multiprocessors);
      if (other.estimate_ns < best.estimate_ns) best = other;
    }
  }
  return best;
}

}  // namespace photofinish::kernels
