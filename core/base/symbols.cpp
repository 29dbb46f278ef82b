#include "core/base/symbols.h"

#include <algorithm>
#include <cstdlib>

#include "core/base/text.h"

#ifndef _MSC_VER
#include <cxxabi.h>
#endif
namespace gpuvet {
namespace {

// "?sizes@TensorImpl@c10@@QEBA..." is c10::TensorImpl::sizes.
std::string undecorated(const std::string& symbol) {
  const auto end = symbol.find("@@");
  if (!symbol.starts_with('?') || end == std::string::npos || symbol.find('?', 1) < end)
    return symbol;
  text::Strings names = text::split(symbol.substr(1, end - 1), "@");
  std::ranges::reverse(names);
  return text::join(names, "::");
}

}  // namespace

std::string readable_symbol(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return undecorated(symbol);
#ifndef _MSC_VER
  if (char* readable = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)) {
    std::string result = readable;
    std::free(readable);
    return result;
  }
#endif
  return symbol;
}

}  // namespace gpuvet
