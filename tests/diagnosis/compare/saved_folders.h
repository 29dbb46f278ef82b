#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <deque>

#include "diagnosis/compare/compare.h"
#include "tests/diagnosis/compare/compare_samples.h"
#include "tests/support/diagnosed.h"

// Made-up records of machines, in a folder from before a change and one from after it.
namespace gpuvet::compare::saved_folders {

struct Saved {
  std::string name;
  Record record;
};

class TwoFolders : public testing::Test {
 protected:
  void TearDown() override { set_display_lang(Lang::en); }

  // `speed` slows the control too. The later folder has the newer driver.
  Record& add(std::deque<Saved>& folder, int node, double speed = 1) {
    const bool is_later = &folder == &after_;
    Record record{
        .command = "bench",
        .created = fmt::format("2025-01-0{}T00:00:{:02}Z", is_later ? 2 : 1, folder.size()),
        .verdict = {VerdictStatus::gpu_works}};
    record.measurements = {maker_.row(1, speed, device_)};
    record.measurements[0].conditions = {.power_limit_watts = 300};
    record.machine = Machine{.id = fmt::format("id{}", node)};
    record.machine->driver.nvml.answer.driver_version = Version{is_later ? 580 : 550, 54};
    return folder.emplace_back(Saved{fmt::format("node{}", node), std::move(record)}).record;
  }

  void add_machines(int count, int slow = 0) {
    for (int node = 0; node < count; ++node) {
      add(before_, node);
      add(after_, node, node < slow ? 0.79 : 1);
    }
  }

  static void fail(Record& record) {
    Measurement& row = record.measurements[0];
    row.verified = false;
    row.outcome = Outcome::failed;
    row.reason = "C[0][0] is NaN";
    record.verdict.status = VerdictStatus::broken;
    record.findings = {{.id = "nan-result", .summary = "a result is NaN"}};
  }

  Record result() const {
    std::vector<compare::Run> runs;
    for (const auto* folder : {&before_, &after_}) {
      for (const auto& [name, record] : *folder)
        runs.push_back(run_of(record, (folder == &after_ ? "after/" : "before/") + name + ".json"));
    }
    Record record;
    compare_sides(std::move(runs), static_cast<int>(before_.size()), 0.05, record);
    return record;
  }

  text::Strings ids() const { return ids_of(result().findings); }

  text::Strings those(MachineState state) const {
    text::Strings names;
    const Record record = result();
    for (const ComparedMachine& machine : record.compared->machines) {
      if (machine.state == state) names.push_back(machine.name);
    }
    return names;
  }

  std::string summary() const { return result().verdict.summary; }

  RowMaker maker_ = [] {
    RowMaker maker(1);
    maker.round_noise = 0.003;
    maker.run_luck = 0.003;
    return maker;
  }();
  Device device_ = Device::gpu;
  std::deque<Saved> before_;
  std::deque<Saved> after_;
};

class TwoChecks : public TwoFolders {
 protected:
  static void make_check(Record& record, const std::string& torch, const std::string& bzip2) {
    record.command = "check";
    record.python = {.packages = {{"bzip2", bzip2}, {"pytorch", torch}, {"onnxruntime", bzip2}}};
    record.frameworks = {{.name = "PyTorch", .module = "torch", .package = "pytorch"}};
  }

  static void break_it(Record& record) {
    record.verdict.status = VerdictStatus::broken;
    record.findings = {{.id = "driver-too-old",
                        .summary = "the driver is too old",
                        .stops = {"PyTorch"},
                        .layer = Layer::driver}};
  }

  void add_checks(int count) {
    add_machines(count);
    for (Saved& one : before_) make_check(one.record, "2.1", "1");
    for (Saved& one : after_) make_check(one.record, "2.9", "2");
  }
};

}  // namespace gpuvet::compare::saved_folders
