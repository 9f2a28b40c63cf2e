#include "app/images/tiff.hpp"

#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <limits>
#include <map>
#include <memory>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>
#include <optional>
#include <span>

#include "app/support/text.hpp"

namespace photofinish::tiff {
namespace {

using File = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

void require_intact(bool holds) {
  if (!holds) throw Error("the TIFF file is damaged or cut short; copy or download it again");
}

File open_tiff(const std::filesystem::path& path) {
  // By default libtiff prints its complaints. Before version 4.5, only the whole process can turn that off.
  [[maybe_unused]] static const auto handlers =
      std::pair(TIFFSetErrorHandler(nullptr), TIFFSetWarningHandler(nullptr));
  File file(TIFFOpen(path.c_str(), "r"), TIFFClose);
  require_intact(file != nullptr);
  return file;
}

template <class T>
T tag(TIFF* file, std::uint32_t name, T otherwise = 0) {
  TIFFGetFieldDefaulted(file, name, &otherwise);
  return otherwise;
}

/// How a page's samples are stored.
struct Storage {
  explicit Storage(TIFF* file)
      : bands(tag<std::uint16_t>(file, TIFFTAG_SAMPLESPERPIXEL)),
        bits(tag<std::uint16_t>(file, TIFFTAG_BITSPERSAMPLE)),
        format(tag<std::uint16_t>(file, TIFFTAG_SAMPLEFORMAT)),
        photometric(tag<std::uint16_t>(file, TIFFTAG_PHOTOMETRIC,
                                       bands < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB)),
        planar(tag<std::uint16_t>(file, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {
    if (format == SAMPLEFORMAT_VOID) format = SAMPLEFORMAT_UINT;
  }

  [[nodiscard]] bool is_grey() const {
    return photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_MINISWHITE ||
           photometric == PHOTOMETRIC_LOGL;
  }
  [[nodiscard]] int channels() const { return is_grey() ? 1 : 3; }
  [[nodiscard]] bool is_packed() const { return bits % 8 != 0; }

  /// OpenCV's type for a sample. It has none for unsigned 32-bit ones, which pass as signed.
  [[nodiscard]] int depth() const {
    if (format == SAMPLEFORMAT_UINT && bits <= 16) return bits <= 8 ? CV_8U : CV_16U;
    static const std::map<std::pair<int, int>, int> depths{
        {{SAMPLEFORMAT_UINT, 32}, CV_32S},   {{SAMPLEFORMAT_INT, 8}, CV_8S},
        {{SAMPLEFORMAT_INT, 16}, CV_16S},    {{SAMPLEFORMAT_INT, 32}, CV_32S},
        {{SAMPLEFORMAT_IEEEFP, 16}, CV_16F}, {{SAMPLEFORMAT_IEEEFP, 32}, CV_32F},
        {{SAMPLEFORMAT_IEEEFP, 64}, CV_64F}};
    const auto found = depths.find({format, bits});
    if (found == depths.end())
      throw Error(fmt::format(
          "its kind of {}-bit sample is not supported; save it with 16-bit or float samples", bits));
    return found->second;
  }

  int bands;
  int bits;
  int format;
  int photometric;
  bool planar;
};

cv::Size checked_size(std::uint64_t width, std::uint64_t height) {
  require_intact(width > 0 && height > 0);
  if (std::max(width, height) > 1 << 20 || width * height > 1 << 30)
    throw Error("an image may have at most 2^30 pixels, and 2^20 a side; scale it down");
  return {static_cast<int>(width), static_cast<int>(height)};
}

/// Samples of 1 to 15 bits follow each other with no gap, highest bit first. A row starts on a whole byte.
cv::Mat unpacked(const cv::Mat& bytes, int samples_in_a_row, const Storage& storage) {
  cv::Mat samples = cv::Mat::zeros(bytes.rows, samples_in_a_row, CV_16U);
  for (int y = 0; y < bytes.rows; ++y) {
    const std::uint8_t* next = bytes.ptr(y);
    std::uint32_t held = 0;
    int bits_held = 0;
    for (std::uint16_t& sample : std::span(samples.ptr<std::uint16_t>(y), samples_in_a_row)) {
      for (; bits_held < storage.bits; bits_held += 8) held = (held << 8) | *next++;
      bits_held -= storage.bits;
      sample = (held >> bits_held) & ((1U << storage.bits) - 1);
    }
  }
  if (storage.bits < 8) samples.convertTo(samples, CV_8U, 255.0 / ((1 << storage.bits) - 1));
  return samples;
}

/// The strip or tile that covers `area` in one plane, as a row of samples for each of its rows.
cv::Mat read_block(TIFF* file, const Storage& storage, cv::Rect area, int plane) {
  const std::int64_t samples = std::int64_t{area.width} * (storage.planar ? 1 : storage.bands);
  const std::int64_t row_bytes = (samples * storage.bits + 7) / 8;
  require_intact(std::max(samples, row_bytes) <= std::numeric_limits<int>::max());
  cv::Mat block = storage.is_packed() ? cv::Mat(area.height, static_cast<int>(row_bytes), CV_8U)
                                      : cv::Mat(area.height, static_cast<int>(samples), storage.depth());
  const tmsize_t wanted = row_bytes * area.height;
  const tmsize_t read =
      TIFFIsTiled(file) != 0
          ? TIFFReadEncodedTile(file, TIFFComputeTile(file, area.x, area.y, 0, plane), block.data, wanted)
          : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, area.y, plane), block.data, wanted);
  require_intact(read == wanted);
  return storage.is_packed() ? unpacked(block, static_cast<int>(samples), storage) : block;
}

/// Puts the block's bands that are wanted into their channels: red comes first in the file, and last in
/// OpenCV.
void place_block(const cv::Mat& block, const Storage& storage, int plane, cv::Mat& place) {
  const int bands = storage.planar ? 1 : storage.bands;
  std::vector<int> from_to;
  for (int band = 0; band < std::min(bands, place.channels()); ++band)
    from_to.insert(from_to.end(), {band, place.channels() - 1 - plane - band});
  const cv::Mat inside = block.reshape(bands)(cv::Rect({}, place.size()));
  cv::mixChannels(&inside, 1, &place, 1, from_to.data(), from_to.size() / 2);
}

/// Grey and RGB pages, with their values as they are.
cv::Mat read_samples(TIFF* file, const Storage& storage, cv::Size size) {
  require_intact(storage.bands >= storage.channels() && storage.bits > 0);
  const bool tiled = TIFFIsTiled(file) != 0;
  const cv::Size step =
      tiled ? checked_size(tag<std::uint32_t>(file, TIFFTAG_TILEWIDTH),
                           tag<std::uint32_t>(file, TIFFTAG_TILELENGTH))
            : checked_size(size.width, std::min<std::uint32_t>(
                                           size.height, tag<std::uint32_t>(file, TIFFTAG_ROWSPERSTRIP)));
  cv::Mat pixels(size, CV_MAKETYPE(storage.depth(), storage.channels()));
  for (int plane = 0; plane < (storage.planar ? storage.channels() : 1); ++plane) {
    for (int y = 0; y < size.height; y += step.height) {
      for (int x = 0; x < size.width; x += step.width) {
        // A tile is whole at the image's edge, and a strip is not.
        const cv::Rect whole({x, y}, step);
        const cv::Rect inside = whole & cv::Rect({}, size);
        cv::Mat place = pixels(inside);
        place_block(read_block(file, storage, tiled ? whole : inside, plane), storage, plane, place);
      }
    }
  }
  return pixels;
}

/// Palette, CMYK, YCbCr and Lab pages, which libtiff turns into 8-bit RGB.
cv::Mat read_colours(TIFF* file, cv::Size size, int orientation) {
  std::array<char, 1024> why{};
  if (TIFFRGBAImageOK(file, why.data()) == 0)
    throw Error(fmt::format("libtiff says \"{}\"; save it as grey or RGB", why.data()));
  cv::Mat pixels(size, CV_8UC4);
  // Asked for the orientation that the page has, it leaves the rows as they are stored.
  require_intact(TIFFReadRGBAImageOriented(file, size.width, size.height, pixels.ptr<std::uint32_t>(),
                                           orientation, 1) != 0);
  cv::cvtColor(cv::Mat(pixels), pixels, cv::COLOR_RGBA2BGR);
  return pixels;
}

/// GDAL's tag, in which maps and satellite images name the value that stands for no data.
std::optional<double> no_data_value(TIFF* file) {
  constexpr std::uint32_t gdal_nodata = 42113;
  const TIFFField* field = TIFFFindField(file, gdal_nodata, TIFF_ASCII);
  if (field == nullptr) return std::nullopt;
  char* text = nullptr;
  std::uint32_t length = 0;  // A libtiff that does not know the tag gives its length too.
  const int found = TIFFFieldPassCount(field) != 0 ? TIFFGetField(file, gdal_nodata, &length, &text)
                                                   : TIFFGetField(file, gdal_nodata, &text);
  if (found == 0 || text == nullptr) return std::nullopt;
  const std::string_view digits = length > 0 ? std::string_view(text, length) : std::string_view(text);
  return parse_number<double>(digits.substr(0, digits.find('\0')));
}

/// From what the file stores to what it means.
void interpret(TIFF* file, const Storage& storage, cv::Mat& pixels) {
  const bool is_unsigned = storage.format == SAMPLEFORMAT_UINT;
  if (!is_unsigned || storage.bits > 16) {
    if (pixels.depth() != CV_32F) pixels.convertTo(pixels, storage.bits > 16 ? CV_64F : CV_32F);
    cv::Mat values = pixels.reshape(1);
    if (is_unsigned) cv::add(values, 0x1p32, values, values < 0);
    if (const auto none = no_data_value(file))
      values.setTo(std::numeric_limits<double>::quiet_NaN(), values == *none);
  }
  if (storage.photometric == PHOTOMETRIC_LOGLUV) {
    cv::cvtColor(pixels, pixels, cv::COLOR_BGR2RGB);  // Its bands are X, Y and Z, and have been reversed.
    cv::cvtColor(pixels, pixels, cv::COLOR_XYZ2BGR);
  }
  if (storage.photometric == PHOTOMETRIC_MINISWHITE) {
    double black_plus_white = storage.format == SAMPLEFORMAT_IEEEFP ? 1 : -1;
    if (is_unsigned) black_plus_white = std::exp2(std::max(storage.bits, 8)) - 1;
    pixels = black_plus_white - pixels;
  }
}

/// Orientations 1 to 4 are mirrorings, and 5 to 8 the same after a transposition.
void turn_upright(cv::Mat& pixels, int orientation) {
  if (orientation >= ORIENTATION_LEFTTOP) pixels = pixels.t();
  constexpr std::array flip_codes{1, -1, 0};  // Left to right, both ways, and top to bottom.
  if (const int mirroring = (orientation - 1) % 4; mirroring > 0)
    cv::flip(pixels, pixels, flip_codes.at(mirroring - 1));
}

int bands_left_out(TIFF* file, const Storage& storage) {
  std::uint16_t count = 0;
  std::uint16_t* kinds = nullptr;
  TIFFGetField(file, TIFFTAG_EXTRASAMPLES, &count, &kinds);
  const auto alphas = count - std::ranges::count(std::span(kinds, count), EXTRASAMPLE_UNSPECIFIED);
  return storage.bands - storage.channels() - static_cast<int>(alphas);
}

}  // namespace

bool is_tiff(const std::filesystem::path& path) {
  using namespace std::string_view_literals;
  std::string start(4, ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, start) >
         0;  // + is BigTIFF.
}

std::vector<std::uint64_t> page_offsets(const std::filesystem::path& path) {
  const File file = open_tiff(path);
  const std::uint64_t first = TIFFCurrentDirOffset(file.get());
  std::vector<std::uint64_t> offsets;
  for (;;) {
    if ((tag<std::uint32_t>(file.get(), TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0)
      offsets.push_back(TIFFCurrentDirOffset(file.get()));
    if (TIFFLastDirectory(file.get()) != 0) return offsets.empty() ? std::vector{first} : offsets;
    require_intact(TIFFReadDirectory(file.get()) != 0);
  }
}

Page read_page(const std::filesystem::path& path, std::uint64_t offset) {
  const File owner = open_tiff(path);
  TIFF* const file = owner.get();
  require_intact(offset == TIFFCurrentDirOffset(file) || TIFFSetSubDirectory(file, offset) != 0);
  const auto compression = tag<std::uint16_t>(file, TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0)
    throw Error(
        fmt::format("this libtiff lacks its compression, number {}; save it with LZW or none", compression));
  if (compression == COMPRESSION_SGILOG || compression == COMPRESSION_SGILOG24)
    TIFFSetField(file, TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT);  // OpenCV saves colour floats so.
  const cv::Size size = checked_size(tag<std::uint32_t>(file, TIFFTAG_IMAGEWIDTH),
                                     tag<std::uint32_t>(file, TIFFTAG_IMAGELENGTH));
  const int orientation = tag<std::uint16_t>(file, TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT);
  const Storage storage(file);
  Page page;
  if (storage.is_grey() || storage.photometric == PHOTOMETRIC_RGB ||
      storage.photometric == PHOTOMETRIC_LOGLUV) {
    page = {read_samples(file, storage, size), bands_left_out(file, storage)};
    interpret(file, storage, page.pixels);
  } else {
    page.pixels = read_colours(file, size, orientation);
  }
  turn_upright(page.pixels, orientation);
  return page;
}

}  // namespace photofinish::tiff
