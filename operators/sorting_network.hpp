// Batcher's odd-even merge sort, laid out at compile time.
//
// Which values are compared does not depend on the data, so every lane of a vector or a warp can sort its
// own. Where only some of the results are used, the compiler drops the exchanges that lead to the others.
#pragma once

#include <array>
#include <utility>

#include "operators/shapes.hpp"

namespace photofinish {

/// Places in an array of values.
struct Wires {
  std::array<int, 49> at{};
  int size = 0;

  constexpr void add(int wire) { at[size++] = wire; }

  [[nodiscard]] constexpr Wires every_other(int first) const {
    Wires chosen;
    for (int i = first; i < size; i += 2) chosen.add(at[i]);
    return chosen;
  }
};

/// For `count` values that come in sorted runs of `run`.
struct SortingNetwork {
  std::array<std::pair<int, int>, 400> exchanges{};
  int size = 0;
  Wires ranked;  ///< Where the values are afterwards, smallest first.

  constexpr SortingNetwork(int count, int run) { ranked = sort(0, count / run, run); }

  // nvcc 12.0 mixes up the variables of a constexpr function that calls itself. So each depth of these
  // recursions has a function of its own, down to one that is never reached.
  template <int Depth>
  static constexpr int deeper = Depth < 8 ? Depth + 1 : Depth;

  template <int Depth = 0>
  constexpr Wires sort(int first, int runs, int run) {
    if (runs == 1) {
      Wires sorted;
      for (int i = 0; i < run; ++i) sorted.add(first + i);
      return sorted;
    }
    // Splitting after an even number lets windows that lie two runs apart share their first merges.
    const int left = runs == 2 ? 1 : round_up(runs / 2, 2);
    const Wires lower = sort<deeper<Depth>>(first, left, run);
    return merge(lower, sort<deeper<Depth>>(first + left * run, runs - left, run));
  }

  template <int Depth = 0>
  constexpr Wires merge(const Wires& a, const Wires& b) {
    if (a.size == 0) return b;
    if (b.size == 0) return a;
    Wires merged;
    if (a.size + b.size == 2) {
      exchanges[size++] = {a.at[0], b.at[0]};
      merged.add(a.at[0]);
      merged.add(b.at[0]);
      return merged;
    }
    const Wires evens = merge<deeper<Depth>>(a.every_other(0), b.every_other(0));
    const Wires odds = merge<deeper<Depth>>(a.every_other(1), b.every_other(1));
    for (int i = 0; i < evens.size; ++i) {
      merged.add(evens.at[i]);
      if (i >= odds.size) continue;
      merged.add(odds.at[i]);
      if (i + 1 < evens.size) exchanges[size++] = {odds.at[i], evens.at[i + 1]};
    }
    return merged;
  }
};

template <int Count, int Run = 1>
class Sorter {
 public:
  /// Scrambles `values` and fills `sorted`. `exchange(a, b)` leaves the smaller in `a`, the larger in `b`.
  template <class T, class Exchange>
  HOST_DEVICE static void sort(T* values, T* sorted, const Exchange& exchange) {
    run(values, sorted, exchange, std::make_index_sequence<steps>(), std::make_index_sequence<Count>());
  }

 private:
  static constexpr SortingNetwork network{Count, Run};
  static constexpr int steps = network.size;
  // Device code may read plain constants of the host, but not arrays of them.
  template <std::size_t Step>
  static constexpr int lower = network.exchanges[Step].first;
  template <std::size_t Step>
  static constexpr int upper = network.exchanges[Step].second;
  template <std::size_t Rank>
  static constexpr int place = network.ranked.at[Rank];

  template <class T, class Exchange, std::size_t... Step, std::size_t... Rank>
  HOST_DEVICE static void run(T* values, T* sorted, const Exchange& exchange, std::index_sequence<Step...>,
                              std::index_sequence<Rank...>) {
    [[maybe_unused]] const std::initializer_list<int> in_order{
        (exchange(values[lower<Step>], values[upper<Step>]), 0)...};
    ((sorted[Rank] = values[place<Rank>]), ...);
  }
};

}  // namespace photofinish
