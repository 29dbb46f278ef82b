#include "reports/html/packed_text.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>

#include "core/base/text.h"

namespace gpuvet::reports {
namespace {

constexpr std::string_view base64_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr int gzip_window = MAX_WBITS + 16;

using OpenStream = std::unique_ptr<z_stream, decltype(&inflateEnd)>;

std::string to_base64(std::string_view bytes) {
  std::string digits;
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    std::uint32_t bits = 0;
    for (const char byte : group) bits = bits << 8 | static_cast<unsigned char>(byte);
    bits <<= 8 * (3 - group.size());
    for (std::size_t i = 0; i < 4; ++i) {
      digits += i <= group.size() ? base64_digits[bits >> (18 - 6 * i) & 63] : '=';
    }
  }
  return digits;
}

// An editor may have wrapped the line.
std::optional<std::string> from_base64(std::string_view digits) {
  std::string bytes;
  std::uint32_t bits = 0;
  int count = 0;
  for (const char digit : digits) {
    const std::size_t value = base64_digits.find(digit);
    if (value == std::string_view::npos) {
      if (text::contains("= \t\r\n", {&digit, 1})) continue;
      return std::nullopt;
    }
    bits = (bits & 0xff) << 6 | static_cast<std::uint32_t>(value);
    count += 6;
    if (count >= 8) {
      count -= 8;
      bytes += static_cast<char>(bits >> count);
    }
  }
  return bytes;
}

z_stream stream_over(std::string_view bytes) {
  return {.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
          .avail_in = static_cast<uInt>(bytes.size())};
}

// Runs `step` until the stream ends or `out` passes `max_bytes`. Returns zlib's last status.
int drain(z_stream& stream, int (*step)(z_streamp, int), int flush, std::size_t max_bytes,
          std::string& out) {
  std::array<char, 16384> chunk{};
  int status = Z_OK;
  while (status == Z_OK && out.size() <= max_bytes) {
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = chunk.size();
    status = step(&stream, flush);
    out.append(chunk.data(), chunk.size() - stream.avail_out);
  }
  return status;
}

}  // namespace

std::string packed(std::string_view text) {
  z_stream stream = stream_over(text);
  if (deflateInit2(&stream, Z_BEST_COMPRESSION, Z_DEFLATED, gzip_window, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const OpenStream open(&stream, deflateEnd);
  std::string bytes;
  drain(stream, deflate, Z_FINISH, SIZE_MAX, bytes);
  return to_base64(bytes);
}

Result<std::string> unpacked(std::string_view base64, std::size_t max_bytes) {
  const Error damaged{"its packed record is damaged. Save or copy it again"};
  const auto bytes = from_base64(base64);
  if (!bytes) return damaged;
  z_stream stream = stream_over(*bytes);
  if (inflateInit2(&stream, gzip_window) != Z_OK) throw std::bad_alloc();
  const OpenStream open(&stream, inflateEnd);
  std::string text;
  const int status = drain(stream, inflate, Z_NO_FLUSH, max_bytes, text);
  if (text.size() > max_bytes)
    return Error{"its packed record is larger than " + text::bytes(max_bytes)};
  if (status != Z_STREAM_END) return damaged;
  return text;
}

}  // namespace gpuvet::reports
