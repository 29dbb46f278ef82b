#pragma once

// JSON for every struct with GPUVET_FIELDS. Values pass through a small tree of our own, so that
// only json.cpp pays for compiling the JSON library. For a Record, include
// core/record/record_json.h instead.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/base/fields.h"
#include "core/base/result.h"

namespace gpuvet::json {

struct Value {
  enum class Kind { null, boolean, integer, real, string, array, object };
  Kind kind = Kind::null;
  std::int64_t integer = 0;  // Also holds a boolean.
  double real = 0;
  std::string string;
  std::vector<std::string> keys;  // Of an object, one for each item.
  std::vector<Value> items;

  // The member of an object, or nullptr.
  const Value* find(std::string_view key) const;
  // Looks at `expected` first, which saves the search where members come in their usual order.
  const Value* find(std::string_view key, std::size_t expected) const;
  // Adds a null item to an array, or a null member to an object.
  Value& add();
  Value& add(std::string_view key);
};

enum class Layout { one_line, indented };

// Bytes that are not UTF-8 become U+FFFD, and a number that is not finite becomes null.
std::string write(const Value& value, Layout layout);

// The most that a document may hold, so that a hostile one cannot take all memory.
struct Limits {
  std::size_t values = SIZE_MAX;
  std::size_t objects = SIZE_MAX;
};

// Where the text is only the start of a document, `ended_early` is set.
Result<Value> parse(std::string_view text, Limits limits = {}, bool* ended_early = nullptr);

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

// `value` is null to begin with.
template <class T>
void store(const T& from, Value& value) {
  using enum Value::Kind;
  if constexpr (HasFields<T>) {
    value.kind = object;
    std::string_view names = T::field_names;
    from.with_fields(
        [&](const auto&... member) { (store(member, value.add(take_name(names))), ...); });
  } else if constexpr (is_a<T, std::map>) {
    value.kind = object;
    for (const auto& [name, member] : from) store(member, value.add(name));
  } else if constexpr (is_a<T, std::vector>) {
    value.kind = array;
    for (std::size_t i = 0; i < from.size(); ++i) store(from[i], value.add());
  } else if constexpr (is_a<T, std::optional>) {
    if (from) store(*from, value);
  } else if constexpr (std::is_integral_v<T>) {
    value.kind = std::is_same_v<T, bool> ? boolean : integer;
    value.integer = static_cast<std::int64_t>(from);
  } else if constexpr (std::is_floating_point_v<T>) {
    value.kind = real;
    value.real = from;
  } else {
    value.kind = string;
    if constexpr (NamedEnum<T>) {
      value.string = name_of(from);
    } else if constexpr (requires { from.str(); }) {
      value.string = from.str();
    } else {
      value.string = from;
    }
  }
}

template <class T>
Value to_value(const T& from) {
  Value value;
  store(from, value);
  return value;
}

template <class T>
bool read_scalar(const Value& value, T& into) {
  using enum Value::Kind;
  if constexpr (std::is_integral_v<T>) {
    into = static_cast<T>(value.integer);
    const bool fits = static_cast<std::int64_t>(into) == value.integer;
    return fits && value.kind == (std::is_same_v<T, bool> ? boolean : integer);
  } else if constexpr (std::is_floating_point_v<T>) {
    into = static_cast<T>(value.kind == real ? value.real : static_cast<double>(value.integer));
    return value.kind == real || value.kind == integer;
  } else if constexpr (std::is_same_v<T, std::string>) {
    into = value.string;
    return value.kind == string;
  } else {
    std::optional<T> parsed;
    if constexpr (NamedEnum<T>) {
      parsed = enum_named<T>(value.string);
    } else {
      parsed = T::parse(value.string);
    }
    if (parsed) into = *parsed;
    return parsed.has_value();
  }
}

// The entries of a list such as "a, b, c".
std::vector<std::string_view> names_in(std::string_view list);

// Null where the object lacks the member.
const Value& member_of(const Value& object, const std::vector<std::string_view>& names,
                       std::size_t index);

// False where a value has the wrong type. An absent or null member keeps its default, and an
// unknown one is ignored, so that records stay readable as fields are added.
template <class T>
bool read(const Value& value, T& into) {
  using enum Value::Kind;
  if (value.kind == null) return true;
  bool ok = true;
  if constexpr (HasFields<T>) {
    static const std::vector<std::string_view> names = names_in(T::field_names);
    std::size_t index = 0;
    into.with_fields(
        [&](auto&... member) { ((ok &= read(member_of(value, names, index++), member)), ...); });
    return ok && value.kind == object;
  } else if constexpr (is_a<T, std::map>) {
    for (std::size_t i = 0; i < value.keys.size(); ++i) {
      ok &= read(value.items[i], into[value.keys[i]]);
    }
    return ok && value.kind == object;
  } else if constexpr (is_a<T, std::vector>) {
    T items(value.items.size());
    for (std::size_t i = 0; i < items.size(); ++i) ok &= read(value.items[i], items[i]);
    into.swap(items);
    return ok && value.kind == array;
  } else if constexpr (is_a<T, std::optional>) {
    return read(value, into.emplace());
  } else {
    return read_scalar(value, into);
  }
}

template <class T>
std::string encode(const T& from, Layout layout = Layout::one_line) {
  return write(to_value(from), layout);
}

template <class T>
Result<T> decode(std::string_view text) {
  const auto value = parse(text);
  if (!value) return value.error();
  T into{};
  if (!read(*value, into)) return Error{"a JSON value has the wrong type"};
  return into;
}

}  // namespace gpuvet::json
