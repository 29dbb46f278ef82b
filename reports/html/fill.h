#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/json.h"

namespace gpuvet::reports {

// By name, for {{{name}}}. These are not escaped.
using Markup = std::map<std::string, std::string_view>;

// Renders a mustache template, without its indents. Every string in `values` is made printable and
// then HTML-escaped. An empty string is false, and a list `x` comes with `has_x`.
std::string fill(std::string_view form, const json::Value& values, const Markup& markup = {});

// For a template that draws one list, which it knows as `items`.
template <class T>
struct Items {
  std::vector<T> items;
  GPUVET_FIELDS(items)
};

template <class T>
std::string fill_list(std::string_view form, std::vector<T> items) {
  return fill(form, json::to_value(Items<T>{std::move(items)}));
}

}  // namespace gpuvet::reports
