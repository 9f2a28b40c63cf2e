#include <dlfcn.h>
#include <omp.h>

#include "app/user/code.hpp"
#include "app/user/compiler.hpp"

namespace photofinish::user {

Runner load_reference(const Code& code) {
  // It is never unloaded, since OpenMP's threads may outlive the race inside it.
  void* library = dlopen(code.file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* symbol = library == nullptr ? nullptr : dlsym(library, reference_symbol);
  if (symbol == nullptr) throw std::runtime_error(dlerror());
  return {[function = reinterpret_cast<ReferenceFunction>(symbol), width = code.numbers.at("width"),
           height = code.numbers.at("height"), channels = code.numbers.at("channels"),
           threads = omp_get_max_threads()](const Operands& operands) {
    function(view_as<const unsigned char>(operands.inputs[0]).data(),
             view_as<unsigned char>(operands.output).data(), width, height, channels, threads);
  }};
}

}  // namespace photofinish::user
