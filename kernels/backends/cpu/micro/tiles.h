#pragma once

#include "kernels/backends/cpu/micro/basics.h"
#include "kernels/backends/cpu/micro/delivery.h"

namespace gpuvet::micro {

// Multiplies by panels of B, with one tile of C at a time summed in registers.
template <class Isa>
class Tiles {
 public:
  // Each strip of A meets every panel of B, which stay in L2. C is walked along its rows.
  static void multiply(const PackedProduct& product) {
    const OutputBlock& c = product.c;
    const Index a_row_floats =
        product.a_stride == 0 ? Base::padded(product.depth) : product.a_stride;
    const Index whole = c.transposed ? 0 : c.columns / width * width;
    PackedProduct piece = product;
    const auto aim = [&](Index top, Index left, Index columns) {
      piece.b = product.b + left * product.depth;
      piece.c.start = Base::at(c, top, left);
      piece.c.columns = columns;
    };
    for (Index top = 0; top < c.rows; top += height) {
      piece.a = product.a + top * a_row_floats;
      piece.c.rows = Base::least(height, c.rows - top);
      aim(top, 0, whole);
      if (top == 0 && product.unpacked_b != nullptr) {
        packing_tiles(piece);
      } else if (whole > 0) {
        any_tiles(piece, all_tiles);
      }
      for (Index left = whole; left < c.columns; left += width) {
        aim(top, left, Base::least(width, c.columns - left));
        odd_tile(piece);
      }
    }
  }

  // Each panel meets every strip of A in turn. Four strips fetch the panel after it, a quarter
  // each, so that memory is never waited for.
  static void multiply_panels(const PackedProduct& product) {
    const OutputBlock& c = product.c;
    // Rows that are a large power of two apart would crowd into few sets of L2.
    const bool needs_packing = product.b_stride % (4 * width) == 0;
    const Index quarter = product.depth / run_length * product.b_stride;
    PackedProduct piece = product;
    piece.c.columns = width;
    for (Index left = 0; left < c.columns; left += width) {
      piece.unpacked_b = product.unpacked_b + left;
      for (Index strip = 0; strip * height < c.rows; ++strip) {
        piece.a = product.a + strip * height * product.a_stride;
        piece.c.start = Base::at(c, strip * height, left);
        piece.c.rows = Base::least(height, c.rows - strip * height);
        const bool fetches = strip > 0 && strip < least_panel_strips;
        piece.later_b = fetches ? piece.unpacked_b + (strip - 1) * quarter : nullptr;
        needs_packing ? tile_of_packed_panel(piece, strip) : tile_of_panel_in_place(piece);
      }
    }
  }

 private:
  using Vector = typename Isa::Vector;
  using Base = Basics<Isa>;
  static constexpr Index height = Isa::rows;
  static constexpr Index lanes = Isa::lanes;
  static constexpr Index width = Isa::vectors * lanes;
  static constexpr Index a_lookahead = 64 * height;
  static constexpr Index b_lookahead = 8 * width;
  static constexpr Index row_lookahead = 8 * line;
  // Rows that are whole pages apart share a set of L1, which two strips would overfill.
  static constexpr Index other_cache_set = 8 * line;
  static constexpr std::make_integer_sequence<Index, height * Isa::vectors> all_tiles{};

  // How a tile gets its B: from the packed copy, by packing it, or in place.
  enum class Reading { packed, packs, packs_fetched, in_place };

  template <Index vectors>
  static void load_term(const float* from, Vector (&of_b)[vectors]) {
    unrolled<vectors>([&](Index vector) {
      if (Isa::outruns_hardware_prefetch) Base::prefetch(from, vector * lanes + b_lookahead);
      of_b[vector] = Isa::load(from + vector * lanes);
    });
  }

  // One that packs fetches the same row of the next panel or, where others do that, a later row.
  template <Reading reading>
  static void load_unpacked_term(const float* from, Index stride, float* to,
                                 Vector (&of_b)[Isa::vectors]) {
    unrolled<Isa::vectors>([&](Index vector) {
      const Index at = vector * lanes;
      if (at % line == 0 && reading == Reading::packs) Base::prefetch_to_level_2(from, width + at);
      if (at % line == 0 && reading == Reading::packs_fetched)
        Base::prefetch(from, 16 * stride + at);
      of_b[vector] = Isa::load(from + at);
      if (reading != Reading::in_place) Isa::store(to + at, of_b[vector]);
    });
  }

  // A tile that the hardware keeps up with has time to fetch a far A along its own rows, and then
  // along the next strip's. It adds whole lines of A, so that a fetch is one instruction.
  template <class AddTerm>
  static void add_lines(const PackedProduct& piece, const float* const (&row_of_a)[height],
                        Index& done, float*& b, const AddTerm& add_term) {
    const Index to_next_strip = height * piece.a_stride - piece.depth;
    for (; done + line <= piece.depth; done += line, b += line * width) {
      const Index from = done + row_lookahead < piece.depth ? done : done + to_next_strip;
      unrolled<line>([&](Index term) {
        if (term % 2 == 0 && term / 2 < height)
          Base::prefetch_to_level_2(row_of_a[term / 2], from + row_lookahead);
        add_term(term);
      });
    }
  }

  // What a tile that outruns the hardware fetches in the run from term `done`.
  template <bool packed, Index rows>
  static void fetch_for_run(const PackedProduct& piece, const float* c, Index done) {
    // One line of C in each run, as all at once would hold up the loads of B. A vector's last
    // float is asked for, since the tile before has the line where an unaligned row starts.
    const Index vector = done / run_length;
    if (vector < rows * Isa::vectors) {
      Base::prefetch(
          c, vector / Isa::vectors * piece.c.stride + vector % Isa::vectors * lanes + lanes - 1);
    }
    // Two rows of the next strip in each run ask for each of its lines once.
    const Index next_row = height + done % line / run_length * 2;
    if (!packed && piece.a_is_far && next_row < 2 * height) {
      const Index term = done ^ other_cache_set;
      Base::prefetch_to_level_2(piece.a, next_row * piece.a_stride + term);
      Base::prefetch_to_level_2(piece.a, (next_row + 1) * piece.a_stride + term);
    }
  }

  // Where A is `packed`, every stride is a constant.
  template <bool packed, Index rows, Index vectors, Reading reading, bool fetches_b>
  static void tile(const PackedProduct& piece, Index left) {
    float* b = piece.b + left * piece.depth;
    float* const c = piece.c.start + left;
    [[maybe_unused]] const float* source =
        reading == Reading::packed ? nullptr : piece.unpacked_b + left;
    const float* a = piece.a;
    const float* row_of_a[rows];
    Index done = 0;
    Vector sums[rows][vectors];
    unrolled<rows>([&](Index row) { row_of_a[row] = a + row * piece.a_stride; });
    start(sums, c, piece.c.stride);
    const auto add_term = [&](Index term) {
      Vector of_b[vectors];
      if constexpr (reading == Reading::packed) {
        load_term(b + term * width, of_b);
      } else {
        load_unpacked_term<reading>(source, piece.b_stride, b + term * width, of_b);
        source += piece.b_stride;
      }
      unrolled<rows>([&](Index row) {
        const Vector of_a =
            Isa::broadcast(packed ? a + row * run_length + term : row_of_a[row] + done + term);
        unrolled<vectors>([&](Index vector) {
          sums[row][vector] = Isa::multiply_add(of_a, of_b[vector], sums[row][vector]);
        });
        GPUVET_KEEP_ALIVE(of_a);
      });
      unrolled<vectors>([&](Index vector) { GPUVET_KEEP_ALIVE(of_b[vector]); });
    };
    if constexpr (!Isa::outruns_hardware_prefetch && !packed && rows == height &&
                  reading == Reading::packed && !fetches_b) {
      if (piece.a_is_far) add_lines(piece, row_of_a, done, b, add_term);
    }
    for (; done + run_length <= piece.depth; done += run_length) {
      for (Index at = 0; packed && at < run_length * height; at += line) {
        Base::prefetch(a, at + a_lookahead);
      }
      for (Index at = line - 1; fetches_b && at < width; at += line) {
        Base::prefetch_to_level_2(piece.later_b, done / run_length * piece.b_stride + width + at);
      }
      if constexpr (Isa::outruns_hardware_prefetch) fetch_for_run<packed, rows>(piece, c, done);
      unrolled<run_length>(add_term);
      a += run_length * height;
      b += run_length * width;
    }
    for (; done < piece.depth; ++done, ++a, b += width) add_term(0);
    store(sums, c, piece.c.stride, piece.accumulate);
  }

  // Clears the sums. A narrow tile has few lines of C, and fetches them all now.
  template <Index rows, Index vectors>
  static void start(Vector (&sums)[rows][vectors], const float* c, Index stride) {
    unrolled<rows>([&](Index row) {
      unrolled<vectors>([&](Index vector) { sums[row][vector] = Isa::zero(); });
      if (Isa::outruns_hardware_prefetch) return;
      Base::prefetch(c, row * stride);
      Base::prefetch(c, row * stride + vectors * lanes - 1);
    });
  }

  template <Index rows, Index vectors>
  static void store(Vector (&sums)[rows][vectors], float* c, Index stride, bool accumulate) {
    unrolled<rows>([&](Index row) {
      unrolled<vectors>([&](Index vector) {
        float* const at = c + row * stride + vector * lanes;
        Isa::store(at, accumulate ? Isa::add(sums[row][vector], Isa::load(at)) : sums[row][vector]);
      });
    });
  }

  template <bool packed, Index rows, Index vectors, Reading reading = Reading::packed,
            bool fetches_b = false>
  GPUVET_FLATTEN static void row_of_tiles(const PackedProduct& given) {
    const PackedProduct piece = given;  // No store to C can change a copy.
    for (Index left = 0; left < piece.c.columns; left += width) {
      tile<packed, rows, vectors, reading, fetches_b>(piece, left);
    }
  }

  template <Index... index>
  static void any_tiles(const PackedProduct& piece,
                        std::integer_sequence<Index, index...> /*all*/) {
    static constexpr void (*choices[][sizeof...(index)])(const PackedProduct&) = {
        {row_of_tiles<true, index / Isa::vectors + 1, index % Isa::vectors + 1>...},
        {row_of_tiles<false, index / Isa::vectors + 1, index % Isa::vectors + 1>...}};
    const Index last_vector = (piece.c.columns - 1) % width / lanes;
    choices[piece.a_stride != 0][(piece.c.rows - 1) * Isa::vectors + last_vector](piece);
  }

  static void packing_tiles(const PackedProduct& piece) {
    if (piece.a_stride == 0) return row_of_tiles<true, height, Isa::vectors, Reading::packs>(piece);
    row_of_tiles<false, height, Isa::vectors, Reading::packs>(piece);
  }

  static void tile_of_packed_panel(const PackedProduct& piece, Index strip) {
    if (strip == 0) return row_of_tiles<false, height, Isa::vectors, Reading::packs_fetched>(piece);
    if (piece.later_b == nullptr) return any_tiles(piece, all_tiles);
    row_of_tiles<false, height, Isa::vectors, Reading::packed, true>(piece);
  }

  static void tile_of_panel_in_place(const PackedProduct& piece) {
    if (piece.later_b != nullptr)
      return row_of_tiles<false, height, Isa::vectors, Reading::in_place, true>(piece);
    [&]<Index... index>(std::integer_sequence<Index, index...>) {
      static constexpr void (*choices[])(const PackedProduct&) = {
          row_of_tiles<false, index + 1, Isa::vectors, Reading::in_place>...};
      choices[piece.c.rows - 1](piece);
    }(std::make_integer_sequence<Index, height>{});
  }

  // A tile that is transposed, or ends within a vector, goes through a copy.
  static void odd_tile(const PackedProduct& piece) {
    const OutputBlock c = piece.c;
    if (!c.transposed && c.columns % lanes == 0) return any_tiles(piece, all_tiles);
    float copy[height * width];
    PackedProduct aside = piece;
    aside.c = {copy, width, c.rows, c.columns, false};
    aside.accumulate = false;
    any_tiles(aside, all_tiles);
    Delivery<Isa>::deliver(copy, c, piece.accumulate);
  }
};

}  // namespace gpuvet::micro
