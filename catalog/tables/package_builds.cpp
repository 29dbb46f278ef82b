#include "catalog/tables/package_builds.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/base/lists.h"
#include "core/base/requirement.h"
#include "core/base/table.h"
#include "embedded/package_families.h"
#include "embedded/releases.h"

namespace gpuvet {
namespace {

const std::vector<text::Strings>& family_rows() {
  static const auto rows = table_rows(embedded::package_families);
  return rows;
}

std::string family_name(const std::string& package) {
  for (const auto& row : family_rows()) {
    if (has(text::words(row.at(1)), package)) return row.at(0);
  }
  return package;
}

struct BuildTable {
  std::string date;
  text::Strings families;
  // A family's lines are parsed only when it is asked for.
  std::map<std::string, std::vector<std::string_view>, std::less<>> lines;
};

const BuildTable& build_table() {
  static const BuildTable table = [] {
    BuildTable read;
    std::string_view package;
    std::string family;
    for (const auto line : text::lines(embedded::releases)) {
      if (line.empty() || line.starts_with('#')) continue;
      if (line.starts_with("date ")) {
        read.date = table_rows(line).at(0).at(1);
        continue;
      }
      if (const auto name = line.substr(0, line.find_first_of(" [")); name != package) {
        package = name;
        family = family_name(std::string(name));
        add_once(read.families, family);
      }
      read.lines[family].push_back(line);
    }
    return read;
  }();
  return table;
}

std::vector<int> minors_in(const std::string& spans) {
  std::vector<int> minors;
  for (const auto& span : text::words(spans)) {
    const auto ends = text::split(span, "-");
    const int last = Version::parse(ends.back()).value().minor();
    for (int minor = Version::parse(ends.front()).value().minor(); minor <= last; ++minor)
      minors.push_back(minor);
  }
  return minors;
}

PackageBuild build_in(const text::Strings& cells, std::string_view family) {
  const auto bracket = std::min(cells.at(0).find('['), cells[0].size());
  PackageBuild build{.name = cells[0].substr(0, bracket),
                     .family = std::string(family),
                     .extras = cells[0].substr(bracket),
                     .version = cells.at(1),
                     .number = PackageVersion::parse(cells[1]),
                     .cuda = Version::parse(cells.at(2)),
                     .pythons = minors_in(cells.at(4)),
                     .origin = enum_named<BuildOrigin>(cells.at(6)).value(),
                     .file = cells.at(8)};
  if (!cells[2].empty()) build.device = build.cuda ? Build::cuda : Build::cpu;
  for (const auto& system : text::words(cells[3]))
    build.systems.push_back(enum_named<Os>(system).value());
  for (const auto& word : text::words(cells[5])) {
    auto& unless_cubin = word[0] == '+' ? build.ptx : build.fails_on;
    (word[0] == '+' || word[0] == '-' ? unless_cubin : build.cubins)
        .push_back(Architecture::parse(text::trim(word, "+-")).value());
  }
  for (const auto& word : text::words(cells[7])) build.needs.push_back(BuildNeed::parse(word));
  return build;
}

// Counted in months, which is exact enough.
int month_of(std::string_view date) {
  const auto parts = Version::parse(text::replace_all(date.substr(0, 7), "-", "."));
  return parts ? std::min(parts->major(), 9999) * 12 + std::min(parts->minor(), 12) : 0;
}

}  // namespace

BuildNeed BuildNeed::parse(std::string_view word) {
  const auto mark = std::string_view("?+@$!").find(word.at(0));
  BuildNeed need;
  if (mark != std::string_view::npos) {
    need.kind = static_cast<Kind>(mark + 1);
    word.remove_prefix(1);
  }
  need.text = word;
  need.name = word.substr(0, word.find_first_of("<>=!~"));
  need.is_unknown_pin = word.ends_with("==?");
  if (need.is_on_package() && !need.is_unknown_pin)
    need.range = VersionRange::parse(word.substr(need.name.size())).value_or(VersionRange());
  return need;
}

const BuildNeed* PackageBuild::need(std::string_view package) const {
  return find_by(needs, &BuildNeed::name, package);
}

const BuildNeed* PackageBuild::need(BuildNeed::Kind kind) const {
  return find_by(needs, &BuildNeed::kind, kind);
}

std::string family_of(std::string_view package) {
  const std::string family = family_name(canonical_name(package));
  return build_table().lines.contains(family) ? family : "";
}

bool links_to_torch(std::string_view family) {
  return std::ranges::any_of(family_rows(), [&](const text::Strings& row) {
    return row.at(0) == family && row.at(2) == "yes";
  });
}

const text::Strings& planned_families() { return build_table().families; }

const std::vector<PackageBuild>& builds_of(std::string_view family) {
  static std::map<std::string, std::vector<PackageBuild>> parsed;
  static std::mutex parsing;  // `compare` diagnoses its records on several threads.
  const std::scoped_lock lock(parsing);
  const auto [place, is_new] = parsed.try_emplace(std::string(family));
  const auto lines = build_table().lines.find(family);
  if (!is_new || lines == build_table().lines.end()) return place->second;
  std::multimap<std::optional<PackageVersion>, PackageBuild, std::greater<>> by_version;
  for (const auto line : lines->second) {
    const PackageBuild build = build_in(table_rows(line).at(0), family);
    by_version.emplace(build.number, build);
  }
  for (auto& [number, build] : by_version) place->second.push_back(std::move(build));
  return place->second;
}

bool is_newer_than_builds(std::string_view family, std::string_view version) {
  const auto& builds = builds_of(family);
  return !builds.empty() && PackageVersion::parse(version) > builds.front().number;
}

std::string date_of_builds() { return build_table().date; }

bool are_builds_old(std::string_view date) {
  return month_of(date) > month_of(date_of_builds()) + 6;
}

}  // namespace gpuvet
