// Erosion and dilation with a wide window, in a few comparisons for each sample.
//
// A group of neighbouring windows has most of its samples in common. Their least is found once; each output
// adds only the running least of what lies before the common part, and of what lies after it.
//
// That works on whole words where the window runs across them. So a block first goes down the columns, and
// writes the result to shared memory transposed. A word then holds one sample of several rows, and the same
// code goes along those.
#include "kernels/image/deep.hpp"
#include "kernels/image/frames.cuh"
#include "kernels/image/least.cuh"

namespace photofinish::kernels {
namespace {

constexpr int fewest_threads = 128, most_threads = 512;
constexpr int word_rows = 16;

/// All the samples of a word. Bytes take two comparisons, one of them shifted up by a byte.
template <class T>
struct Lanes {
  uint32_t high, low;

  __device__ __forceinline__ static Lanes of(uint32_t word) { return {word, word << 8}; }
  __device__ __forceinline__ uint32_t word() const {
    return sizeof(T) == 1 ? pick(high, low, 5, 1, 7, 3) : high;
  }
  __device__ __forceinline__ Lanes with(Lanes other) const {
    return {least<T>(high, other.high), least<T>(low, other.low)};
  }
};

/// results[i · Stride] becomes the least of at(i) to at(i + window − 1). The window is larger than the group.
template <class T, int Group, int Stride, class At>
__device__ __forceinline__ void slide(int window, const At& at, uint32_t* results) {
  // With no branch between them, the loads are all in flight together. To take a sample twice does no harm.
  uint32_t first[Group], middle[Group], last[Group];
#pragma unroll
  for (int i = 0; i < Group; ++i)
    first[i] = at(i), middle[i] = at(min(Group + i, window - 1)), last[i] = at(window - 1 + i);
  Lanes<T> before[Group];
  before[Group - 1] = Lanes<T>::of(first[Group - 1]);
#pragma unroll
  for (int i = 0; i < Group - 1; ++i) before[Group - 1] = before[Group - 1].with(Lanes<T>::of(middle[i]));
#pragma unroll 8
  for (int i = 2 * Group - 1; i < window; ++i)
    before[Group - 1] = before[Group - 1].with(Lanes<T>::of(at(i)));
#pragma unroll
  for (int i = Group - 2; i >= 0; --i) before[i] = before[i + 1].with(Lanes<T>::of(first[i]));
  Lanes<T> after = before[Group - 1];
  results[0] = before[0].word();
#pragma unroll
  for (int i = 1; i < Group; ++i) {
    after = after.with(Lanes<T>::of(last[i]));
    results[i * Stride] = before[i].with(after).word();
  }
}

/// Sample `lane` of each of so many words as one word holds samples.
template <class T>
__device__ __forceinline__ uint32_t transposed(const uint32_t* words, int lane) {
  if (sizeof(T) == 4) return words[0];
  if (sizeof(T) == 2) return pick(words[0], words[1], 2 * lane, 2 * lane + 1, 2 * lane + 4, 2 * lane + 5);
  const int pair = lane / 2 * 2, odd = lane % 2 * 2;
  return pick(pick(words[0], words[1], pair, pair + 4, pair + 1, pair + 5),
              pick(words[2], words[3], pair, pair + 4, pair + 1, pair + 5), odd, odd + 1, odd + 4, odd + 5);
}

template <class T, int Channels>
struct Tiling {
  static constexpr int lanes = 4 / sizeof(T);
  static constexpr int rows = word_rows * lanes;
  static constexpr int pixels = Channels == 1 ? 256 : 96;
  static constexpr int samples = pixels * Channels;
  static constexpr int staging_pitch = samples + 16 / sizeof(T);
  /// Odd, so that the rows of words begin in different banks.
  static constexpr int pitch = samples + 2 * round_up(max_morphology_window / 2 * Channels, 4) + 1;
};

template <class T, int Channels, int Group>
__device__ __forceinline__ void go_down(const T* in, ImageShape shape, int window, uint32_t flip, int first,
                                        int y, uint32_t* column) {
  using Tile = Tiling<T, Channels>;
  const int length = shape.row_samples(), top = y - window / 2;
  uint32_t words[Group];
  if (first + Tile::lanes <= 0 || first >= length) {
    // What lies past a side only repeats a sample that is in the window anyway.
#pragma unroll
    for (uint32_t& word : words) word = is_float<T> ? __float_as_uint(INFINITY) : 0xffffffff;
  } else if (length % Tile::lanes == 0 && top >= 0 && top + Group + window - 1 <= shape.height) {
    const uint32_t* from = reinterpret_cast<const uint32_t*>(in + row_start(top, length) + first);
    const unsigned step = length / Tile::lanes;
    slide<T, Group, 1>(window, [&](int i) { return from[i * step] ^ flip; }, words);
  } else if (length % Tile::lanes == 0) {
    const uint32_t* from = reinterpret_cast<const uint32_t*>(in + first);
    const int step = length / Tile::lanes;
    slide<T, Group, 1>(
        window, [&](int i) { return from[row_start(min(max(top + i, 0), shape.height - 1), step)] ^ flip; },
        words);
  } else {
    // Rows that do not start on a word are read sample by sample.
    int sources[Tile::lanes];
    for (int i = 0; i < Tile::lanes; ++i)
      sources[i] = sample_inside<Border::replicate>(first + i, shape.width, Channels);
    const auto gathered = [&](int i) {
      const T* row = in + row_start(min(max(top + i, 0), shape.height - 1), length);
      T samples[Tile::lanes];
      for (int j = 0; j < Tile::lanes; ++j) samples[j] = row[sources[j]];
      uint32_t word;
      memcpy(&word, samples, sizeof word);
      return word ^ flip;
    };
    slide<T, Group, 1>(window, gathered, words);
  }
#pragma unroll
  for (int i = 0; i < Group; ++i)
    column[i / Tile::lanes * Tile::pitch + i % Tile::lanes] =
        transposed<T>(words + i / Tile::lanes * Tile::lanes, i % Tile::lanes);
}

template <class T, int Channels, int Group>
__device__ __forceinline__ void go_along(const uint32_t* row, int window, uint32_t flip, T* out, int pitch,
                                         int rows, int samples) {
  constexpr int lanes = 4 / sizeof(T), count = Group * Channels;
  constexpr int piece_words = Group * sizeof(T) < 16 ? Group * sizeof(T) / 4 : 4;
  struct alignas(4 * piece_words) Piece {
    uint32_t word[piece_words];
  };
  uint32_t words[count];
#pragma unroll
  for (int channel = 0; channel < Channels; ++channel)
    slide<T, Group, Channels>(window, [&](int i) { return row[i * Channels + channel]; }, words + channel);
#pragma unroll
  for (int lane = 0; lane < lanes; ++lane) {
    if (lane >= rows) return;
#pragma unroll
    for (int i = 0; i < count / lanes / piece_words; ++i) {
      Piece piece;
#pragma unroll
      for (int j = 0; j < piece_words; ++j)
        piece.word[j] = transposed<T>(words + (i * piece_words + j) * lanes, lane) ^ flip;
      if (i * piece_words * lanes < samples)
        reinterpret_cast<Piece*>(out + row_start(lane, pitch))[i] = piece;
    }
  }
}

// Left to itself, the widest grey kernel takes so many registers that a third fewer threads fit.
template <class T, int Channels, int Group>
__global__ void __launch_bounds__(most_threads, Channels == 1 && Group == 16 ? 2 : 0)
    erode_tiles(const T* __restrict__ in, T* __restrict__ out, ImageShape shape, int window, uint32_t flip) {
  using Tile = Tiling<T, Channels>;
  __shared__ uint32_t tile[word_rows][Tile::pitch];
  in += frame_start(shape), out += frame_start(shape);
  const int reach = window / 2 * Channels, margin = round_up(reach, Tile::lanes);
  const int left = blockIdx.x * Tile::samples, top = block_row(shape) * Tile::rows;

  const int columns =
      (min(Tile::samples, round_up(shape.row_samples() - left, Tile::lanes)) + 2 * margin) / Tile::lanes;
  for (int item = threadIdx.x; item < columns * (Tile::rows / Group); item += blockDim.x) {
    const int x = item % columns * Tile::lanes, y = item / columns * Group;
    if (top + y < shape.height)
      go_down<T, Channels, Group>(in, shape, window, flip, left - margin + x, top + y,
                                  &tile[y / Tile::lanes][x]);
  }
  __syncthreads();
  // Rows that do not start on 16 bytes are put together in shared memory, and leave it sample by sample.
  extern __shared__ uint4 staging_memory[];
  T* const staging = reinterpret_cast<T*>(staging_memory);
  const bool staged = shape.row_bytes() % 16 != 0;
  const int length = shape.row_samples(), pitch = staged ? Tile::staging_pitch : length;
  T* const corner = out + row_start(top, length) + left;
  // A warp's lanes lie so that they read different banks, and write whole sectors.
  constexpr int groups_across = Group < 16 ? 32 / Group : 2, rows_down = 32 / groups_across;
  for (int item = threadIdx.x; item < word_rows * (Tile::pixels / Group); item += blockDim.x) {
    const int lane = item % warp_size, warp = item / warp_size, stacked = word_rows / rows_down;
    const int row = warp % stacked * rows_down + lane / groups_across;
    const int x = (warp / stacked * groups_across + lane % groups_across) * Group * Channels;
    const int y = row * Tile::lanes;
    if (left + x < length)
      go_along<T, Channels, Group>(&tile[row][x + margin - reach], window, flip,
                                   (staged ? staging : corner) + row_start(y, pitch) + x, pitch,
                                   shape.height - top - y, length - left - x);
  }
  if (!staged) return;
  __syncthreads();
  for (int y = threadIdx.x / warp_size; y < min(Tile::rows, shape.height - top);
       y += blockDim.x / warp_size) {
#pragma unroll
    for (int step = 0; step < Tile::samples; step += warp_size) {
      if (const int x = step + threadIdx.x % warp_size; left + x < length)
        corner[row_start(y, length) + x] = staging[y * Tile::staging_pitch + x];
    }
  }
}

template <class T, int Channels>
void launch(const T* in, T* out, ImageShape shape, Morphology morphology, Stream stream) {
  using Tile = Tiling<T, Channels>;
  const int window = morphology.window;
  const auto kernel = window > 16  ? erode_tiles<T, Channels, 16>
                      : window > 8 ? erode_tiles<T, Channels, 8>
                                   : erode_tiles<T, Channels, 4>;
  const dim3 grid = grid_covering(shape.row_samples(), shape, {Tile::samples, Tile::rows});
  // Small blocks wait less at their barriers, if there are enough of them to fill the card.
  int threads = most_threads;
  while (threads > fewest_threads &&
         size_t{grid.x} * grid.y * grid.z * threads > size_t{1024} * multiprocessor_count())
    threads /= 2;
  const int staging_bytes = shape.row_bytes() % 16 == 0 ? 0 : Tile::rows * Tile::staging_pitch * sizeof(T);
  kernel<<<grid, threads, staging_bytes, stream>>>(in, out, shape, window, flip_for<T>(morphology));
}

}  // namespace

void morphology_wide(const uint8_t* in, uint8_t* out, ImageShape shape, Morphology morphology,
                     Stream stream) {
  with_sample(shape, [&]<class T>(T) {
    (shape.channels == 1 ? launch<T, 1> : launch<T, 3>)(samples_of<T>(in), samples_of<T>(out), shape,
                                                        morphology, stream);
  });
}

}  // namespace photofinish::kernels
