#pragma once

#include <map>
#include <memory>
#include <string>

namespace photofinish {

/// Every case of a run asks for the same file, which may be large, or a pipe. So what `Read` made of it is
/// shared, for as long as any case holds it.
template <auto Read>
auto read_once(const std::string& path) {
  using Content = const decltype(Read(path));
  static std::map<std::string, std::weak_ptr<Content>> held;
  std::shared_ptr<Content> content = held[path].lock();
  if (!content) held[path] = content = std::make_shared<Content>(Read(path));
  return content;
}

}  // namespace photofinish
