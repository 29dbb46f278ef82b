#include "reports/views/bench_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "catalog/language.h"
#include "catalog/reasons.h"
#include "core/base/lists.h"
#include "core/facts/backend_libraries.h"
#include "core/facts/side_by_side.h"
#include "reports/views/chart.h"
#include "reports/views/wording.h"

namespace gpuvet::reports {
namespace {

using MeasuredRows = std::vector<const Measurement*>;

// Groups keep the order of their first rows.
template <class Key>
std::vector<MeasuredRows> grouped(const MeasuredRows& rows, Key key_of) {
  std::map<std::string, std::size_t> places;
  std::vector<MeasuredRows> groups;
  for (const Measurement* row : rows) {
    const auto [place, is_new] = places.emplace(key_of(*row), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(row);
  }
  return groups;
}

template <class Wanted>
MeasuredRows rows_where(const std::vector<Measurement>& all, Wanted is_wanted) {
  MeasuredRows rows;
  for (const Measurement& row : all) {
    if (is_wanted(row)) rows.push_back(&row);
  }
  return rows;
}

bool was_run(const Measurement& row) { return row.outcome != Outcome::skipped; }

std::string column_of(const Measurement& row) {
  return (row.device == Device::gpu ? "GPU " : "CPU ") + backend_title(row);
}

std::string cell_of(const Measurement& row) {
  if (!has_rate(row)) return mark(outcome_without_rate(row));
  const std::string share = share_of_peak(row);
  return figure(*row.rate) + (share.empty() ? "" : " (" + share + ")");
}

// With several GPUs, each has a line of its own, and the first also holds the CPU's cells.
void add_lines(const std::vector<Measurement>& all, const MeasuredRows& work,
               const text::Strings& columns, bool has_speedup, CellTable& section) {
  std::vector<int> gpus;
  for (const Measurement* row : work) {
    if (row->device_index) add_once(gpus, *row->device_index);
  }
  for (std::size_t place = 0; place < std::max<std::size_t>(gpus.size(), 1); ++place) {
    text::Strings line(columns.size() + 1);
    line[0] =
        kind_of_work(*work.front()) + (gpus.size() > 1 ? fmt::format(", GPU {}", gpus[place]) : "");
    text::Strings shapes;
    double speedup = 0;
    for (const Measurement* row : work) {
      if (row->device_index ? *row->device_index != gpus[place] : place > 0) continue;
      line[1 + (std::ranges::find(columns, column_of(*row)) - columns.begin())] = cell_of(*row);
      if (!row->shape.empty()) add_once(shapes, tr_bench_name(row->shape));
      speedup = std::max(speedup, speedup_to_show(all, *row));
    }
    if (has_speedup) line.push_back(speedup > 0 ? figure(speedup) + "x" : "");
    line.push_back(text::join(shapes, " / "));
    section.lines.push_back(std::move(line));
  }
}

CellTable section_of(const std::vector<Measurement>& all, const MeasuredRows& rows) {
  text::Strings columns;
  for (const Device device : {Device::cpu, Device::gpu}) {
    for (const Measurement* row : rows) {
      if (row->device == device) add_once(columns, column_of(*row));
    }
  }
  const bool has_speedup =
      std::ranges::any_of(rows, [&](const auto* row) { return speedup_to_show(all, *row) > 0; });
  CellTable section{{workload_title(rows.front()->workload) + ", " + rows.front()->unit}};
  append(section.headings, columns);
  if (has_speedup) section.headings.emplace_back("GPU/CPU");
  section.headings.push_back(tr("speed.size"));
  // One backend may have several sizes of one kind of work; those that both devices ran stand
  // side by side, and so do the nth of the others.
  std::map<std::string, int> counts;
  const auto line_of = [&](const Measurement& row) {
    const bool is_shared = std::ranges::any_of(rows, [&](const Measurement* other) {
      return other->device != row.device && other->shape == row.shape && is_same_work(*other, row);
    });
    const std::string kind = kind_of_work(row) + (is_shared ? row.shape : "");
    return fmt::format(
        "{} {}", kind,
        counts[fmt::format("{} {} {}", kind, column_of(row), row.device_index.value_or(-1))]++);
  };
  for (const MeasuredRows& work : grouped(rows, line_of))
    add_lines(all, work, columns, has_speedup, section);
  return section;
}

}  // namespace

std::string backend_title(const Measurement& row) {
  if (const BackendLibrary* library = library_of_backend(row.backend))
    return std::string(library->title);
  if (row.backend == "builtin") return tr("speed.built-in");
  if (row.backend == "torch") return "PyTorch";
  return row.backend == "paddle" ? "Paddle" : row.backend;
}

std::vector<CellTable> bench_table(const std::vector<Measurement>& measurements) {
  std::vector<CellTable> sections;
  const auto section_key = [](const Measurement& row) { return name_of(row.workload) + row.unit; };
  for (const MeasuredRows& rows : grouped(rows_where(measurements, was_run), section_key)) {
    sections.push_back(section_of(measurements, rows));
  }
  return sections;
}

std::vector<BenchNote> backend_notes(const Record& record) {
  std::vector<BenchNote> notes;
  for (const MeasuredRows& rows : grouped(rows_where(record.measurements, has_rate), column_of)) {
    const Measurement& first = *rows.front();
    // What follows a comma is one row's algorithm.
    const std::string release = text::split(backend_of(first), ",").front();
    const std::string threads =
        first.threads ? tr("speed.threads", {{"count", *first.threads}}) : "";
    notes.push_back(
        {column_of(first), listed({listed({release, threads}), busy_cores_note(rows)}, "; ")});
  }
  return notes;
}

std::vector<BenchNote> figure_notes(const Record& record) {
  std::vector<BenchNote> notes;
  for (const Measurement& row : record.measurements) {
    if (row.figures.empty()) continue;
    text::Strings parts;
    for (const Figure& one : row.figures) {
      parts.emplace_back(text::trim(fmt::format("{} {} {}", tr_bench_name(one.name),
                                                figure(one.value), tr_bench_name(one.unit))));
    }
    if (row.simulated) parts.push_back(tr("speed.simulated"));
    const std::string gpu = row.device_index > 0 ? fmt::format(", GPU {}", *row.device_index) : "";
    notes.push_back(
        {fmt::format("{}, {}{}", column_of(row), kind_of_work(row), gpu), text::join(parts, "; ")});
  }
  return notes;
}

std::vector<BenchNote> gap_notes(const Record& record) {
  const auto lacks_rate = [](const Measurement& row) { return !has_rate(row); };
  std::vector<BenchNote> notes;
  for (const MeasuredRows& rows : grouped(rows_where(record.measurements, lacks_rate),
                                          [](const Measurement& row) { return row.reason; })) {
    text::Strings columns;
    text::Strings types;
    for (const Measurement* row : rows) {
      add_once(columns, column_of(*row));
      add_once(types, row->dtype);
    }

    const bool is_about_types = !has(types, "f32") && !has(types, "u8");
    notes.push_back(
        {text::join(columns, ", "), (is_about_types ? text::join(types, ", ") + ": " : "") +
                                        reason_without_rate(*rows.front())});
  }
  return notes;
}

}  // namespace gpuvet::reports
