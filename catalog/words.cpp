#include "catalog/words.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "core/base/fields.h"

namespace gpuvet {
namespace {

using enum WordsNode::Kind;

Words words_of(WordsNode node) { return Words(std::make_shared<const WordsNode>(std::move(node))); }

}  // namespace

Words::Words() = default;
Words::Words(std::string text) {
  if (!text.empty()) *this = words_of({verbatim, std::move(text)});
}
Words::Words(std::string_view text) : Words(std::string(text)) {}
Words::Words(const char* text) : Words(std::string(text)) {}
Words::Words(const Version& version) : Words(version.str()) {}
Words::Words(std::shared_ptr<const WordsNode> node) : node_(std::move(node)) {}
Words::Words(const Words& other) = default;
Words::Words(Words&& other) noexcept = default;
Words& Words::operator=(const Words& other) = default;
Words& Words::operator=(Words&& other) noexcept = default;
Words::~Words() = default;

bool Words::names(std::string_view name) const {
  if (empty()) return false;
  if (node_->kind == verbatim) return node_->text == name;
  return std::ranges::any_of(node_->arguments,
                             [&](const Argument& argument) { return argument.value.names(name); });
}

bool Words::operator==(const Words& other) const {
  return node_ == other.node_ || (node_ && other.node_ && *node_ == *other.node_);
}

Words say(std::string_view name, std::initializer_list<Argument> arguments) {
  return words_of({message, std::string(name), arguments});
}

Words list_of(Joint joint, const Lines& items) {
  WordsNode node{list, name_of(joint)};
  for (const Words& item : items) {
    if (!item.empty()) node.arguments.push_back({"", item});
  }
  return node.arguments.empty() ? Words() : words_of(std::move(node));
}

Words list_of(Joint joint, const text::Strings& items) {
  return list_of(joint, Lines(items.begin(), items.end()));
}

Words sentence(const Words& clause) {
  return words_of({WordsNode::Kind::sentence, "", {{"", clause}}});
}

std::string with_decimals(double value, int decimals) {
  return fmt::format("{:.{}f}", value, decimals);
}

std::string with_digits(double value, int digits) { return fmt::format("{:.{}g}", value, digits); }

}  // namespace gpuvet
