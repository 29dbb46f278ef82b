#include "probes/python/overwrites.h"

#include <mbedtls/base64.h>
#include <mbedtls/sha256.h>

#include <algorithm>
#include <array>

#include "core/base/path.h"

namespace gpuvet {
namespace {

constexpr std::size_t most_hashed_bytes = std::size_t{64} << 20;

struct Listing {
  const Package* package;
  std::string hash;
  std::optional<std::int64_t> size;
};

// A line of RECORD ends with ",sha256=HASH,SIZE".
Listing listing_of(const Host& host, const OwnedFile& file) {
  const std::string record = host.read_or_empty(path::join(file.package->metadata, "RECORD"));
  for (const auto line : text::lines(record)) {
    if (!text::contains(line, path::filename(file.path))) continue;
    const text::Strings fields = text::split(line, ",");
    if (fields.size() == 3 &&
        path::normalize(path::join(file.package->location, fields[0])) == file.path)
      return {file.package, fields[1], text::to_integer(fields[2])};
  }
  return {file.package};
}

std::string record_hash(std::string_view bytes) {
  std::array<unsigned char, 32> digest{};
  mbedtls_sha256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data(),
                 0);
  std::array<unsigned char, 64> digits{};
  std::size_t length = 0;
  mbedtls_base64_encode(digits.data(), digits.size(), &length, digest.data(), digest.size());
  const auto base64 = text::trim({reinterpret_cast<const char*>(digits.data()), length}, "=");
  return "sha256=" + text::replace_all(text::replace_all(base64, "+", "-"), "/", "_");
}

}  // namespace

const Package* last_writer_of(const Site& site, const std::string& file) {
  std::vector<OwnedFile> owners = site.ownership.named(path::filename(file));
  std::erase_if(owners, [&](const OwnedFile& owned) { return owned.path != file; });
  if (owners.size() < 2) return nullptr;
  const auto size = static_cast<std::int64_t>(site.host.stat(file).size);
  std::vector<Listing> listings;
  for (const OwnedFile& owned : owners) {
    Listing listing = listing_of(site.host, owned);
    if (listing.size.value_or(size) == size) listings.push_back(std::move(listing));
  }
  if (listings.size() == 1) return listings.front().package;
  const auto mapped = site.host.map(file);
  if (listings.empty() || !mapped || mapped->bytes.size() > most_hashed_bytes) return nullptr;
  const std::string hash = record_hash(mapped->bytes);
  std::erase_if(listings, [&](const Listing& listing) { return listing.hash != hash; });
  return listings.size() == 1 ? listings.front().package : nullptr;
}

}  // namespace gpuvet
