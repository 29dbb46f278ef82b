#pragma once

#include <functional>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "diagnosis/compare/breakage.h"
#include "diagnosis/compare/rows.h"

namespace gpuvet::compare {

// One machine of a fleet, and how it fared.
struct Member {
  const Pairing* pairing = nullptr;
  std::map<RowKey, const JudgedRow*> rows;
  bool was_checked = false;  // It has a record of `check` on both sides.
  bool lacks_bench = false;  // It had one before, and has only checks now.
  std::optional<Breakage> breakage;
  std::vector<AspectChange> changes;
  std::vector<std::size_t>
      change_ids;  // One for each change; equal on other machines that took it.
  bool is_harmed = false;
};

// A change that cannot be the cause, since other machines took it and are fine.
struct ClearedChange {
  Difference difference;
  int unharmed = 0;
};

struct WeighedChanges {
  std::vector<std::size_t> suspects;  // In Member::changes, the likeliest first.
  std::vector<ClearedChange> cleared;
};

// Which machines took which change, and what became of them.
class Fleet {
 public:
  Fleet(const std::vector<Run>& runs, const std::vector<Pairing>& machines,
        const JudgedRows& judged, double threshold);

  std::vector<Member>& members() { return members_; }
  Member& member_of(int record) { return members_[places_[record]]; }

  // What can explain it on that machine, weighed against the machines with the same hardware.
  WeighedChanges weigh(const JudgedRow& slower);
  WeighedChanges weigh_breakage(const Member& member);

  // The changes that all of `harmed` took, and that hardly any other machine did.
  std::vector<Difference> changes_shared_by(const std::vector<const Member*>& harmed) const;
  // Each once, with the number of its machines. Suspects come first, and then the commonest.
  std::vector<Difference> differences() const;

 private:
  struct Fates {
    int harmed = 0;
    int unharmed = 0;
  };
  // Whether a machine was harmed; nothing where it does not tell.
  using Fate = std::function<std::optional<bool>(const Member&)>;
  // A row, or none for a check; and the hardware.
  using Question = std::pair<std::optional<RowKey>, std::string>;

  void add_changes_between(const Run& before, const Run& after, Member& member) const;
  void add_changes(Member& member);
  Fates fates_of(std::size_t change_id, const Fate& fate) const;
  WeighedChanges weigh(const Member& member, const std::vector<std::size_t>& ranked,
                       const Question& question, const Fate& fate);

  const std::vector<Run>& runs_;
  double threshold_;
  std::vector<Member> members_;
  std::vector<std::size_t> places_;  // Of each run's machine.
  std::map<std::tuple<DifferenceKind, std::string, std::optional<std::string>>, std::size_t> ids_;
  std::vector<std::vector<const Member*>> takers_;  // Of each change.
  std::map<Question, std::map<std::size_t, Fates>> known_fates_;
};

}  // namespace gpuvet::compare
