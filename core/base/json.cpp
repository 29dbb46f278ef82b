#include "core/base/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace gpuvet::json {
namespace {

using Json = nlohmann::ordered_json;
using enum Value::Kind;

constexpr std::size_t max_depth = 64;

Json to_library(const Value& value) {
  switch (value.kind) {
    case null:
      return nullptr;
    case boolean:
      return value.integer != 0;
    case integer:
      return value.integer;
    case real:
      return value.real;
    case string:
      return value.string;
    case array:
    case object:
      break;
  }
  Json result = value.kind == array ? Json::array() : Json::object();
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    (value.kind == array ? result[i] : result[value.keys[i]]) = to_library(value.items[i]);
  }
  return result;
}

// Builds our tree straight from the parser's events. The library's own depth-limited parser takes
// quadratic time over an array of objects, such as the file list in a conda package's record.
class TreeBuilder final : public nlohmann::json_sax<Json> {
 public:
  explicit TreeBuilder(Limits limits) : limits_(limits) {}

  std::string error;
  std::size_t error_position = 0;

  bool null() override { return add(Kind::null) != nullptr; }
  bool boolean(bool flag) override { return add(Kind::boolean, &Value::integer, flag); }
  bool number_integer(std::int64_t number) override {
    return add(Kind::integer, &Value::integer, number);
  }
  bool number_unsigned(std::uint64_t number) override {
    return std::in_range<std::int64_t>(number) ? number_integer(static_cast<std::int64_t>(number))
                                               : number_float(static_cast<double>(number), "");
  }
  bool number_float(double number, const std::string&) override {
    return add(Kind::real, &Value::real, number);
  }
  bool string(std::string& text) override { return add(Kind::string, &Value::string, text); }
  bool binary(binary_t&) override { return false; }
  bool start_object(std::size_t) override { return open(object); }
  bool end_object() override { return close(); }
  bool start_array(std::size_t) override { return open(array); }
  bool end_array() override { return close(); }
  bool key(std::string& name) override {
    keys_.push_back(name);
    return true;
  }
  bool parse_error(std::size_t position, const std::string&, const Json::exception&) override {
    error = "the JSON is not valid at byte " + std::to_string(position);
    error_position = position;
    return false;
  }

  Value finish() { return std::move(values_.front()); }

 private:
  using Kind = Value::Kind;

  Value* add(Kind kind) {
    if (++value_count_ > limits_.values) {
      error = "the JSON has more than " + std::to_string(limits_.values) + " values";
      return nullptr;
    }
    Value& value = values_.emplace_back();
    value.kind = kind;
    return &value;
  }
  template <class Member, class T>
  bool add(Kind kind, Member member, const T& content) {
    Value* value = add(kind);
    if (value != nullptr) value->*member = content;
    return value != nullptr;
  }
  bool open(Kind kind) {
    if (add(kind) == nullptr) return false;
    starts_.push_back(values_.size());
    if (starts_.size() > max_depth) error = "the JSON is nested too deeply";
    if (kind == object && ++object_count_ > limits_.objects)
      error = "the JSON has more than " + std::to_string(limits_.objects) + " objects";
    return error.empty();
  }
  // Members wait on one stack until their parent closes, so that each list is allocated once.
  bool close() {
    Value& parent = values_[starts_.back() - 1];
    const std::size_t count = values_.size() - starts_.back();
    if (parent.kind == object) move_last(count, keys_, parent.keys);
    move_last(count, values_, parent.items);
    starts_.pop_back();
    return true;
  }
  template <class T>
  static void move_last(std::size_t count, std::vector<T>& stack, std::vector<T>& into) {
    const auto first = stack.end() - static_cast<std::ptrdiff_t>(count);
    into.assign(std::make_move_iterator(first), std::make_move_iterator(stack.end()));
    stack.erase(first, stack.end());
  }

  Limits limits_;
  std::size_t value_count_ = 0;
  std::size_t object_count_ = 0;
  std::vector<Value> values_;
  std::vector<std::string> keys_;
  std::vector<std::size_t> starts_;  // In `values_`, of the members of each open list.
};

}  // namespace

const Value* Value::find(std::string_view key) const {
  const auto found = std::ranges::find(keys, key);
  return found == keys.end() ? nullptr : &items[found - keys.begin()];
}

const Value* Value::find(std::string_view key, std::size_t expected) const {
  return expected < keys.size() && keys[expected] == key ? &items[expected] : find(key);
}

Value& Value::add() { return items.emplace_back(); }

Value& Value::add(std::string_view key) {
  keys.emplace_back(key);
  return add();
}

std::string write(const Value& value, Layout layout) {
  return to_library(value).dump(layout == Layout::indented ? 2 : -1, ' ', false,
                                Json::error_handler_t::replace);
}

Result<Value> parse(std::string_view text, Limits limits, bool* ended_early) {
  TreeBuilder builder(limits);
  if (Json::sax_parse(text, &builder)) return builder.finish();
  if (ended_early != nullptr) *ended_early = builder.error_position > text.size();
  return Error{builder.error};
}

std::vector<std::string_view> names_in(std::string_view list) {
  std::vector<std::string_view> names;
  while (!list.empty()) names.push_back(take_name(list));
  return names;
}

const Value& member_of(const Value& object, const std::vector<std::string_view>& names,
                       std::size_t index) {
  static const Value absent;
  const Value* found = object.find(names[index], index);
  return found != nullptr ? *found : absent;
}

}  // namespace gpuvet::json
