#include "reports/html/fill.h"

#include <fmt/core.h>

#include <mustache.hpp>

#include "core/base/text.h"
#include "reports/text/printable.h"

namespace gpuvet::reports {
namespace {

using Data = kainjow::mustache::data;
using Kind = json::Value::Kind;

Data scalar_data(const json::Value& value) {
  if (value.kind == Kind::boolean) return {value.integer != 0};
  if (value.kind == Kind::integer) return {std::to_string(value.integer)};
  if (value.kind == Kind::real) return {fmt::format("{:.4f}", value.real)};
  return value.string.empty() ? Data(false) : Data(printable(value.string));
}

Data data_of(const json::Value& value) {
  if (value.kind == Kind::array) {
    Data list(Data::type::list);
    for (const json::Value& item : value.items) list.push_back(data_of(item));
    return list;
  }
  if (value.kind != Kind::object) return scalar_data(value);
  Data object;
  for (std::size_t i = 0; i < value.keys.size(); ++i) {
    const json::Value& member = value.items[i];
    object.set(value.keys[i], data_of(member));
    if (member.kind == Kind::array) object.set("has_" + value.keys[i], !member.items.empty());
  }
  return object;
}

}  // namespace

std::string fill(std::string_view form, const json::Value& values, const Markup& markup) {
  Data data = data_of(values);
  for (const auto& [name, html] : markup) data.set(name, std::string(html));
  std::string compact;
  for (const std::string_view line : text::lines(form)) compact.append(text::trim(line)) += '\n';
  return kainjow::mustache::mustache(compact).render(data);
}

}  // namespace gpuvet::reports
