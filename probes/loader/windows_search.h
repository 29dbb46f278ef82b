#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/facts/python.h"
#include "platform/host.h"
#include "probes/loader/loader.h"

namespace gpuvet {

// The folders in which one Windows process looks for DLLs. See docs/windows.md.
class DllSearch {
 public:
  struct Folder {
    std::string path;
    SearchStep step = SearchStep::none;
  };
  struct UnusedFolder {
    std::string path;
    PassedOver why = PassedOver::none;
  };
  struct Order {
    std::vector<Folder> folders;
    bool uses_path = true;
  };

  DllSearch(const Host& host, const PythonEnvironment* python, bool is_32_bit);

  void add_folder(const std::string& folder);
  void add_to_path(const std::string& folder);
  void put_added_folders_on_path();

  // `own_folder` is that of the file which the program named by its path; it may be empty.
  Order order_for(LoadRequest::Kind kind, const std::string& own_folder) const;
  // Places outside `order` where a missing DLL often lies.
  std::vector<UnusedFolder> passed_over(const Order& order) const;

  // The path of `name` in `folder`, ignoring case even where the disk does not.
  std::optional<std::string> find_in(const std::string& folder, const std::string& name) const;
  // Empty where no Windows is at hand.
  const std::string& system_folder() const { return system_folder_; }

 private:
  Order restricted_order(const std::string& own_folder) const;
  Order standard_order(const Folder& first) const;
  text::Strings toolkit_folders() const;
  text::Strings package_folders() const;

  const Host& host_;
  const PythonEnvironment* python_;
  bool extensions_use_path_ = true;
  bool conda_adds_path_ = false;
  std::string python_folder_;
  std::string windows_folder_;
  std::string system_folder_;
  text::Strings conda_folders_;
  text::Strings added_;
  text::Strings path_;
  mutable std::map<std::string, std::map<std::string, std::string>> listings_;
};

}  // namespace gpuvet
