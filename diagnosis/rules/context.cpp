#include "diagnosis/rules/context.h"

#include "core/base/lists.h"

namespace gpuvet {

std::string RuleContext::package_and_version(const std::string& name) const {
  const Package* package =
      python != nullptr ? find_by(python->packages, &Package::name, name) : nullptr;
  return package != nullptr ? name + " " + package->version : name;
}

bool has_error(const Findings& findings) { return std::ranges::any_of(findings, is_error); }

bool mentions(std::string_view said, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text::contains(said, part); });
}

bool import_failed(const Framework& framework) {
  return framework.run.failed_step() != nullptr && !framework.run.imported();
}

bool cannot_be_imported(const Framework& framework) {
  return framework.location.empty() || import_failed(framework) ||
         (!framework.run.imported() && !framework.on_import.problems.empty());
}

void confirm(Finding& finding, const Step& failed) {
  finding.confirmed = true;
  finding.evidence.push_back("confirmed: " + failed.detail);
}

bool replace_errors(Findings& findings, const std::string& name, Finding cause) {
  const auto stops_it = [&](const Finding& finding) { return has(finding.stops, name); };
  const auto first = std::ranges::find_if(findings, stops_it);
  if (first == findings.end()) return false;
  cause.severity = Severity::error;
  cause.stops = first->stops;
  cause.evidence.push_back("shows as: " + first->summary);
  *first = std::move(cause);
  findings.erase(std::remove_if(first + 1, findings.end(), stops_it), findings.end());
  return true;
}

void merge_finding(Findings& findings, Finding finding) {
  for (Finding& known : findings) {
    if (known.id != finding.id || known.summary != finding.summary) continue;
    for (auto& name : finding.stops) add_once(known.stops, std::move(name));
    known.severity = std::min(known.severity, finding.severity);
    return;
  }
  findings.push_back(std::move(finding));
}

}  // namespace gpuvet
