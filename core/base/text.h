#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Strings are UTF-8 throughout. Case folding covers ASCII only.
namespace gpuvet::text {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text, std::string_view characters = " \t\r\n");
std::string lower(std::string_view text);
bool contains(std::string_view text, std::string_view part);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// Cuts at each of `separators`, and keeps empty pieces.
Strings split(std::string_view text, std::string_view separators);
Strings words(std::string_view text);
// Drops a byte-order mark and carriage returns. The views point into `text`.
std::vector<std::string_view> lines(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
// "a", "a and b", "a, b and c".
std::string join_with_and(const Strings& parts);

// The trimmed rest of the first line that reads `key`, optional spaces, then `separator`.
std::optional<std::string> value_of(std::string_view text, std::string_view key, char separator);

// The whole of `text` as a number; surrounding white space is allowed.
std::optional<std::int64_t> to_integer(std::string_view text, int base = 10);

// "512 MiB", "23.5 GiB".
std::string bytes(std::uint64_t count);
// "1 core", "2 cores".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace gpuvet::text
