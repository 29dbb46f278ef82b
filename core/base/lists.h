#pragma once

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

namespace gpuvet {

template <class T>
void append(std::vector<T>& list, std::vector<T> more) {
  list.insert(list.end(), std::make_move_iterator(more.begin()),
              std::make_move_iterator(more.end()));
}

template <class Range, class T>
bool has(const Range& range, const T& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

template <class T>
void add_once(std::vector<T>& list, typename std::vector<T>::value_type value) {
  if (!has(list, value)) list.push_back(std::move(value));
}

// The first item whose `member` equals `value`, or nullptr.
template <class Range, class Member, class T>
auto* find_by(Range& range, Member member, const T& value) {
  const auto found = std::find_if(std::begin(range), std::end(range),
                                  [&](const auto& item) { return item.*member == value; });
  return found == std::end(range) ? nullptr : &*found;
}

}  // namespace gpuvet
