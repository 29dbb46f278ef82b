#pragma once

#include <cstdint>

#include "platform/host.h"

namespace gpuvet {

// The string constants of an ELF or PE file that are the bare name of a library, such as
// "libcublas.so.12". It reads at most `budget` bytes, and takes what it read from that.
text::Strings library_names_in(const PieceReader& file, std::uint64_t& budget);

}  // namespace gpuvet
