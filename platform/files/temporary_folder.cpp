#include "platform/files/temporary_folder.h"

#include <filesystem>
#include <random>
#include <system_error>

namespace gpuvet {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  const fs::path folder = parent / ("gpuvet-" + std::to_string(std::random_device()()));
  if (error || !fs::create_directory(folder, error)) return;
  fs::permissions(folder, fs::perms::owner_all, error);
  const std::u8string utf8 = fs::absolute(folder, error).u8string();
  path_.assign(utf8.begin(), utf8.end());
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(std::u8string(path_.begin(), path_.end()), ignored);
}

}  // namespace gpuvet
