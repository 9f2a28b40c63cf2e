#include <cstdio>
#include <exception>
#include <new>

#include "app/cli/commands.hpp"
#include "app/support/errors.hpp"
#include "app/support/interrupt.hpp"
#include "app/support/text.hpp"

namespace {

int complain(std::string_view message, int status) {
  std::fprintf(stderr, "photofinish: %s\n", photofinish::printable(message).c_str());
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace photofinish;
  catch_interrupts();
  try {
    return dispatch(argc, argv);
  } catch (const Interrupted& interrupt) {
    return complain("interrupted", interrupt.exit_status());
  } catch (const UsageError& error) {
    return complain(error.what(), exit_usage);
  } catch (const std::bad_alloc&) {
    return complain("out of memory; choose a smaller --size, or --cache warm", exit_usage);
  } catch (const std::exception& error) {
    return complain(error.what(), exit_failed);
  }
}
