#include "reports/views/fleet_view.h"

#include <algorithm>

#include "catalog/change_words.h"
#include "catalog/language.h"

namespace gpuvet::reports {
namespace {

Words how_paired(const ComparedMachine& machine) {
  switch (machine.paired_by) {
    case PairedBy::none:
      return machine.after.empty() ? say("comparison.only-before") : say("comparison.only-after");
    case PairedBy::host_name:
      return say("comparison.by-host");
    case PairedBy::file_name:
      return say("comparison.by-file");
    case PairedBy::position:
      return say("comparison.by-position");
    case PairedBy::id:
      break;
  }
  return {};
}

std::string remark_on_machine(const ComparedMachine& machine, bool of_checks) {
  const bool is_paired = machine.paired_by != PairedBy::none;
  Lines parts;
  if (machine.slower_rows > 0 && machine.rows > 1) {
    parts.push_back(
        say("comparison.rows-of", {{"count", machine.slower_rows}, {"total", machine.rows}}));
  }
  if (is_paired && machine.rows == 0 && !of_checks) parts.push_back(say("comparison.no-row"));
  if (!machine.error.empty()) parts.push_back(say("comparison.own-error", {{"id", machine.error}}));
  if (machine.cause)
    parts.push_back(say("comparison.cause", {{"name", name_in_words(*machine.cause)}}));
  if (is_paired && machine.before.size() + machine.after.size() > 2) {
    parts.push_back(say("comparison.records",
                        {{"before", machine.before.size()}, {"after", machine.after.size()}}));
  }
  parts.push_back(how_paired(machine));
  if (machine.simulated) parts.push_back(say("comparison.simulated"));
  return display_language().render(list_of(Joint::semicolon, parts));
}

}  // namespace

FleetView fleet_view(const Compared& compared) {
  constexpr std::size_t most_named = 60;
  std::vector<ComparedMachine> machines = compared.machines;
  std::ranges::stable_sort(machines, {}, [](const ComparedMachine& one) {
    return std::pair(one.state, one.error.empty());
  });
  FleetView view{.heading = tr("comparison.fleet", {{"count", machines.size()}}),
                 .is_crowded = machines.size() > most_named};
  for (const ComparedMachine& machine : machines) {
    // The rates of a check that is fine are only noise.
    const bool shows_change =
        machine.change && (!compared.of_checks || machine.state != MachineState::same);
    view.machines.push_back({machine.state, tr("machine-state." + name_of(machine.state)),
                             machine.name, shows_change ? signed_percent(*machine.change) : "",
                             remark_on_machine(machine, compared.of_checks)});
    if (view.states.empty() || view.states.back().state != machine.state)
      view.states.push_back({machine.state});
    ++view.states.back().count;
  }
  text::Strings counts;
  for (StateCount& one : view.states) {
    one.words = tr("comparison.machine-count",
                   {{"count", one.count}, {"state", say("machine-state." + name_of(one.state))}});
    counts.push_back(one.words);
  }
  view.tally = display_language().render(list_of(Joint::comma, counts));
  return view;
}

}  // namespace gpuvet::reports
