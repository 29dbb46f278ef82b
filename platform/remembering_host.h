#pragma once

#include <string>
#include <unordered_map>

#include "platform/changed_host.h"

namespace gpuvet {

// Asks once about each path, for as long as nothing is run that could change the answer.
class RememberingHost final : public ChangedHost {
 public:
  using ChangedHost::ChangedHost;

  FileInfo stat(const std::string& path) const override {
    const auto [entry, is_new] = infos_.try_emplace(path);
    if (is_new) entry->second = ChangedHost::stat(path);
    return entry->second;
  }
  text::Strings list(const std::string& folder) const override {
    const auto [entry, is_new] = listings_.try_emplace(folder);
    if (is_new) entry->second = ChangedHost::list(folder);
    return entry->second;
  }

 private:
  mutable std::unordered_map<std::string, FileInfo> infos_;
  mutable std::unordered_map<std::string, text::Strings> listings_;
};

}  // namespace gpuvet
