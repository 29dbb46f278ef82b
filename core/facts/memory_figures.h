#pragma once

// The names of the allocator figures that rules read. docs/memory.md gives their meaning.
namespace gpuvet::memory_figure {

inline constexpr const char* largest_block = "largest block left";
inline constexpr const char* largest_tried = "largest block tried";
inline constexpr const char* filled = "filled";
inline constexpr const char* untried = "left untried by --memory";
inline constexpr const char* beyond_card = "granted beyond the card";
inline constexpr const char* fastest_read = "fastest block";
inline constexpr const char* slowest_read = "slowest block";
inline constexpr const char* slow = "at bus speed";
inline constexpr const char* wrong_blocks = "read back wrong";
inline constexpr const char* works_with = "works with";
inline constexpr const char* fails_with = "fails with";
inline constexpr const char* failure_status = "failure status";  // Its unit is the status's name.

}  // namespace gpuvet::memory_figure
