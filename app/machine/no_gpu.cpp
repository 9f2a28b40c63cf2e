// Takes the place of the gpu folder in a build without the CUDA toolkit.
#include "app/machine/card.hpp"
#include "app/machine/profiler.hpp"
#include "build.hpp"
#include "photofinish/errors.hpp"

namespace photofinish {

gpu::Card gpu::open_card(int /*device*/) { throw Unavailable(build::no_cuda_reason); }

void gpu::require_a_card() { throw Unavailable(build::no_cuda_reason); }

int gpu::card_count() { return 0; }

int gpu::multiprocessors() { return 0; }
bool gpu::is_capturing(Stream /*stream*/) { return false; }
void gpu::settle() {}

std::map<std::string, std::string> gpu::library_versions() { return {}; }

void in_profiler_range(const std::string& /*name*/, const std::function<void()>& work) { work(); }

}  // namespace photofinish
