// Builds a user's file with the nvcc on PATH.
#pragma once

#include <set>

#include "app/record/record.hpp"
#include "app/support/errors.hpp"
#include "app/support/temporary.hpp"
#include "app/user/signature.hpp"

namespace photofinish::user {

/// The compiler's own words go with the one line of the refusal.
struct CompileError : UsageError {
  CompileError(const std::string& line, std::string compiler_said)
      : UsageError(line), messages(std::move(compiler_said)) {}
  std::string messages;
};

/// A file's device code, for one shape of block. The three lists run in parallel.
struct Module {
  std::filesystem::path cubin;
  std::vector<std::string> symbols;
  std::vector<Declaration> declarations;
  std::vector<KernelInfo> resources;
};

/// Its products last as long as it does.
class Compiler {
 public:
  /// `architecture` is such as "sm_86".
  explicit Compiler(std::string architecture) : architecture_(std::move(architecture)) {}

  Module device_code(const Source& source, Block block);

  /// A shared library in which `reference_symbol` calls the file's function `reference`.
  std::filesystem::path host_code(const Source& source, Block block, const Signature& signature);

  /// What the compiler said of the files that it did build, each thing once.
  [[nodiscard]] const std::set<std::string>& warnings() const { return warnings_; }

 private:
  struct Product {
    std::filesystem::path path;
    std::string log;
  };

  Product build(const Source& source, Block block, const std::string& ending, std::vector<std::string> flags);
  Declaration declaration_of(const Source& source, Block block, const std::string& symbol);

  std::string architecture_;
  TemporaryFolder folder_;
  int products_ = 0;
  std::map<std::pair<std::string, std::string>, Declaration> unmangled_;
  std::set<std::string> warnings_;
};

inline constexpr const char* reference_symbol = "photofinish_reference";
using ReferenceFunction = void (*)(const unsigned char*, unsigned char*, int, int, int, int threads);

/// The target for a card, or for no card.
std::string architecture_for(const std::optional<GpuInfo>& gpu);

}  // namespace photofinish::user
