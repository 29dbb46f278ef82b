#include "probes/machine/machine_id.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "core/base/path.h"
#include "platform/windows_system.h"

namespace gpuvet {
namespace {

constexpr std::size_t machine_id_digits = 12;

using HashState = std::array<std::uint32_t, 8>;

// SHA-256's constants are the first 32 bits after the point in roots of the first primes.
template <std::size_t count>
std::array<std::uint32_t, count> fractions_of_roots(double exponent) {
  std::array<std::uint32_t, count> fractions{};
  for (std::size_t found = 0, number = 2; found < count; ++number) {
    std::size_t divisor = 2;
    while (number % divisor != 0) ++divisor;
    if (divisor < number) continue;
    const double root = std::pow(static_cast<double>(number), exponent);
    fractions[found++] = static_cast<std::uint32_t>(std::ldexp(root - std::floor(root), 32));
  }
  return fractions;
}

void hash_block(std::string_view block, HashState& state) {
  using std::rotr;
  static const auto constants = fractions_of_roots<64>(1.0 / 3);
  std::array<std::uint32_t, 64> w{};
  for (std::size_t i = 0; i < 64; ++i) {
    w[i / 4] = w[i / 4] << 8 | static_cast<unsigned char>(block[i]);
  }
  for (std::size_t i = 16; i < 64; ++i) {
    w[i] = w[i - 16] + (rotr(w[i - 15], 7) ^ rotr(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
           (rotr(w[i - 2], 17) ^ rotr(w[i - 2], 19) ^ w[i - 2] >> 10);
  }
  HashState next = state;
  for (std::size_t i = 0; i < 64; ++i) {
    const auto [a, b, c, d, e, f, g, h] = next;
    const std::uint32_t first =
        h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) + ((e & f) ^ (~e & g)) + constants[i] + w[i];
    const std::uint32_t second =
        (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    next = {first + second, a, b, c, d + first, e, f, g};
  }
  for (std::size_t i = 0; i < state.size(); ++i) state[i] += next[i];
}

std::string first_filled(const Host& host, std::initializer_list<const char*> files) {
  for (const char* file : files) {
    const std::string content(text::trim(host.read_or_empty(file)));
    if (!content.empty()) return content.substr(0, content.find('\n'));
  }
  return "";
}

// Tells apart clones that share even their name. A dock comes and goes, a radio changes its
// address, and WSL draws a new one at each start.
std::string wired_address(const Host& host) {
  if (text::contains(text::lower(host.read_or_empty("/proc/sys/kernel/osrelease")), "microsoft")) {
    return "";
  }
  text::Strings addresses;
  for (const auto& card : host.matching("/sys/class/net", "")) {
    const auto value = [&](const char* file) {
      return std::string(text::trim(host.read_or_empty(path::join(card, file))));
    };
    if (host.exists(path::join(card, "device")) && !host.exists(path::join(card, "wireless")) &&
        !text::contains(host.real_path(card), "/usb") && value("addr_assign_type") == "0") {
      addresses.push_back(value("address"));
    }
  }
  return addresses.empty() ? "" : std::ranges::min(addresses);
}

std::string unpublished_values(const Host& host) {
  if (host.os() == Os::windows) {
    const WindowsSystem* system = host.windows_system();
    if (system == nullptr) return "";
    return system->registry_value(R"(HKLM\SOFTWARE\Microsoft\Cryptography)", "MachineGuid")
        .value_or("");
  }
  std::string id = first_filled(host, {"/etc/machine-id", "/var/lib/dbus/machine-id"});
  if (id == "uninitialized") id.clear();
  id += wired_address(host);
  return id.empty() ? first_filled(host, {"/proc/sys/kernel/random/boot_id"}) : id;
}

}  // namespace

std::string sha256(std::string_view bytes) {
  std::string message = std::string(bytes) + '\x80';
  message.resize((message.size() + 8 + 63) / 64 * 64 - 8, '\0');
  for (int shift = 56; shift >= 0; shift -= 8) {
    message += static_cast<char>(std::uint64_t{bytes.size()} * 8 >> shift);
  }
  HashState state = fractions_of_roots<8>(0.5);
  for (std::size_t at = 0; at < message.size(); at += 64) {
    hash_block(std::string_view(message).substr(at, 64), state);
  }
  std::string digest;
  for (const std::uint32_t word : state) digest += fmt::format("{:08x}", word);
  return digest;
}

std::string read_host_name(const Host& host) {
  if (host.os() != Os::windows) {
    return first_filled(host, {"/proc/sys/kernel/hostname", "/etc/hostname"});
  }
  // COMPUTERNAME is cut to 15 characters.
  const WindowsSystem* system = host.windows_system();
  const auto name =
      system == nullptr
          ? std::nullopt
          : system->registry_value(R"(HKLM\SYSTEM\CurrentControlSet\Services\Tcpip\Parameters)",
                                   "Hostname");
  return name && !name->empty() ? *name : host.variable("COMPUTERNAME").value_or("");
}

std::string read_machine_id(const Host& host) {
  const std::string unpublished = unpublished_values(host);
  if (unpublished.empty()) return "";
  return sha256(fmt::format("gpuvet\n{}\n{}", unpublished, text::lower(read_host_name(host))))
      .substr(0, machine_id_digits);
}

}  // namespace gpuvet
