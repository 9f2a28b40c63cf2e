// Ctrl-C and SIGTERM end the run at the next safe point, so that what is finished can be saved.
#pragma once

namespace photofinish {

/// Not a std::exception, so that no handler for a variant's failure can swallow it.
struct Interrupted {
  int signal;

  [[nodiscard]] int exit_status() const { return 128 + signal; }
};

/// A signal that comes over a second after the first ends the process at once.
void catch_interrupts();

bool interrupted();

void throw_if_interrupted();

}  // namespace photofinish
