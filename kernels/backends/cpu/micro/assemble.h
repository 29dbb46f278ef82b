#pragma once

#include "kernels/backends/cpu/micro/dots.h"
#include "kernels/backends/cpu/micro/micro_kernel.h"
#include "kernels/backends/cpu/micro/packing.h"
#include "kernels/backends/cpu/micro/quads.h"
#include "kernels/backends/cpu/micro/streams.h"
#include "kernels/backends/cpu/micro/tiles.h"

namespace gpuvet {

// `Isa` gives the tile (`rows` by `vectors` of `lanes` floats) and the operations on a Vector.
template <class Isa>
consteval MicroKernel assemble_kernel(const char* title) {
  MicroKernel kernel{.title = title,
                     .rows = Isa::rows,
                     .columns = Isa::vectors * Isa::lanes,
                     .lanes = Isa::lanes,
                     .pack_a = micro::Packing<Isa>::pack_a,
                     .pack_b = micro::Packing<Isa>::pack_b,
                     .multiply_tiles = micro::Tiles<Isa>::multiply,
                     .multiply_panels = micro::Tiles<Isa>::multiply_panels,
                     .multiply_dots = micro::Dots<Isa>::multiply,
                     .multiply_streams = micro::Streams<Isa>::multiply};
  if constexpr (micro::Quads<Isa>::most_rows > Isa::rows) {
    kernel.quad_rows = micro::Quads<Isa>::most_rows;
    kernel.multiply_quads = micro::Quads<Isa>::multiply;
  }
  return kernel;
}

}  // namespace gpuvet
