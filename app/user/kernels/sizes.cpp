#include "app/user/kernels/sizes.hpp"

#include <algorithm>

#include "app/support/text.hpp"

namespace photofinish::user {
namespace {

constexpr std::size_t most_orders = 12;

struct SizeName {
  std::string text;
  bool derived;
};

std::vector<SizeName> sizes_in(const CallScope& scope) {
  std::vector<SizeName> sizes;
  for (std::size_t i = 0; i < scope.names().size(); ++i) {
    const KernelArgument& each = scope.names()[i];
    if (std::holds_alternative<int>(each.value)) sizes.push_back({each.name, i >= scope.own_names()});
  }
  if (has_pixels(scope.declared) && scope.find("width") != nullptr && scope.find("height") != nullptr)
    sizes.push_back({"width * height", true});
  return sizes;
}

/// The size that a parameter's name suggests, if any.
std::optional<std::string> meaning_of(const std::string& name, const std::vector<SizeName>& sizes) {
  const bool of_output = sounds_like(name, {"out", "dst", "dest", "new", "tgt", "target"});
  // As in src_w and dstH.
  const bool of_an_image = of_output || sounds_like(name, {"src", "in", "old", "img"});
  const bool wide =
      sounds_like(name, {"width", "col", "w", "=nx", "=dimx"}) || (of_an_image && name.ends_with('w'));
  const bool high =
      sounds_like(name, {"height", "row", "h", "=ny", "=dimy"}) || (of_an_image && name.ends_with('h'));
  const std::initializer_list<std::pair<bool, const char*>> meanings{
      {sounds_like(name, {"rad", "half", "r"}), "radius"},
      {sounds_like(name, {"window", "kernel", "filter", "mask", "ksize", "k"}), "window"},
      {sounds_like(name, {"chan", "comp", "c", "=ch", "=cn"}), "channels"},
      {sounds_like(name, {"thr", "level", "t"}), "level"},
      {wide && of_output, "out_width"},
      {high && of_output, "out_height"},
      {wide, "width"},
      {high, "height"},
      {wide, "columns"},
      {high, "rows"},
      {sounds_like(name, {"pixels", "total", "count", "size", "len", "n"}), "width * height"}};
  for (const SizeName& size : sizes) {
    if (lower_case(size.text) == name) return size.text;
  }
  for (const auto& [fits, text] : meanings) {
    if (fits && std::ranges::count(sizes, text, &SizeName::text) > 0) return text;
  }
  return std::nullopt;
}

/// Every way to give each of the parameters a size of its own.
class SizeAssignments {
 public:
  SizeAssignments(const std::vector<std::string>& names, std::vector<SizeName> sizes)
      : sizes_(std::move(sizes)) {
    for (const std::string& name : names) meanings_.push_back(meaning_of(name, sizes_));
    constexpr std::size_t most_sizes = 6;
    if (names.size() <= most_sizes) extend({}, 0);
  }

  std::vector<Arguments> all;

 private:
  /// `usual` is the size that would come next in the workload's own order.
  void extend(const Arguments& so_far, std::size_t usual) {
    if (so_far.texts.size() == meanings_.size()) return all.push_back(so_far);
    const std::optional<std::string>& meaning = meanings_[so_far.texts.size()];
    for (std::size_t i = 0; i < sizes_.size(); ++i) {
      // A filter may be given a height and a width.
      const bool twice = meaning == sizes_[i].text && (meaning == "window" || meaning == "radius");
      if (std::ranges::count(so_far.texts, sizes_[i].text) > (twice ? 1 : 0)) continue;
      Arguments extended = so_far;
      extended.texts.push_back(sizes_[i].text);
      if (meaning) extended.doubt += sizes_[i].text == *meaning ? 0 : 2;
      if (!meaning) extended.doubt += (i == usual ? 0 : 1) + (sizes_[i].derived ? 1 : 0);
      extend(extended, i + 1);
    }
  }

  std::vector<SizeName> sizes_;
  std::vector<std::optional<std::string>> meanings_;
};

/// As in (rows of A, columns of A, rows of B, columns of B), with or without those of C.
void add_sides_of_each(std::vector<Arguments>& orders, const std::vector<std::string>& names,
                       const CallScope& scope) {
  const std::vector<BufferSpec>& buffers = scope.declared.buffers;
  if (names.size() < 4 || names.size() % 2 != 0 || names.size() > 2 * buffers.size() ||
      has_pixels(scope.declared))
    return;
  for (const bool rows_first : {true, false}) {
    Arguments& order = orders.emplace_back(
        Arguments{.doubt = rows_first == sounds_like(names[0], {"width", "col"}) ? 1 : 0});
    for (std::size_t i = 0; i < names.size(); ++i) {
      const BufferShape layout(buffers[i / 2]);
      order.texts.push_back(scope.name_for(rows_first == (i % 2 == 0) ? layout.height : layout.width));
    }
  }
}

}  // namespace

bool sounds_like(const std::string& name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) {
    if (part.starts_with('=')) return name == part.substr(1);
    return part.size() == 1 ? name == part : name.find(part) != std::string::npos;
  });
}

std::vector<Arguments> plausible_sizes(const std::vector<std::string>& names, const CallScope& scope) {
  std::vector<Arguments> orders = SizeAssignments(names, sizes_in(scope)).all;
  add_sides_of_each(orders, names, scope);
  std::ranges::stable_sort(orders, {}, &Arguments::doubt);
  if (orders.size() > most_orders) orders.resize(most_orders);
  return orders;
}

std::vector<Arguments> with_sides_swapped(const Arguments& arguments) {
  std::vector<Arguments> all{arguments};
  for (const auto& [one, other] :
       {std::pair("width", "height"), {"out_width", "out_height"}, {"columns", "rows"}}) {
    if (!mentions(arguments.texts, one) && !mentions(arguments.texts, other)) continue;
    for (Arguments swapped : std::vector(all)) {
      for (std::string& text : swapped.texts) {
        if (text == one || text == other) text = text == one ? other : one;
      }
      all.push_back(swapped);
    }
  }
  return all;
}

}  // namespace photofinish::user
