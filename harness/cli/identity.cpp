#include "harness/cli/identity.h"

#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/machine/machine_id.h"

namespace gpuvet {
namespace {

// cron and containers often leave USER unset.
text::Strings own_passwd_entry(const Host& host) {
  const auto ids =
      text::words(text::value_of(host.read_or_empty("/proc/self/status"), "Uid", ':').value_or(""));
  const std::string accounts = host.read_or_empty("/etc/passwd");
  for (const auto line : text::lines(accounts)) {
    text::Strings fields = text::split(line, ":");
    if (!ids.empty() && fields.size() >= 6 && fields[2] == ids[0]) return fields;
  }
  return {};
}

}  // namespace

reports::Identity local_identity(const Host& host) {
  const bool windows = host.os() == Os::windows;
  const auto variable = [&](const char* name) { return host.variable(name).value_or(""); };
  const text::Strings account = windows ? text::Strings{} : own_passwd_entry(host);
  reports::Identity identity{.users = {variable(windows ? "USERNAME" : "USER"), variable("LOGNAME"),
                                       variable("SUDO_USER"), variable("SLURM_JOB_USER"),
                                       account.empty() ? "" : account[0]}};

  std::string home = variable(windows ? "USERPROFILE" : "HOME");
  if (home.empty() && !account.empty()) home = account[5];
  if (path::is_absolute(home)) identity.homes = {path::normalize(home), host.real_path(home)};
  // Wine's is \??\Z:\home\name.
  if (const std::string outer = variable("WINEHOMEDIR"); !outer.empty()) {
    identity.users.push_back(outer.substr(outer.find_last_of("\\/") + 1));
  }

  for (const std::string& name :
       {read_host_name(host), variable("HOSTNAME"), variable("COMPUTERNAME"),
        variable("SLURMD_NODENAME"), variable("SLURM_SUBMIT_HOST")}) {
    if (!name.empty()) add_once(identity.hosts, name);
  }
  return identity;
}

}  // namespace gpuvet
