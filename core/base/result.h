#pragma once

#include <string>
#include <utility>
#include <variant>

namespace gpuvet {

// Why something could not be done, in words for the user.
struct Error {
  std::string message;
};

// A value or an Error. Reading the side that is absent throws std::bad_variant_access.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::in_place_index<0>, std::move(value)) {}
  Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }
  T& operator*() & { return std::get<0>(state_); }
  const T& operator*() const& { return std::get<0>(state_); }
  T operator*() && { return std::get<0>(std::move(state_)); }
  T* operator->() { return &std::get<0>(state_); }
  const T* operator->() const { return &std::get<0>(state_); }
  const Error& error() const { return std::get<1>(state_); }

  T value_or(T fallback) const& {
    if (*this) return **this;
    return fallback;
  }

 private:
  std::variant<T, Error> state_;
};

// The result of an action that yields no value: `return Done{};` or `return Error{...};`.
struct Done {};
using Status = Result<Done>;

}  // namespace gpuvet
