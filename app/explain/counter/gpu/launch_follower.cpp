#include "app/explain/counter/gpu/launch_follower.hpp"

#include <algorithm>
#include <csignal>
#include <string_view>

namespace photofinish::explain::counter {
namespace {

thread_local CUfunction called_function = nullptr;

bool is_being_captured(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  return DRIVER(cuStreamIsCapturing)(stream, &status) != CUDA_SUCCESS ||
         status != CU_STREAM_CAPTURE_STATUS_NONE;
}

}  // namespace

void LaunchFollower::follow_plan(const std::string& folder) {
  folder_ = folder;
  targets_.clear();
  std::ifstream plan(folder + "/" + plan_file);
  for (Target target; plan >> target.number >> target.launches_to_skip >> target.settings.block_stride >>
                      target.settings.time_limit_ns >> target.ends_process_if_cut;) {
    for (std::uint32_t& side : target.sides) plan >> side;
    if (plan >> target.symbol) targets_.push_back(target);
  }
}

void LaunchFollower::note_module(const Sanitizer_ResourceModuleData& module) {
  const std::string_view cubin(module.pCubin, module.cubinSize);
  Module& noted = modules_[module.module] = {module.context};
  if (cubin.find(".debug_line") != std::string_view::npos) noted.cubin = cubin;
  for (const Target& target : targets_) {
    if (cubin.find(target.symbol + '\0') != std::string_view::npos) noted.kernels.insert(target.symbol);
  }
  if (is_in_patched_call()) patch_wanted_modules();
}

void LaunchFollower::enter_call(CUfunction function, const Sides& sides, CUstream stream) {
  called_function = function;
  std::set<std::string> wanted;
  for (const Target& target : targets_) {
    if (target.launches_to_skip <= 0 && target.sides == sides &&
        (!symbols_.contains(function) || symbols_[function] == target.symbol))
      wanted.insert(target.symbol);
  }
  if (call_ || wanted.empty() || is_being_captured(stream)) return;
  constexpr time_t grace_s = 10;
  call_ = std::make_unique<PatchedCall>(
      grace_s + static_cast<time_t>(targets_[0].settings.time_limit_ns / 1'000'000'000));
  call_->wanted = wanted;
  patch_wanted_modules();
}

void LaunchFollower::patch_wanted_modules() {
  for (const auto& [handle, module] : modules_) {
    if (std::ranges::find_first_of(module.kernels, call_->wanted) != module.kernels.end())
      call_->modules.try_emplace(handle, module.context, handle);
  }
}

void LaunchFollower::begin_launch(const Sanitizer_LaunchData& launch) {
  const Sides sides{launch.gridDim_x,  launch.gridDim_y,  launch.gridDim_z,
                    launch.blockDim_x, launch.blockDim_y, launch.blockDim_z};
  symbols_[called_function] = launch.functionName;
  if (list_.is_open()) {
    modules_[launch.module].context = launch.context;
    modules_[launch.module].kernels.insert(launch.functionName);
    SANITIZER(sanitizerStreamSynchronize)(launch.hStream);
    for (const std::uint32_t side : sides) list_ << side << ' ';
    list_ << launch.functionName << ' ';
    begun_at_ = std::chrono::steady_clock::now();
  }
  const auto target = std::ranges::find_if(targets_, [&](const Target& each) {
    return each.sides == sides && each.symbol == launch.functionName;
  });
  if (target == targets_.end() || target->launches_to_skip-- > 0) return;
  if (!is_in_patched_call() || !call_->modules.contains(launch.module)) return;
  call_->target = *target;
  call_->module = launch.module;
  targets_.erase(target);
  write("cubin", modules_[launch.module].cubin);  // It also shows that the count began.
  call_->launch.emplace(launch, call_->target.settings, call_->modules.at(launch.module).error());
}

void LaunchFollower::end_launch(Sanitizer_StreamHandle stream) {
  if (!list_.is_open()) return;
  SANITIZER(sanitizerStreamSynchronize)(stream);
  list_ << std::chrono::nanoseconds(std::chrono::steady_clock::now() - begun_at_).count() << '\n';
}

void LaunchFollower::leave_call() {
  if (!is_in_patched_call()) return;
  if (call_->launch)
    save_counts(*call_->launch);
  else
    DRIVER(cuCtxSynchronize)();  // Another kernel may be running the patched code.
  call_.reset();
}

void LaunchFollower::save_counts(PatchedLaunch& launch) {
  std::vector<InstructionCounts> instructions;
  KernelCounts counts = launch.finish(instructions);
  counts.other_accesses = counts.other_accesses || has_textures_;
  // Only nvcc -G gives a module this section.
  counts.debug_build = modules_[call_->module].cubin.find(".nv_debug_info_reg_sass") != std::string::npos;
  std::string bytes(reinterpret_cast<const char*>(&counts), sizeof counts);
  bytes.append(reinterpret_cast<const char*>(instructions.data()),
               instructions.size() * sizeof(InstructionCounts));
  write("count", bytes);
  // A kernel that did not run whole has left a wrong result, which the program must not use.
  const Target& target = call_->target;
  if (target.ends_process_if_cut && (target.settings.block_stride > 1 || is_cut_short(counts.status)))
    std::raise(SIGKILL);
}

void LaunchFollower::write(const std::string& kind, const std::string& bytes) const {
  std::ofstream(folder_ + "/" + kind + "-" + std::to_string(call_->target.number), std::ios::binary) << bytes;
}

}  // namespace photofinish::explain::counter
