#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>

namespace photofinish {

/// Every case of a run asks for the same file, which may be large, or a pipe. So what `Read` made of it is
/// shared, for as long as any case holds it.
template <auto Read, class... More>
auto read_once(const std::string& path, More... more) {
  using Content = const decltype(Read(path, more...));
  static std::map<std::tuple<std::string, More...>, std::weak_ptr<Content>> held;
  std::shared_ptr<Content> content = held[{path, more...}].lock();
  if (!content) held[{path, more...}] = content = std::make_shared<Content>(Read(path, more...));
  return content;
}

}  // namespace photofinish
