// The grids and blocks that a kernel may expect, from the indices that it reads and the numbers in its file.
#include <algorithm>
#include <cmath>

#include "app/user/kernels/candidate_call.hpp"

namespace photofinish::user {
namespace {

template <class T>
void add_once(std::vector<T>& list, const T& item) {
  const auto same = [&](const T& each) {
    if constexpr (std::is_same_v<T, Block>)
      return each.x == item.x && each.y == item.y;
    else
      return each == item;
  };
  if (std::ranges::none_of(list, same)) list.push_back(item);
}

class GeometryList {
 public:
  GeometryList(const Callee& callee, const CallScope& scope)
      : callee_(callee),
        traits_(callee.kernel.traits),
        layout_(scope.covered()),
        reach_(scope.declared.reach) {
    columns_ = scope.name_for(layout_.width);
    rows_ = scope.covered().sides.size() > 1 ? scope.name_for(layout_.height) : "1";
  }

  /// One thread for each output.
  void add_usual() { add({callee_.block, callee_.block, columns_, rows_}, 0); }

  void add_likely() {
    const bool two_dimensions = rows_ != "1" && traits_.block_y;
    int block_doubt = 0;
    for (const Block block : blocks()) {
      two_dimensions ? add_2d_grids(block, block_doubt) : add_1d_grids(block, block_doubt);
      block_doubt += block_doubt == 0 ? 2 : 1;
    }
  }

  std::vector<LaunchGeometry> geometries;

 private:
  [[nodiscard]] std::vector<int> numbers_within(int least, int most) const {
    std::vector<int> found;
    for (const int number : callee_.numbers) {
      if (number >= least && number <= most && found.size() < 4) add_once(found, number);
    }
    return found;
  }

  [[nodiscard]] std::vector<Block> blocks() const {
    if (callee_.own) return {{callee_.own->block[0], callee_.own->block[1]}};
    const Block usual = callee_.block;
    if (callee_.block_is_set) return {traits_.thread_y ? usual : Block{usual.x * usual.y, 1}};
    if (!traits_.thread_x && !traits_.thread_y) return {{1, 1}};
    std::vector<Block> blocks;
    if (traits_.thread_y) {
      blocks = {{16, 16}};
      for (const int side : numbers_within(2, 32)) add_once(blocks, {side, side});
      for (const Block block : {Block{32, 32}, {32, 8}, {8, 8}, {32, 16}}) add_once(blocks, block);
      return blocks;
    }
    // Never a single warp, which would hide a missing barrier.
    blocks = {{traits_.most_threads > 0 ? traits_.most_threads : 256, 1}};
    for (const int threads : numbers_within(64, 1024)) add_once(blocks, {threads, 1});
    for (const int threads : {1024, 512, 256, 128, 64}) add_once(blocks, {threads, 1});
    return blocks;
  }

  [[nodiscard]] std::vector<Block> tiles_for(Block block) const {
    // From the largest down: a tile that is too large leaves outputs out, and one that is too small may
    // fault.
    std::vector<int> sides = numbers_within(block.y > 1 ? block.x : 8, 256);
    std::vector<Block> tiles;
    if (block.y > 1 || callee_.kernel.resources.shared_bytes == 0) tiles = {block};
    for (const Block tile : tiles_as_launched()) add_once(tiles, tile);
    if (sides.size() > 1 && block.y == 1) add_once(tiles, {sides[1], sides[0]});
    std::ranges::sort(sides, std::greater());
    for (const int side : sides) add_once(tiles, {side, side});
    const int side = block.y > 1 ? block.x : static_cast<int>(std::sqrt(block.x));
    add_once(tiles, {side, side});
    add_once(tiles, block);
    // A thread for each input of a tile, halo included, leaves fewer outputs than threads.
    if (const int halo = 2 * reach_;
        callee_.kernel.resources.shared_bytes + int{traits_.dynamic_shared} > 0 &&
        halo < std::min(block.x, block.y))
      add_once(tiles, {block.x - halo, block.y - halo});
    return tiles;
  }

  /// Tiles implied by the file's own launch: each size / grid.
  [[nodiscard]] std::vector<Block> tiles_as_launched() const {
    std::vector<int> sizes;
    for (const auto& value :
         callee_.own ? callee_.own->arguments : std::vector<std::optional<std::int64_t>>()) {
      if (value >= 1 && value < 1 << 30) add_once(sizes, static_cast<int>(value.value()));
    }
    std::vector<Block> tiles;
    for (const int across : sizes) {
      const Dim3 grid = callee_.own.value().grid.value();
      for (const int down : sizes) {
        if (across % grid[0] == 0 && down % grid[1] == 0 && grid[0] > 1)
          tiles.push_back({across / grid[0], down / grid[1]});
      }
    }
    return tiles;
  }

  void add_2d_grids(Block block, int doubt) {
    for (const Block tile : tiles_for(block)) {
      add({block, tile, columns_, rows_}, doubt);
      add({block, tile, rows_, columns_}, doubt + 1);
      if (layout_.channels > 1) add({block, tile, columns_ + " * channels", rows_}, doubt + 1);
      doubt += 2;
      if (callee_.source.outputs_per_block) return;
    }
  }

  void add_1d_grids(Block block, int doubt) {
    const std::string all = rows_ == "1" ? columns_ : columns_ + " * " + rows_;
    for (const int each : {1, 2, 4}) {
      const Block tile{block.x * block.y * each, 1};
      add({block, tile, all}, doubt + 2 * (each / 2));
      if (layout_.channels > 1) add({block, tile, all + " * channels"}, doubt + 2 * (each / 2) + 1);
      if (callee_.source.outputs_per_block) return;
    }
    if (rows_ == "1") return;
    // A block for each row or column, or for each few.
    for (const std::string& side : {rows_, columns_}) {
      add({block, {block.y, 1}, side}, doubt + 3);
      add({block, {block.x, 1}, side}, doubt + 4);
    }
  }

  void add(LaunchGeometry geometry, int doubt) {
    const KernelSource& source = callee_.source;
    if (const auto& tile = source.outputs_per_block)
      geometry.tile = geometry.down == "1" ? Block{tile->x * tile->y, 1} : *tile;
    if (!source.call && !traits_.block_x && !traits_.block_y) geometry.across = geometry.down = "1";
    // Two floats a thread in 1-D; in 2-D, two tiles of doubles or one with a halo.
    const int enough_bytes = geometry.block.x * geometry.block.y * (rows_ == "1" ? 8 : 16);
    const std::optional<int> own_bytes = callee_.own ? callee_.own->shared_bytes : std::nullopt;
    geometry.shared_bytes =
        source.shared_bytes.value_or(own_bytes.value_or(traits_.dynamic_shared ? enough_bytes : 0));
    // A third dimension is for an image's channels.
    if (callee_.own)
      geometry.block_layers = callee_.own->block[2];
    else if (traits_.thread_z && !traits_.block_z && !source.call)
      geometry.block_layers = static_cast<int>(layout_.channels);
    if (traits_.block_z && layout_.channels > geometry.block_layers && !source.call)
      geometry.layers = "channels";
    geometry.doubt = doubt;
    const auto shape_key = [](const LaunchGeometry& each) {
      const bool one_block = each.across == "1";
      return std::tuple(each.block.x, each.block.y, one_block ? 0 : each.tile.x, one_block ? 0 : each.tile.y,
                        each.across, each.down);
    };
    if (std::ranges::count(geometries, shape_key(geometry), shape_key) == 0) geometries.push_back(geometry);
  }

  const Callee& callee_;
  PtxTraits traits_;
  BufferShape layout_;
  int reach_;
  std::string columns_;
  std::string rows_;
};

}  // namespace

std::optional<LaunchGeometry> literal_geometry(const Callee& callee) {
  if (!callee.own || !callee.own->grid) return std::nullopt;
  const Dim3 block = callee.own->block;
  const Dim3 grid = *callee.own->grid;
  return LaunchGeometry{{block[0], block[1]},
                        {1, 1},
                        std::to_string(grid[0]),
                        std::to_string(grid[1]),
                        callee.source.shared_bytes.value_or(callee.own->shared_bytes.value_or(0)),
                        0,
                        std::to_string(grid[2]),
                        block[2]};
}

std::vector<LaunchGeometry> plausible_geometries(const Callee& callee, const CallScope& scope) {
  GeometryList list(callee, scope);
  if (callee.source.call) {
    list.add_usual();
  } else {
    list.add_likely();
  }
  return std::move(list.geometries);
}

}  // namespace photofinish::user
