#pragma once

#include <optional>
#include <string>
#include <utility>

namespace gpuvet {

// Why something could not be done, in words for the user.
struct Error {
  std::string message;
};

// A value or an Error. Reading the side that is absent throws std::bad_optional_access.
// A std::variant would take several times as long to compile.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::in_place, std::move(value)) {}
  Result(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return value_.has_value(); }
  T& operator*() & { return value_.value(); }
  const T& operator*() const& { return value_.value(); }
  T operator*() && { return std::move(value_.value()); }
  T* operator->() { return &value_.value(); }
  const T* operator->() const { return &value_.value(); }
  const Error& error() const {
    if (*this) throw std::bad_optional_access();
    return error_;
  }

  T value_or(T fallback) const& {
    if (*this) return **this;
    return fallback;
  }

 private:
  std::optional<T> value_;
  Error error_;
};

// The result of an action that yields no value: `return Done{};` or `return Error{...};`.
struct Done {};
using Status = Result<Done>;

}  // namespace gpuvet
