// The time of warpgroup_tiles.cuh for 16-bit inputs, from five limits of the card. Large tiles meet that of
// the tensor cores, and small ones those of the way from the L2 cache.
//
// The constants are fitted to timings of the likely tilings and clusters on 1,693 shapes, most on an H100.
#pragma once

#include <cmath>
#include <initializer_list>

#include "kernels/matmul/tensor/tile_jobs.cuh"

namespace photofinish::kernels {

struct RingSize {
  int rows, columns, depth, stages;
  int fillings;  ///< Zero unless the tile is turned.
};

/// The longest of times that overlap, and a little more where others are close to it.
inline double overlapped(std::initializer_list<double> times, double sharpness) {
  double sum = 0;
  for (const double time : times) sum += std::pow(time, sharpness);
  return std::pow(sum, 1 / sharpness);
}

/// The copy engine asks for one cache line at a time, so a row that straddles two costs more. This is 0 if
/// the rows of a matrix begin on a line, and 1 if they do not even begin on a sector.
inline double straddling(int columns, double on_a_sector) {
  const int pitch = columns % piece_numbers<Half> == 0 ? columns : padded_pitch<Half>(columns);
  return pitch % box_columns == 0 ? 0 : pitch % 16 == 0 ? on_a_sector : 1;
}

inline double estimate_ns(MatmulShape shape, RingSize ring, Cluster cluster, Parts parts,
                          int multiprocessors) {
  const int jobs = tile_count(shape, ring.rows * cluster.down, ring.columns * cluster.across) * parts.count;
  const int at_once = std::min(jobs, clusters_that_fit(cluster.size())), waves = ceil_div(jobs, at_once);

  // What a block fetches for one step along K, and by how much its rows straddle cache lines.
  const double a = a_shares(shape, ring.rows, cluster).rows, a_straddling = straddling(shape.k, 0.28);
  const double b = 1.0 * ring.columns * Shares(ring.depth, cluster.down).rows / ring.depth;
  const double b_straddling = straddling(shape.n, 0.38);
  const double slow_zeros = shape.n < 2 * box_columns && shape.n % box_columns != 0 ? 2.5 * b : 0;
  // Lone blocks that ask for a line together get one answer from the cache. That works best in whole patches
  // of tiles, and ends when the blocks drift apart.
  const int down = ceil_div(shape.m, ring.rows);
  const bool in_step = cluster.size() == 1 && waves <= few_waves;
  const double requests = !in_step ? 1.77 : down <= 2 || down % low_patch == 0 ? 1 : 1.14;
  const double crowding = requests * std::sqrt(1.0 * at_once * cluster.size() / multiprocessors);
  const auto if_broadcast = [](int blocks) { return blocks > 1 ? 1.5 : 1; };

  const double area = ring.rows * ring.columns;
  const double multiplying_ns = area / 3740;
  const double fetching_ns =
      (a * (1 + 1.75 * a_straddling) + b * (1 + 1.75 * b_straddling) + slow_zeros) / 74.3;
  const double receiving_ns =
      (a * cluster.across * (1 + 1.94 * a_straddling) + b * cluster.down * (1 + 1.94 * b_straddling)) / 173;
  const double cache_ns =
      crowding * (a * if_broadcast(cluster.across) + b * if_broadcast(cluster.down)) / 81.2;
  const double refilling_ns = 1010.0 / ((ring.stages - 1) * ring.depth);
  // Traffic draws power, and so lowers the clock even where it is hidden.
  const double step_ns =
      overlapped({multiplying_ns, fetching_ns, receiving_ns, cache_ns, refilling_ns}, 8) + 0.069 * cache_ns;

  // The stores of all but the last tile are partly hidden.
  const double unhidden = ring.fillings == 0 ? 0.51 : 0.59;
  const double storing_ns =
      (1 + unhidden * (waves - 1)) * area / 11.2 + (parts.count == 1 ? 100 * waves * ring.fillings : 0);
  const double tiles_ns = waves * parts.depth * step_ns + storing_ns;
  const double memory_ns = (1.0 * shape.m + shape.n) * shape.k / (11.0 * multiprocessors);
  const double meeting_ns = cluster.size() > 1 ? 440 : 0;
  const double short_ring_ns = ring.stages < 4 ? 1020 : 0;
  return meeting_ns + short_ring_ns + overlapped({tiles_ns, memory_ns}, 4) + sum_parts_ns(shape, parts);
}

}  // namespace photofinish::kernels
