// All that libphotofinish exports: the same program, for the user's own workloads, and as a worker inside
// Python.
#include "app/cli/program.hpp"
#include "app/user/python/interpreter.hpp"

int photofinish::main(int argc, const char* const* argv, const std::vector<Workload>& workloads) {
  return run_program(argc, argv,
                     {.workloads = workloads, .default_race = workloads.size(), .users_code = true});
}

extern "C" [[gnu::visibility("default")]] int photofinish_main_in_python(
    int argc, const char* const* argv, decltype(photofinish::user::Interpreter::request) request,
    decltype(photofinish::user::Interpreter::call) call) {
  photofinish::user::interpreter = {request, call};
  return photofinish::run_program(argc, argv, photofinish::built_in_catalogue());
}
