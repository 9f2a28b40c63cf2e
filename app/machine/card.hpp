// The way in to the GPU, for code that includes no CUDA header.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "app/machine/card_side.hpp"

namespace photofinish::gpu {

struct Card {
  std::unique_ptr<CardSide> side;
  GpuInfo info;
};

/// Throws Unavailable, with the cause and the fix.
Card open_card(int device);

/// What to tell the owner of a card, such as 61 for sm_61, for which a build with that major version of CUDA
/// has no code.
std::string why_no_code(int capability, int toolkit);

/// Throws Unavailable if there is none. It makes no context.
void require_a_card();

/// The cards that this process can see.
int card_count();

/// Of the first card. It makes no context.
int multiprocessors();

/// Whether work in that stream is being recorded as a graph.
bool is_capturing(Stream stream);

/// Waits for all work on the card, and forgets any error that is pending.
void settle();

std::map<std::string, std::string> library_versions();

/// Only in a build with NPP.
std::string npp_version();

}  // namespace photofinish::gpu
