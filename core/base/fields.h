#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// Lists the members of a struct that are saved, under their own names. See core/base/json.h.
// The functions are templates so that they cost nothing to compile where they are not called.
#define GPUVET_FIELDS(...)                                      \
  static constexpr std::string_view field_names = #__VA_ARGS__; \
  template <class Function>                                     \
  void with_fields(const Function& call_with_fields) {          \
    call_with_fields(__VA_ARGS__);                              \
  }                                                             \
  template <class Function>                                     \
  void with_fields(const Function& call_with_fields) const {    \
    call_with_fields(__VA_ARGS__);                              \
  }

// Declares an enum whose values are saved by name, with `-` for `_`.
#define GPUVET_ENUM(Name, ...)     \
  enum class Name { __VA_ARGS__ }; \
  constexpr std::string_view value_names(Name) { return #__VA_ARGS__; }

namespace gpuvet {

// Takes the first entry off a list such as "a, b, c".
std::string_view take_name(std::string_view& names);
// Empty past the list's end.
std::string_view listed_name(std::string_view names, std::size_t index);
// The place of a name that is spelled with `-` for `_`.
std::optional<std::size_t> kebab_index(std::string_view names, std::string_view name);
std::string kebab_case(std::string_view name);

template <class T>
concept HasFields = requires { T::field_names; };

template <class T>
concept NamedEnum = requires(T value) { value_names(value); };

template <NamedEnum T>
std::string name_of(T value) {
  return kebab_case(listed_name(value_names(value), static_cast<std::size_t>(value)));
}

template <NamedEnum T>
std::optional<T> enum_named(std::string_view name) {
  const auto index = kebab_index(value_names(T{}), name);
  if (!index) return std::nullopt;
  return static_cast<T>(*index);
}

// Calls visit(name, member) for each listed member, in order.
template <class T, class Visitor>
void for_each_field(T& value, Visitor visit) {
  std::string_view names = T::field_names;
  value.with_fields([&](auto&... member) { (visit(take_name(names), member), ...); });
}

}  // namespace gpuvet
