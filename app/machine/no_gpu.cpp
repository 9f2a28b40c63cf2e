// Takes the place of the gpu folders in a build without the CUDA toolkit.
#include "app/gpu/card.hpp"
#include "app/gpu/profiler.hpp"
#include "app/support/errors.hpp"
#include "app/user/code.hpp"

namespace photofinish {

gpu::Card gpu::open_card(int /*device*/) {
  throw Unavailable("this build has no CUDA; install micromamba or the toolkit, then ./run.sh");
}

int gpu::card_count() { return 0; }

void gpu::settle() {}

std::map<std::string, std::string> gpu::library_versions() { return {}; }

Runner user::load_kernel(const Code& /*code*/, Stream /*stream*/) {
  throw Unavailable("this build has no CUDA");
}

void in_profiler_range(const std::string& /*name*/, const std::function<void()>& work) { work(); }

}  // namespace photofinish
