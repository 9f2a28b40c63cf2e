#include "app/check/recorder/log.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "app/check/words.hpp"

namespace photofinish::check::recorder {
namespace {

constexpr std::size_t mapped_bytes = most_events * sizeof(Event);
constexpr std::size_t most_frames = 24;

using Path = std::array<char, PATH_MAX>;
Path folder, file, program;
bool python = false;
decltype(&clock_gettime) next_clock_gettime = nullptr;

/// Slot 0 is reserved for the `full` event.
std::atomic<Event*> events;
std::atomic<std::size_t> taken, room;
std::atomic<std::uint32_t> threads;

/// The hashes of the texts that were written. A text's number is its place here.
std::array<std::atomic<std::uint64_t>, 1 << 15> texts;

/// A write to a mapped page that the disk has no room for would end the program.
bool make_room(std::size_t needed) {
  const std::size_t had = room;
  const std::size_t wanted = std::min(needed + std::clamp<std::size_t>(had, 2000, 100'000), most_events);
  const int opened = open(file.data(), O_RDWR | O_CLOEXEC);
  const bool made =
      needed <= wanted && posix_fallocate(opened, static_cast<off_t>(had * sizeof(Event)),
                                          static_cast<off_t>((wanted - had) * sizeof(Event))) == 0;
  close(opened);
  if (made) room = wanted;
  return made;
}

Event* reserve_events(std::size_t count) {
  Event* const all = events;
  if (all == nullptr) return nullptr;
  const std::size_t first = taken.fetch_add(count);
  if (first + count <= room || make_room(first + count)) return all + first;
  events = nullptr;
  *all = {.kind = Event::Kind::full, .start_ns = now_ns()};
  return nullptr;
}

/// Also in the child of a fork(), which must not write to its parent's.
void open_file() {
  if (Event* const parents = events.exchange(nullptr)) munmap(parents, mapped_bytes);
  for (auto& hash : texts) hash.store(0, std::memory_order_relaxed);
  this_thread = {};
  taken = 1;
  room = 0;
  const int length = std::snprintf(file.data(), file.size(), "%s/trace-XXXXXX", folder.data());
  const int opened = length > 0 ? mkostemp(file.data(), O_CLOEXEC) : -1;
  if (opened < 0) return;
  void* const mapped = mmap(nullptr, mapped_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, opened, 0);
  close(opened);
  if (mapped == MAP_FAILED || !make_room(1)) return;
  // Touch the pages now, so that no page fault falls inside a measurement.
  std::fill_n(static_cast<Event*>(mapped), room.load(), Event{});
  events = static_cast<Event*>(mapped);
}

std::uint64_t hash_of(std::string_view bytes, std::uint64_t hash = 0xcbf29ce484222325) {
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;  // FNV-1a
  return hash | 1;
}

/// The text's number, and if new.
std::pair<std::uint32_t, bool> intern_hash(std::uint64_t hash) {
  for (std::uint64_t step = 0; step < 64; ++step) {
    const auto number = static_cast<std::uint32_t>(1 + ((hash >> 20) + step) % (texts.size() - 1));
    std::uint64_t found = 0;
    if (texts[number].compare_exchange_strong(found, hash) || found == hash) return {number, found == 0};
  }
  return {0, false};
}

/// Reserves zero-filled room for a text.
char* begin_text(std::uint32_t number, std::size_t bytes) {
  Event* const head = reserve_events(1 + events_for_text(bytes));
  if (head == nullptr) return nullptr;
  *head = {.kind = Event::Kind::text, .text = number, .first = bytes};
  return reinterpret_cast<char*>(head + 1);
}

/// The program or library that holds some code, and where that was loaded. The program's path is empty.
struct Module {
  const char* path;
  std::uintptr_t base, start, end;
};

Module module_of(std::uintptr_t address) {
  Module module{"?", 0, address, address};
  dl_iterate_phdr(
      [](dl_phdr_info* each, std::size_t /*size*/, void* into) {
        auto& found = *static_cast<Module*>(into);
        for (unsigned i = 0; i < each->dlpi_phnum; ++i) {
          const auto& part = each->dlpi_phdr[i];
          const std::uintptr_t start = each->dlpi_addr + part.p_vaddr;
          if (part.p_type != PT_LOAD || found.start - start >= part.p_memsz) continue;
          found = {each->dlpi_name, each->dlpi_addr, start, start + part.p_memsz};
          return 1;
        }
        return 0;
      },
      &module);
  return module;
}

struct Callers {
  std::array<std::uintptr_t, most_frames> addresses;
  std::size_t count = 0;
};

Callers find_callers() {
  Callers callers;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* into) {
        auto& found = *static_cast<Callers*>(into);
        // The return address minus 1 is in the call instruction.
        if (const std::uintptr_t next = _Unwind_GetIP(frame)) found.addresses[found.count++] = next - 1;
        return found.count < most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &callers);
  return callers;
}

[[gnu::constructor]] void start_recording() {
  next_clock_gettime = reinterpret_cast<decltype(&clock_gettime)>(dlsym(RTLD_NEXT, "clock_gettime"));
  const char* const named = std::getenv(folder_variable);
  if (named == nullptr || readlink("/proc/self/exe", program.data(), program.size() - 1) < 0) return;
  std::strncpy(folder.data(), named, folder.size() - 1);
  python = std::string_view(std::strrchr(program.data(), '/')).starts_with("/python");
  open_file();
  pthread_atfork(nullptr, nullptr, open_file);
  log_site("");  // The first unwind is slow.
}

}  // namespace

bool is_recording() { return events != nullptr && !this_thread.muted; }

bool is_python() { return python; }

int real_clock_gettime(clockid_t clock, timespec* time) {
  // Other libraries read the clock as they start, before this one has.
  return next_clock_gettime != nullptr ? next_clock_gettime(clock, time)
                                       : static_cast<int>(syscall(SYS_clock_gettime, clock, time));
}

std::int64_t now_ns() {
  timespec time{};
  real_clock_gettime(CLOCK_MONOTONIC, &time);
  return in_ns(time);
}

void log_event(Event event) {
  if (this_thread.number == 0) this_thread.number = ++threads;
  event.thread = this_thread.number;
  this_thread.last = reserve_events(1);
  if (this_thread.last != nullptr) *this_thread.last = event;
}

std::uint32_t log_text(std::string_view text) {
  const auto [number, is_new] = intern_hash(hash_of(text));
  if (char* const place = is_new ? begin_text(number, text.size()) : nullptr) std::ranges::copy(text, place);
  return number;
}

std::uint32_t log_site(std::string_view timer) {
  const Callers callers = find_callers();
  const auto [number, is_new] = intern_hash(hash_of(
      {reinterpret_cast<const char*>(callers.addresses.data()), callers.count * sizeof(std::uintptr_t)},
      hash_of(timer)));
  if (!is_new) return number;

  constexpr std::size_t around_a_path = 20;
  std::array<Module, most_frames> modules{};
  std::size_t bytes = timer.size() + 1;
  for (std::size_t i = 0; i < callers.count; ++i) {
    modules[i] = module_of(callers.addresses[i]);
    if (*modules[i].path == '\0') modules[i].path = program.data();
    bytes += std::strlen(modules[i].path) + around_a_path;
  }
  char* place = begin_text(number, bytes);
  if (place == nullptr) return number;
  place = std::ranges::copy(timer, place).out;
  for (std::size_t i = 0; i < callers.count; ++i) {
    place += std::snprintf(place, std::strlen(modules[i].path) + around_a_path, "\n%s\t%zx", modules[i].path,
                           callers.addresses[i] - modules[i].base);
  }
  return number;
}

std::uint32_t take_python_site(clockid_t clock) {
  return this_thread.python_clock == clock ? std::exchange(this_thread.python_site, 0) : 0;
}

bool is_first(std::string_view text) { return intern_hash(hash_of(text, hash_of("first"))).second; }

const char* path_of(const void* address) { return module_of(reinterpret_cast<std::uintptr_t>(address)).path; }

bool is_from_cuda(const void* caller) {
  [[gnu::tls_model("initial-exec")]] static thread_local Module module{};
  const auto address = reinterpret_cast<std::uintptr_t>(caller);
  if (address < module.start || address >= module.end) module = module_of(address);
  static std::atomic<bool> seen;  // The first time tells when CUDA began to start.
  if (!seen && has_any(module.path, {"/libcuda.so"}) && !seen.exchange(true))
    log_event({.kind = Event::Kind::driver, .start_ns = now_ns()});
  return has_any(module.path, {"/libcuda.so", "/libcupti", "/libnvidia", "/libnccl"});
}

}  // namespace photofinish::check::recorder
