#include "kernels/workloads/memory/copy.h"

#include <emmintrin.h>

#include <algorithm>
#include <vector>

#include "kernels/common/host_clock.h"
#include "kernels/common/random.h"
#include "platform/hardware/float_buffer.h"

namespace gpuvet {
namespace {

constexpr std::size_t line_bytes = 64;

class Copy final : public Operation {
 public:
  Copy(CopyEnd from, CopyEnd to, std::function<Result<double>(int)> run)
      : from_(std::move(from)), to_(std::move(to)), run_(std::move(run)) {}

  Status load(Inputs, std::uint64_t seed) override {
    seed_ = RandomBits(seed).next();
    if (Status written = from_.write(seed_); !written) return written;
    return to_.write(~seed_);
  }
  Result<double> run(int repeats) override { return run_(repeats); }
  Verification verify() override { return to_.check(seed_); }

 private:
  CopyEnd from_;
  CopyEnd to_;
  std::function<Result<double>(int)> run_;
  std::uint64_t seed_ = 0;
};

// The same for every call, so that a thread works on the pages that it touched first.
Region slice_of(Region whole, int member, int members) {
  const std::size_t lines = whole.size() / line_bytes;
  const std::size_t first = lines * member / members;
  const std::size_t end = lines * (member + 1) / members;
  return whole.subspan(first * line_bytes, (end - first) * line_bytes);
}

std::uint64_t first_word(Region slice, Region whole) { return (slice.data() - whole.data()) / 8; }

// Past the caches. memcpy does so only above a size of its own choice, which a slice may miss.
void stream(Region from, Region to) {
  const auto* source = reinterpret_cast<const __m128i*>(from.data());
  auto* target = reinterpret_cast<__m128i*>(to.data());
  for (std::size_t at = 0; at < from.size() / sizeof(__m128i); at += 4) {
    _mm_stream_si128(target + at, _mm_load_si128(source + at));
    _mm_stream_si128(target + at + 1, _mm_load_si128(source + at + 1));
    _mm_stream_si128(target + at + 2, _mm_load_si128(source + at + 2));
    _mm_stream_si128(target + at + 3, _mm_load_si128(source + at + 3));
  }
  _mm_sfence();
}

}  // namespace

std::unique_ptr<Operation> copy_operation(CopyEnd from, CopyEnd to,
                                          std::function<Result<double>(int)> run) {
  return std::make_unique<Copy>(std::move(from), std::move(to), std::move(run));
}

CopyEnd host_end(Region region, const std::shared_ptr<void>& owner,
                 const std::shared_ptr<ThreadTeam>& team) {
  const auto write = [region, owner, team](std::uint64_t seed) -> Status {
    team->run([&](int member) {
      const Region slice = slice_of(region, member, team->size());
      write_pattern(slice, seed, first_word(slice, region));
    });
    return Done{};
  };
  const auto check = [region, owner, team](std::uint64_t seed) -> Verification {
    std::vector<std::optional<Mismatch>> found(team->size());
    team->run([&](int member) {
      const Region slice = slice_of(region, member, team->size());
      found[member] = check_pattern(slice, seed, first_word(slice, region));
    });
    const auto first = std::ranges::find_if(found, [](const auto& one) { return one.has_value(); });
    return first == found.end() ? std::optional<Mismatch>() : *first;
  };
  return {region, write, check};
}

Result<CopyEnd> pageable_end(std::size_t bytes, const std::shared_ptr<ThreadTeam>& team) {
  const auto buffer = FloatBuffer::allocate(bytes / sizeof(float));
  if (!buffer) return buffer.error();
  return host_end(std::as_writable_bytes(buffer->span()), std::make_shared<FloatBuffer>(*buffer),
                  team);
}

std::unique_ptr<Operation> host_copy(CopyEnd from, CopyEnd to,
                                     const std::shared_ptr<ThreadTeam>& team) {
  const auto run = [team, source = from.region, target = to.region](int repeats) {
    return time_on_host(repeats, [&] {
      team->run([&](int member) {
        stream(slice_of(source, member, team->size()), slice_of(target, member, team->size()));
      });
      return Done{};
    });
  };
  return copy_operation(std::move(from), std::move(to), run);
}

Result<std::unique_ptr<Operation>> host_copy(std::size_t bytes,
                                             const std::shared_ptr<ThreadTeam>& team) {
  auto from = pageable_end(bytes, team);
  if (!from) return from.error();
  auto to = pageable_end(bytes, team);
  if (!to) return to.error();
  return host_copy(*std::move(from), *std::move(to), team);
}

}  // namespace gpuvet
