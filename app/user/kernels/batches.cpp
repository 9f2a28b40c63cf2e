#include "app/user/kernels/batches.hpp"

#include "app/engine/frames/frame_batch.hpp"

namespace photofinish::user {

DeclaredCase one_frame_of(const DeclaredCase& declared) {
  return declared.batch == 1 ? declared : declared.redeclared(declared.size, {{"batch", "1"}});
}

void extend_to_the_batch(const DeclaredCase& frame, DeclaredCase& batch, std::span<Variant> rows) {
  if (batch.batch == 1) {
    batch = frame;
    return;
  }
  const auto extend = [&](detail::SetUp& set_up, const BufferLayout& layout) {
    const std::vector<BufferSpec> buffers = laid_out_buffers(batch, layout);
    set_up = for_each_frame(batch_of(buffers.front(), buffers.back()), set_up);
  };
  for (Variant& row : rows) {
    row.tile.reset();
    if (row.set_up) extend(row.set_up, row.buffer_layout);
  }
  if (batch.can_be_checked()) return;
  extend(batch.answer = frame.answer, {});
  for (const detail::VariantSpec& variant : frame.variants)
    extend(batch.variants.emplace_back(variant).set_up, {});
  batch.users_code = batch.identified_by_answer = true;
}

}  // namespace photofinish::user
