#include "kernels/common/tensor.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace gpuvet {
namespace {

std::uint32_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }

// To nearest even, where the lowest `dropped` bits are then cut off.
std::uint32_t round_bits(std::uint32_t bits, int dropped) {
  return bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1);
}

// Each format has its stored type, and its ways from and to a double.
template <class T>
struct Native {
  using Stored = T;
  static constexpr std::uint64_t exponent_mask = sizeof(T) == 4 ? 0x7f800000 : 0x7ffULL << 52;
  static double widen(T stored) { return stored; }
  static T narrow(double value) { return static_cast<T>(value); }
};

struct Tf32 : Native<float> {
  static float narrow(double value) {
    return std::bit_cast<float>(round_bits(bits_of(static_cast<float>(value)), 13) & 0xffffe000);
  }
};

struct Bfloat16 {
  using Stored = std::uint16_t;
  static constexpr std::uint64_t exponent_mask = 0x7f80;
  static double widen(Stored stored) { return std::bit_cast<float>(std::uint32_t{stored} << 16); }
  static Stored narrow(double value) {
    return static_cast<Stored>(round_bits(bits_of(static_cast<float>(value)), 16) >> 16);
  }
};

struct Half {
  using Stored = std::uint16_t;
  static constexpr std::uint64_t exponent_mask = 0x7c00;
  // A half's bits, moved to their places in a double, are off by the difference of the biases.
  static double widen(Stored stored) {
    const std::uint64_t magnitude = stored & 0x7fff;
    double size = std::bit_cast<double>((magnitude << 42) + (std::uint64_t{1023 - 15} << 52));
    if (magnitude < 0x400) size = static_cast<double>(magnitude) * 0x1p-24;
    if (magnitude == exponent_mask) size = std::numeric_limits<double>::infinity();
    if (magnitude > exponent_mask) size = std::numeric_limits<double>::quiet_NaN();
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) |
                                 std::uint64_t{stored} >> 15 << 63);
  }
  static Stored narrow(double value) {
    const float size = std::abs(static_cast<float>(value));
    std::uint32_t bits = (round_bits(bits_of(size), 13) >> 13) - ((127 - 15) << 10);
    if (size < 0x1p-14F) bits = static_cast<std::uint32_t>(std::nearbyint(size * 0x1p24F));
    if (size >= 65520) bits = exponent_mask;
    if (std::isnan(size)) bits = 0x7e00;
    return static_cast<Stored>(bits | bits_of(static_cast<float>(value)) >> 31 << 15);
  }
};

// Calls visit(format, elements).
template <class Visitor>
void with_format(const Tensor& tensor, Visitor visit) {
  const auto as = [&]<class Format>(Format format) {
    visit(format, static_cast<typename Format::Stored*>(tensor.data()));
  };
  switch (tensor.dtype()) {
    case Dtype::tf32:
      return as(Tf32{});
    case Dtype::f16:
      return as(Half{});
    case Dtype::bf16:
      return as(Bfloat16{});
    case Dtype::f64:
      return as(Native<double>{});
    default:
      return as(Native<float>{});
  }
}

template <class Next>
void generate(const Tensor& tensor, Next next) {
  with_format(tensor, [&](auto format, auto* elements) {
    for (std::size_t at = 0, count = tensor.size(); at < count; ++at) {
      elements[at] = format.narrow(next());
    }
  });
}

}  // namespace

std::size_t element_bytes(Dtype dtype) {
  if (dtype == Dtype::u8) return 1;
  if (dtype == Dtype::f16 || dtype == Dtype::bf16) return 2;
  return dtype == Dtype::f64 ? 8 : 4;
}

double unit_roundoff(Dtype dtype) {
  if (dtype == Dtype::f16 || dtype == Dtype::tf32) return 0x1p-11;
  if (dtype == Dtype::bf16) return 0x1p-8;
  return dtype == Dtype::f64 ? 0x1p-53 : 0x1p-24;
}

Dtype result_type(Dtype dtype) { return dtype == Dtype::tf32 ? Dtype::f32 : dtype; }

Result<Tensor> Tensor::allocate(Dtype dtype, std::size_t count) {
  const auto storage = FloatBuffer::allocate((count * element_bytes(dtype) + 3) / sizeof(float));
  if (!storage) return storage.error();
  Tensor tensor;
  tensor.dtype_ = dtype;
  tensor.count_ = count;
  tensor.storage_ = *storage;
  return tensor;
}

void Tensor::read(std::size_t first, std::span<double> into) const {
  with_format(*this, [&](auto format, const auto* elements) {
    std::transform(elements + first, elements + first + into.size(), into.begin(),
                   [&](auto one) { return format.widen(one); });
  });
}

double Tensor::at(std::size_t index) const {
  double value = 0;
  read(index, {&value, 1});
  return value;
}

void Tensor::write(std::size_t first, std::span<const double> values) const {
  with_format(*this, [&](auto format, auto* elements) {
    std::ranges::transform(values, elements + first,
                           [&](double one) { return format.narrow(one); });
  });
}

void Tensor::set(std::size_t index, double value) const { write(index, {&value, 1}); }

void Tensor::fill_random(RandomBits random) const {
  const double least = dtype_ == Dtype::f16 ? 0x1p-14 : 0x1p-64;
  generate(*this, [&] {
    const double value = static_cast<double>(static_cast<std::int64_t>(random.next())) * 0x1p-63;
    return std::abs(value) < least ? least : value;
  });
}

void Tensor::fill_integers(std::int64_t most, RandomBits random) const {
  generate(*this, [&] { return static_cast<double>(random.next_signed(1, most)); });
}

// All bits set is a NaN in every format.
void Tensor::fill_nan() const { std::fill_n(static_cast<unsigned char*>(data()), bytes(), 0xff); }

std::optional<Tensor::NotFinite> Tensor::find_not_finite() const {
  std::optional<NotFinite> found;
  with_format(*this, [&]<class Stored>(auto format, const Stored* elements) {
    using Bits = std::conditional_t<sizeof(Stored) == 8, std::uint64_t,
                                    std::conditional_t<sizeof(Stored) == 4, std::uint32_t, Stored>>;
    constexpr auto mask = static_cast<Bits>(decltype(format)::exponent_mask);
    const auto is_bad = [](Stored one) { return (std::bit_cast<Bits>(one) & mask) == mask; };
    unsigned any = 0;
    for (std::size_t at = 0; at < count_; ++at) any |= unsigned{is_bad(elements[at])};
    if (any == 0) return;
    const Stored* const end = elements + count_;
    const Stored* const first = std::find_if(elements, end, is_bad);
    found = {static_cast<std::size_t>(first - elements),
             static_cast<std::size_t>(std::count_if(first, end, is_bad))};
  });
  return found;
}

// A sum of K products is within K u / (1 - K u); one more term covers the reference's rounding.
double rounding_bound(Dtype dtype, std::int64_t terms) {
  // Tensor cores add in f32 and cut off, which doubles u. In f64 the reference errs as much again.
  const double unit = dtype == Dtype::f64 ? 0x1p-52 : dtype == Dtype::f32 ? 0x1p-24 : 0x1p-23;
  const double roundings = std::min(static_cast<double>(terms + 1) * unit, 0.5);
  // A half result is rounded at the end, and also in parts where a library splits the sum.
  const double at_the_end = element_bytes(dtype) == 2 ? 2 * unit_roundoff(dtype) : 0;
  return roundings / (1 - roundings) + at_the_end;
}

// A subnormal half may be flushed to zero.
double rounding_floor(Dtype dtype) { return dtype == Dtype::f16 ? 0x1p-14 : 0; }

}  // namespace gpuvet
