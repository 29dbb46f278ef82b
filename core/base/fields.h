#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

// Lists the members of a struct that are saved, under their own names. See core/base/json.h.
#define GPUVET_FIELDS(...)                                      \
  static constexpr std::string_view field_names = #__VA_ARGS__; \
  auto fields() { return std::tie(__VA_ARGS__); }               \
  auto fields() const { return std::tie(__VA_ARGS__); }

// Declares an enum whose values are saved by name, with `-` for `_`.
#define GPUVET_ENUM(Name, ...)     \
  enum class Name { __VA_ARGS__ }; \
  constexpr std::string_view value_names(Name) { return #__VA_ARGS__; }

namespace gpuvet {

// The entry at `index` of a list such as "a, b, c"; empty past its end.
std::string_view listed_name(std::string_view names, std::size_t index);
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
  for (std::size_t index = 0; !listed_name(value_names(T{}), index).empty(); ++index) {
    if (name_of(static_cast<T>(index)) == name) return static_cast<T>(index);
  }
  return std::nullopt;
}

// Calls visit(name, member) for each listed member, in order.
template <class T, class Visitor>
void for_each_field(T& value, Visitor visit) {
  std::size_t index = 0;
  std::apply([&](auto&... member) { (visit(listed_name(T::field_names, index++), member), ...); },
             value.fields());
}

}  // namespace gpuvet
