// A race with Python in it takes place inside the user's own interpreter: the worker is python3, which loads
// this program as a library. data/python/ has the other half. Everything runs on one thread, in one CUDA
// context.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "app/engine/1_case/declared_case.hpp"

namespace photofinish::user {

bool is_python_file(const std::filesystem::path& name);

/// The supervisor's part: lays out the worker's files in `folder`, and returns the command that starts it.
std::vector<std::string> python_worker_command(const std::filesystem::path& folder,
                                               const std::vector<std::string>& arguments);

/// Points the caches of Triton, PyTorch and CuPy to a folder that belongs to these files, and returns it. A
/// confined worker could write to no other.
std::filesystem::path use_own_python_caches(const std::vector<std::string>& files,
                                            const std::filesystem::path& scratch);

struct Interpreter {
  /// From a request in JSON to a reply. Null after an error.
  const char* (*request)(const char* text) = nullptr;
  /// Returns false after an error.
  bool (*call)(int row, std::byte* const* buffers, std::byte** returned, bool capturing) = nullptr;
};

/// Set as the worker starts.
inline Interpreter interpreter;

/// Has the interpreter do what data/python/photofinish_worker.py has under that name. Throws what went wrong.
nlohmann::json ask_python(const char* what, nlohmann::json arguments);

/// Such as "float32".
std::string python_type(ElementType element);

/// The calls of the row that Python has made for this Setup, and describes in `row`.
detail::Function python_calls(const nlohmann::json& row, std::size_t buffers, Setup& setup);

/// Null on the CPU.
nlohmann::json python_stream(const Setup& setup);

}  // namespace photofinish::user
