// TIFF files of every layout give the picture that was put into them.
#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <functional>
#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "app/images/user_frames.hpp"
#include "tests/helpers/program.hpp"

namespace photofinish::test {
namespace {

/// A page as it is stored: its bands in the file's order.
struct StoredPage {
  std::vector<cv::Mat> bands;
  int photometric = PHOTOMETRIC_MINISBLACK;
  bool planar = false;
  bool tiled = false;
  std::function<void(TIFF*)> more_tags = [](TIFF*) {};
};

void write_blocks(TIFF* file, const cv::Mat& samples, int plane, bool tiled) {
  if (!tiled) {
    for (int y = 0; y < samples.rows; ++y) TIFFWriteScanline(file, samples.row(y).clone().data, y, plane);
    return;
  }
  cv::Mat padded;
  cv::copyMakeBorder(samples, padded, 0, 16, 0, 16, cv::BORDER_REPLICATE);
  for (int y = 0; y < samples.rows; y += 16) {
    for (int x = 0; x < samples.cols; x += 16)
      TIFFWriteTile(file, padded({x, y, 16, 16}).clone().data, x, y, 0, plane);
  }
}

void write_page(TIFF* file, const StoredPage& page) {
  const cv::Mat& first = page.bands.front();
  const int whole_format = first.depth() == CV_16S ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
  TIFFSetField(file, TIFFTAG_IMAGEWIDTH, first.cols);
  TIFFSetField(file, TIFFTAG_IMAGELENGTH, first.rows);
  TIFFSetField(file, TIFFTAG_SAMPLESPERPIXEL, static_cast<int>(page.bands.size()));
  TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * first.elemSize1()));
  TIFFSetField(file, TIFFTAG_SAMPLEFORMAT, first.depth() == CV_32F ? SAMPLEFORMAT_IEEEFP : whole_format);
  TIFFSetField(file, TIFFTAG_PHOTOMETRIC, page.photometric);
  TIFFSetField(file, TIFFTAG_PLANARCONFIG, page.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
  TIFFSetField(file, TIFFTAG_COMPRESSION, COMPRESSION_LZW);
  if (page.tiled) TIFFSetField(file, TIFFTAG_TILEWIDTH, 16);
  TIFFSetField(file, page.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, 16);
  page.more_tags(file);
  std::vector<cv::Mat> planes = page.planar ? page.bands : std::vector<cv::Mat>(1);
  if (!page.planar) cv::merge(page.bands, planes[0]);
  for (int plane = 0; plane < std::ssize(planes); ++plane)
    write_blocks(file, planes[plane], plane, page.tiled);
  TIFFWriteDirectory(file);
}

/// The picture's bands, red first, and with alpha after them.
StoredPage with_alpha(const cv::Mat& picture) {
  StoredPage page{.photometric = picture.channels() == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB};
  cv::split(picture, page.bands);
  std::ranges::reverse(page.bands);
  page.bands.emplace_back(page.bands.front() / 2);
  page.more_tags = [](TIFF* file) {
    std::uint16_t kind = EXTRASAMPLE_UNASSALPHA;
    TIFFSetField(file, TIFFTAG_EXTRASAMPLES, 1, &kind);
  };
  return page;
}

class TiffFiles : public Program {
 protected:
  void save(const std::vector<StoredPage>& pages, const char* mode = "w") const {
    TIFF* file = TIFFOpen((folder() / "a.tif").c_str(), mode);
    for (const StoredPage& page : pages) write_page(file, page);
    TIFFClose(file);
  }

  [[nodiscard]] UserImage first_image() const { return read_frames(folder() / "a.tif", {}).images.at(0); }

  void expect_picture(const cv::Mat& picture) const {
    const cv::Mat found = first_image().pixels;
    ASSERT_EQ(found.type(), picture.type());
    ASSERT_EQ(found.size(), picture.size());
    EXPECT_EQ(cv::norm(found, picture, cv::NORM_INF), 0);
  }
};

TEST_F(TiffFiles, GiveTheirPictureInEveryLayout) {
  for (const Depth depth : {Depth::u8, Depth::u16, Depth::f32}) {
    for (int layout = 0; layout < 32; ++layout) {
      SCOPED_TRACE(fmt::format("depth {}, layout {:05b}", depth_word(depth), layout));
      const cv::Mat picture = draw_scene({37, 21, (layout & 1) != 0 ? 3 : 1, depth}, 1);
      StoredPage page = with_alpha(picture);
      page.planar = (layout & 2) != 0;
      page.tiled = (layout & 4) != 0;
      if ((layout & 8) != 0) {
        page.bands.pop_back();
        page.more_tags = [](TIFF*) {};
      }
      save({page}, (layout & 16) != 0 ? "wb8" : "wl");  // Big-endian BigTIFF, or the usual kind.
      expect_picture(picture);
      EXPECT_FALSE(first_image().conversion);
    }
  }
}

TEST_F(TiffFiles, AreInvertedIfZeroIsWhite) {
  for (const Depth depth : {Depth::u8, Depth::u16, Depth::f32}) {
    const cv::Mat stored = draw_scene({9, 7, 1, depth}, 1);
    save({{{stored}, PHOTOMETRIC_MINISWHITE}});
    expect_picture(white_of({.depth = depth}) - stored);
  }
}

TEST_F(TiffFiles, UnpackSamplesOfOneAndOfTwelveBits) {
  const auto save_packed = [&](int bits, int width) {
    save({{.bands = {cv::Mat_<std::uint8_t>({1, 3}, {0xab, 0xc1, 0x23})}, .more_tags = [=](TIFF* file) {
             TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, bits);
             TIFFSetField(file, TIFFTAG_IMAGEWIDTH, width);
           }}});
  };
  save_packed(12, 2);
  expect_picture(cv::Mat_<std::uint16_t>({1, 2}, {0xabc, 0x123}));
  save_packed(1, 3);
  expect_picture(cv::Mat_<std::uint8_t>({1, 3}, {255, 0, 255}));
}

TEST_F(TiffFiles, AreTurnedAsTheirTagSays) {
  using Grey = cv::Mat_<std::uint8_t>;
  const std::array upright{Grey({2, 3}, {1, 2, 3, 4, 5, 6}), Grey({2, 3}, {3, 2, 1, 6, 5, 4}),
                           Grey({2, 3}, {6, 5, 4, 3, 2, 1}), Grey({2, 3}, {4, 5, 6, 1, 2, 3}),
                           Grey({3, 2}, {1, 4, 2, 5, 3, 6}), Grey({3, 2}, {4, 1, 5, 2, 6, 3}),
                           Grey({3, 2}, {6, 3, 5, 2, 4, 1}), Grey({3, 2}, {3, 6, 2, 5, 1, 4})};
  std::array<std::uint16_t, 256> ramp{};
  std::array<std::uint16_t, 256> none{};
  for (int i = 0; i < 256; ++i) ramp.at(i) = 257 * i;
  for (int orientation = 1; orientation <= 8; ++orientation) {
    SCOPED_TRACE(orientation);
    const cv::Mat& picture = upright.at(orientation - 1);
    save({{.bands = {upright[0]},
           .more_tags = [&](TIFF* file) { TIFFSetField(file, TIFFTAG_ORIENTATION, orientation); }}});
    expect_picture(picture);
    save({{.bands = {upright[0]}, .photometric = PHOTOMETRIC_PALETTE, .more_tags = [&](TIFF* file) {
             TIFFSetField(file, TIFFTAG_ORIENTATION, orientation);
             TIFFSetField(file, TIFFTAG_COLORMAP, ramp.data(), none.data(), none.data());
           }}});
    cv::Mat red;
    cv::merge(std::vector<cv::Mat>{0 * picture, 0 * picture, picture}, red);
    expect_picture(red);
  }
}

TEST_F(TiffFiles, ReadOpenCvsOwnColourFloats) {
  const cv::Mat picture(5, 4, CV_32FC3, {0.2, 0.4, 0.8});
  cv::imwrite(folder() / "a.tif", picture);
  EXPECT_LT(cv::norm(first_image().pixels, picture, cv::NORM_INF), 0.03);
}

TEST_F(TiffFiles, KeepSignedHeightsAndHonourTheNoDataTag) {
  save({{.bands = {cv::Mat_<std::int16_t>({1, 3}, {-9999, -20, 700})}, .more_tags = [](TIFF* file) {
           static std::string name = "GDAL_NODATA";
           static const TIFFFieldInfo field{42113, -1, -1, TIFF_ASCII, FIELD_CUSTOM, 1, 0, name.data()};
           TIFFMergeFieldInfo(file, &field, 1);
           TIFFSetField(file, 42113, "-9999");
         }}});
  expect_picture(cv::Mat_<float>({1, 3}, {-20, -20, 700}));
}

TEST_F(TiffFiles, SayWhichBandsAreLeftOut) {
  const cv::Mat band = draw_scene({9, 7, 1, Depth::u16}, 1);
  save({{{band, band / 2, band / 3, band / 4}}});
  expect_picture(band);
  EXPECT_EQ(first_image().conversion, "of its 4 bands, the last 3 are left out");
}

TEST_F(TiffFiles, OfSeveralPagesAreAStreamWithoutTheirPreviews) {
  const cv::Mat picture = draw_scene({40, 30, 1}, 1);
  const StoredPage preview{.bands = {draw_scene({4, 3, 1}, 1)}, .more_tags = [](TIFF* file) {
                             TIFFSetField(file, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
                           }};
  save({preview, {{picture}}});
  expect_picture(picture);
  save({{{picture / 3}}, preview, {{picture}}, {{picture / 2}}});
  expect_picture(picture);
  const auto frames =
      record("run blur --image a.tif --variants opencv --iterations 1 --cache warm")["cases"][0]["frames"];
  EXPECT_EQ(frames["count"], 3);
  EXPECT_EQ(frames["raced"], "page 2 of a.tif");
}

TEST_F(TiffFiles, AreRefusedIfDamaged) {
  const cv::Mat picture = draw_scene({40, 30, 1}, 1);
  save({{{picture}}, {{picture}}});
  const std::string whole = read("a.tif");
  for (const std::size_t kept : {std::size_t{6}, whole.size() / 4, 3 * whole.size() / 4}) {
    write("cut.tif", whole.substr(0, kept));
    expect_refusal("run blur --image cut.tif", "damaged or cut short");
  }
}

}  // namespace
}  // namespace photofinish::test
