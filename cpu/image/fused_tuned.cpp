// Fused stages, a row at a time. Each output row asks the layer beneath for the one or two rows that it
// needs, so the other rows are never read, and what passes between the stages stays in the cache.
#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "cpu/image/image.hpp"
#include "cpu/image/resize_picks.hpp"
#include "cpu/image/resize_rows.hpp"
#include "cpu/image/special.hpp"
#include "cpu/image/stages.hpp"

namespace photofinish::cpu {
namespace {

/// Hands out pieces of scratch memory. Given none, it only counts.
struct ScratchCursor {
  std::byte* take(std::size_t bytes) {
    const std::size_t offset = std::exchange(taken, taken + round_up<std::size_t>(bytes, 64));
    return first == nullptr ? nullptr : first + offset;
  }

  std::byte* first = nullptr;
  std::size_t taken = 0;
};

using Resizers = std::array<std::optional<RowResizer>, FusedStages::most_layers>;

/// What all threads share of each resize.
Resizers plan_resizes(const FusedStages& stages, ScratchCursor& scratch) {
  Resizers resizers;
  for (int i = 1; i <= stages.top; ++i) {
    const FusedLayer& layer = stages.layers[i];
    const auto clamped = [&](int x) { return std::clamp(x, 0, layer.picture.width); };
    const Resize resize{stages.layers[i - 1].shape, layer.picture};
    RowResizer& resizer = resizers[i].emplace(
        RowResizer{resize, {clamped(layer.left), clamped(layer.left + layer.shape.width)}});
    with_sample(layer.picture, [&]<class T>(T) {
      auto* room = reinterpret_cast<Pick<T>*>(scratch.take(sizeof(Pick<T>) * layer.picture.row_samples()));
      if (room != nullptr && has_room_for_picks(resizer.resize.in))
        resizer.picks = std::as_bytes(plan_picks(resizer.resize, resizer.columns, room));
    });
  }
  return resizers;
}

void recolour_run(FusedLayer::Recolouring step, const std::uint8_t* in, std::uint8_t* out, ImageShape row) {
  if (step.kind == StepKind::rgb) return rgb_run(in, out, row);
  if (step.kind == StepKind::gray)
    return row.depth == Depth::u8 ? gray_run(in, out, row.width)
                                  : pixels_run(deep_gray(row), in, out, row, 0);
  with_sample(row,
              [&]<class T>(T) { pixels_run(Threshold<T>{static_cast<T>(step.level)}, in, out, row, 0); });
}

/// The rows of one layer, for one thread.
class LayerRows : public RowSource {
 public:
  LayerRows(const FusedStages& stages, int index, const std::uint8_t* in,
            const std::optional<RowResizer>& resizer, RowSource* beneath, ScratchCursor& scratch)
      : layer_(stages.layers[index]),
        in_(in),
        is_nv12_(index == 0 && stages.from_nv12),
        resizer_(resizer),
        beneath_(beneath) {
    const auto take_lines = [&](bool needed, std::array<std::uint8_t*, 2>& lines) {
      for (std::uint8_t*& line : lines)
        line = reinterpret_cast<std::uint8_t*>(scratch.take(needed ? first_form().bytes() : 0));
    };
    take_lines(!is_the_input() && (index < stages.top || stages.in_planes), results_);
    take_lines(layer_.recolouring_count > 0, between_);
    if (resizer_)
      resizer_->lines = {scratch.take(line_bytes(resizer_->resize)),
                         scratch.take(line_bytes(resizer_->resize))};
  }

  const std::uint8_t* row(int y) override { return row(y, results_[y % 2]); }
  [[nodiscard]] const std::uint8_t* place_of(int y) const override {
    return is_the_input() ? input_row(y + layer_.top) : nullptr;
  }

  /// Returns `room`, unless the row is in the input as it stands.
  const std::uint8_t* row(int y, std::uint8_t* room) {
    const auto room_before = [&](int step) {
      return step == layer_.recolouring_count ? room : between_[step % 2];
    };
    const std::uint8_t* samples = picture_row(y + layer_.top, room_before(0));
    ImageShape form = first_form();
    for (int step = 0; step < layer_.recolouring_count; ++step) {
      recolour_run(layer_.recolourings[step], samples, room_before(step + 1), form);
      samples = room_before(step + 1);
      if (layer_.recolourings[step].kind == StepKind::gray) form.channels = 1;
    }
    return samples;
  }

 private:
  /// Of a row, before it is recoloured.
  [[nodiscard]] ImageShape first_form() const { return layer_.picture.with_size(layer_.shape.width, 1); }
  [[nodiscard]] std::ptrdiff_t bytes_of(int pixels) const {
    return row_start(pixels, layer_.picture.channels) * layer_.picture.sample_bytes();
  }
  [[nodiscard]] bool is_the_input() const { return !resizer_ && !is_nv12_ && layer_.recolouring_count == 0; }
  [[nodiscard]] const std::uint8_t* input_row(int y) const {
    return in_ + y * bytes_of(layer_.picture.width) + bytes_of(layer_.left);
  }

  const std::uint8_t* picture_row(int y, std::uint8_t* room) {
    if (resizer_) return padded_row(*resizer_, y, room);
    if (!is_nv12_) return input_row(y);
    const std::uint8_t* luma = in_ + row_start(y, layer_.picture.width) + layer_.left;
    const std::uint8_t* chroma = nv12_chroma_row(in_, layer_.picture, y) + layer_.left;
    const int odd = layer_.left % 2;  // Such a first pixel is the second of its pair.
    if (odd == 1) nv12_to_bgr(luma[0], chroma[-1], chroma[0], room);
    nv12_run(luma + odd, chroma + odd, room + bytes_of(odd), layer_.shape.width - odd);
    return room;
  }

  const std::uint8_t* padded_row(RowResizer& resizer, int y, std::uint8_t* room) {
    const auto pad = [&](int first, int end) {
      with_sample(layer_.picture, [&]<class T>(T) {
        std::fill(samples_of<T>(room + bytes_of(first)), samples_of<T>(room + bytes_of(end)),
                  padding_grey<T>);
      });
    };
    if (y < 0 || y >= layer_.picture.height || resizer.columns.size() == 0) {
      pad(0, layer_.shape.width);
    } else {
      pad(0, resizer.columns.begin - layer_.left);
      resize_row(resizer, *beneath_, y, room + bytes_of(resizer.columns.begin - layer_.left));
      pad(resizer.columns.end - layer_.left, layer_.shape.width);
    }
    return room;
  }

  const FusedLayer& layer_;
  const std::uint8_t* in_;
  bool is_nv12_;
  std::optional<RowResizer> resizer_;
  RowSource* beneath_;
  std::array<std::uint8_t*, 2> results_{};  ///< For an even row and an odd one.
  std::array<std::uint8_t*, 2> between_{};  ///< For the recolourings, in turn.
};

/// One thread's layers.
class LayerStack {
 public:
  LayerStack(const FusedStages& stages, const std::uint8_t* in, const Resizers& resizers,
             ScratchCursor& scratch) {
    for (int i = 0; i <= stages.top; ++i)
      top_ = &layers_[i].emplace(stages, i, in, resizers[i], top_, scratch);
  }
  LayerStack(const LayerStack&) = delete;
  LayerStack& operator=(const LayerStack&) = delete;

  [[nodiscard]] LayerRows& top() const { return *top_; }

 private:
  std::array<std::optional<LayerRows>, FusedStages::most_layers> layers_;
  LayerRows* top_ = nullptr;
};

std::size_t thread_bytes(const FusedStages& stages, const Resizers& resizers) {
  ScratchCursor counted;
  const LayerStack stack(stages, nullptr, resizers, counted);
  return counted.taken;
}

void write_band(const FusedStages& stages, LayerRows& top, Output out, Range rows) {
  const ImageShape shape = stages.out();
  const PixelOperator normalize = normalizer(shape, stages.normalization, stages.in_halves);
  const auto value_bytes = static_cast<int>(stages.out_bytes() / shape.samples());
  for (int y = rows.begin; y < rows.end; ++y) {
    if (stages.in_planes) {
      pixels_run(normalize, top.row(y), &out[row_start(y, shape.width) * value_bytes], shape,
                 row_start(shape.height, shape.width));
    } else {
      std::uint8_t* to = &out[row_start(y, shape.row_bytes())];
      if (const std::uint8_t* row = top.row(y, to); row != to) std::memcpy(to, row, shape.row_bytes());
    }
  }
}

}  // namespace

std::size_t fused_tuned_scratch(const FusedStages& stages) {
  ScratchCursor shared;
  const Resizers resizers = plan_resizes(stages, shared);
  return shared.taken + omp_get_max_threads() * thread_bytes(stages, resizers);
}

void fused_tuned(Input in, Output out, const FusedStages& stages, std::span<std::byte> scratch) {
  ScratchCursor shared{scratch.data()};
  const Resizers resizers = plan_resizes(stages, shared);
  const std::size_t bytes_each = thread_bytes(stages, resizers);
  const int threads = omp_get_max_threads();
  const int height = stages.out().height;
  for_each_band(height, row_start(height, stages.layers[0].shape.row_samples() + stages.out().row_samples()),
                [&](Range band) {
                  // Where each thread has a frame of its own, `threads` is 1, and the scratch memory is this
                  // thread's alone.
                  ScratchCursor own{scratch.data(),
                                    shared.taken + omp_get_thread_num() % threads * bytes_each};
                  write_band(stages, LayerStack(stages, in.data(), resizers, own).top(), out, band);
                });
}

void resize_tuned(Input in, Output out, const FusedStages& resize, std::span<std::byte> scratch) {
  const FusedLayer& layer = resize.layers[1];
  if (layer.across.step == 2 && layer.down.step == 2 && layer.shape.depth != Depth::f32)
    return halve(in, out, layer.shape);
  fused_tuned(in, out, resize, scratch);
}

}  // namespace photofinish::cpu
