#pragma once

#include <string>
#include <string_view>

// Each takes JSON, and gives JSON of the same value with more characters escaped.
namespace gpuvet::reports {

// JSON's own rules let through DEL, the 8-bit terminal controls and direction marks.
std::string inert_in_terminal(std::string_view json);

// Also leaves no character of markup in a string, so that none can end a <script> element.
std::string inert_in_html(std::string_view json);

}  // namespace gpuvet::reports
