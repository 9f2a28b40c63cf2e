// The 3×3 median of a large image whose rows do not start on 16 bytes.
//
// Strips would shift every input and every output into place. Here the image is one long run of bytes, in
// aligned chunks. A chunk's outputs and their own row need no shift, and the rows above and below are the
// same run, one row's length away. That is wrong at the borders, which a second kernel then writes.
#include "kernels/common/early_launch.cuh"
#include "kernels/image/deep.hpp"
#include "kernels/image/frames.cuh"
#include "kernels/image/packed_row.cuh"
#include "kernels/image/pair_sorter.cuh"
#include "operators/median.hpp"

namespace photofinish::kernels {
namespace {

constexpr int chunk = sizeof(uint4), thread_chunks = 3, warps = 4;
/// At each end of the run, where a thread's loads would leave it.
constexpr int border_rows = 3;

/// The run as a rectangle of chunks, each line of which is a little shorter than a row of the image.
struct Lines {
  int row_bytes;
  int count;

  [[nodiscard]] HOST_DEVICE int pitch() const { return row_bytes / chunk * chunk; }
};

/// The columns of three samples, each sorted, for a chunk and a word on either side. A sample is the high
/// byte of its half of a word, so each word of the image gives two: for bytes 0 and 2, and for 1 and 3.
struct SortedColumns {
  uint32_t words[6][2][3];

  /// Those of the bytes at `position` and `position + 2` of the chunk.
  __device__ __forceinline__ uint32_t operator()(int position, int rank) const {
    const int word = (position + 4) / 4, byte = (position + 4) % 4;
    const uint32_t own = words[word][byte % 2][rank];
    return byte < 2 ? own : __funnelshift_r(own, words[word + 1][byte % 2][rank], 16);
  }
};

/// A row is WordsOver words and a few bytes longer than a line. A funnel shift counts modulo 32 bits, so a
/// shift by the whole row is one by those few bytes.
template <int Channels, int WordsOver>
__global__ void __launch_bounds__(warps* warp_size)
    median_chunks(const uint8_t* __restrict__ in, uint8_t* __restrict__ out, Lines lines, PairSorter sorter) {
  let_next_kernel_start();
  const int column = (blockIdx.x * warp_size + threadIdx.x % warp_size) * chunk, pitch = lines.pitch();
  const int top = (block_row() * warps + threadIdx.x / warp_size) * thread_chunks;
  if (column >= pitch || top >= lines.count) return;
  const std::ptrdiff_t first = row_start(min(top, lines.count - thread_chunks), pitch) + column + 2 * chunk;

  // Five chunks of each line, of which the compiler keeps what is used. Word 8 begins the thread's own.
  uint32_t words[thread_chunks + 2][20];
#pragma unroll
  for (int i = 0; i < 5 * (thread_chunks + 2); ++i) {
    const uint4 four = reinterpret_cast<const uint4*>(in + first + i / 5 * pitch)[i % 5 - 2];
    memcpy(&words[i / 5][i % 5 * 4], &four, sizeof four);
  }
#pragma unroll
  for (int y = 1; y <= thread_chunks; ++y) {
    SortedColumns columns;
#pragma unroll
    for (int i = 0; i < 6; ++i) {
      const uint32_t *above = &words[y - 1][7 + i - WordsOver], *below = &words[y + 1][7 + i + WordsOver];
      uint32_t odd[]{__funnelshift_l(above[-1], above[0], 8 * lines.row_bytes), words[y][7 + i],
                     __funnelshift_r(below[0], below[1], 8 * lines.row_bytes)};
      uint32_t even[]{odd[0] << 8, odd[1] << 8, odd[2] << 8};
      sorter.sort<3>(even, columns.words[i][0]);
      sorter.sort<3>(odd, columns.words[i][1]);
    }
    // Of three sorted columns, it is the median of the largest low, the median middle and the smallest high.
    const auto medians = [&](int position) {
      const int left = position - Channels, right = position + Channels;
      // In grey, positions 0 and 1 then share their first comparison.
      const int near = position % 2 == 0 ? right : left, far = position % 2 == 0 ? left : right;
      uint32_t three[]{
          __vimax3_u16x2(columns(left, 0), columns(position, 0), columns(right, 0)),
          sorter.median(columns(min(position, near), 1), columns(max(position, near), 1), columns(far, 1)),
          __vimin3_u16x2(columns(left, 2), columns(position, 2), columns(right, 2))};
      uint32_t sorted[3];
      sorter.sort<3>(three, sorted);
      return sorted[1];
    };
    const auto word = [&](int i) { return pick(medians(4 * i), medians(4 * i + 1), 1, 5, 3, 7); };
    *reinterpret_cast<uint4*>(out + first + y * pitch) = {word(0), word(1), word(2), word(3)};
  }
}

HOST_DEVICE int border_samples(ImageShape shape) {
  return 2 * (border_rows * shape.row_samples() + (shape.height - 2 * border_rows) * shape.channels);
}

/// The first half of the threads take the top and the left side, and the others mirror them.
template <int Channels>
__global__ void median_borders(const uint8_t* in, uint8_t* out, ImageShape shape) {
  in += frame_start(shape), out += frame_start(shape);
  const int thread = blockIdx.x * blockDim.x + threadIdx.x, half = border_samples(shape) / 2;
  if (thread >= 2 * half) return;
  const int nth = thread % half, length = shape.row_samples(), past_top = nth - border_rows * length;
  int row = past_top < 0 ? nth / length : border_rows + past_top / Channels;
  int sample = past_top < 0 ? nth % length : past_top % Channels;
  if (thread >= half) row = shape.height - 1 - row, sample = length - 1 - sample;
  const uint8_t median = Median<uint8_t, 3>()([&](int dx, int dy) {
    const int x = sample + dx * Channels;
    return in[row_start(inside<Border::replicate>(row + dy, shape.height), length) +
              (x >= 0 && x < length ? x : sample)];
  });
  wait_for_last_kernel();
  out[row_start(row, length) + sample] = median;
}

}  // namespace

bool suits_flat_median(ImageShape shape) {
  // In a smaller frame, too many samples lie on the borders.
  return shape.row_samples() % chunk != 0 && shape.width >= 256 && shape.height >= 256;
}

void median_flat(const uint8_t* in, uint8_t* out, ImageShape shape, Stream stream) {
  Lines lines{shape.row_samples()};
  lines.count = (shape.batch_samples() - 4 * chunk) / lines.pitch() - 2;
  const dim3 grid = grid_covering(lines.pitch(), lines.count, {warp_size * chunk, warps * thread_chunks});
  with_channels(shape, [&](auto channels) {
    with_constant<0, 3>(lines.row_bytes % chunk / 4, [&](auto words_over) {
      median_chunks<decltype(channels)::value, words_over()>
          <<<grid, warps * warp_size, 0, stream>>>(in, out, lines, {});
    });
    constexpr int threads = 256;
    launch_early(median_borders<channels()>, dim3(ceil_div(border_samples(shape), threads), 1, shape.frames),
                 threads, stream, in, out, shape);
  });
}

}  // namespace photofinish::kernels
