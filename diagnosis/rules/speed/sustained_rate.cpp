#include <algorithm>
#include <span>

#include "diagnosis/rule.h"

namespace gpuvet::rules {
namespace {

constexpr double telling_fall = 0.1;

// The middle one by its rate.
BurnPoint typical_of(std::span<const BurnPoint> points) {
  std::vector<BurnPoint> sorted(points.begin(), points.end());
  std::ranges::sort(sorted, {}, &BurnPoint::rate);
  return sorted[sorted.size() / 2];
}

Words describe(const BurnPoint& point, const std::string& unit) {
  return list_of(
      Joint::comma,
      Lines{say("rate-falls.point", {{"rate", with_digits(point.rate, 4)},
                                     {"unit", unit},
                                     {"seconds", with_digits(point.at, 3)}}),
            point.clock_mhz ? say("rate-falls.clock", {{"clock", with_decimals(*point.clock_mhz)}})
                            : Words(),
            point.celsius ? with_decimals(*point.celsius) + " C" : ""});
}

std::optional<Claim> fall_in(const Measurement& row) {
  const std::size_t quarter = row.burn.size() / 4;
  if (!row.rate || quarter < 2) return std::nullopt;
  const std::span early = std::span(row.burn).first(quarter);
  const std::span late = std::span(row.burn).last(quarter);
  const BurnPoint start = typical_of(early);
  const BurnPoint end = typical_of(late);
  // A busy neighbour makes dips; a fall leaves every late stretch below the early ones.
  if (end.rate > (1 - telling_fall) * start.rate ||
      std::ranges::max(late, {}, &BurnPoint::rate).rate >=
          std::ranges::min(early, {}, &BurnPoint::rate).rate) {
    return std::nullopt;
  }
  const char* device = row.device == Device::gpu ? "GPU" : "CPU";
  return Claim{.code = Code::rate_falls,
               .summary = say("rate-falls.summary",
                              {{"backend", row.implementation},
                               {"device", device},
                               {"percent", with_decimals(100 * (1 - end.rate / start.rate))}}),
               .evidence = {say("rate-falls.first", {{"point", describe(start, row.unit)}}),
                            say("rate-falls.last", {{"point", describe(end, row.unit)}})},
               .remedy = say("rate-falls.fix")};
}

}  // namespace

// A rate that falls under --seconds.
Claims sustained_rate(const Situation& situation) {
  Claims claims;
  for (const Measurement& row : situation.facts.measurements) add(claims, fall_in(row));
  return claims;
}

}  // namespace gpuvet::rules
