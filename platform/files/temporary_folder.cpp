#include "platform/files/temporary_folder.h"

#include <filesystem>
#include <random>
#include <system_error>

#include "platform/files/runnable_folder.h"

namespace gpuvet {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const std::u8string usual = fs::temp_directory_path(error).u8string();
  const std::string place = runnable_temporary_place({usual.begin(), usual.end()});
  const fs::path parent = std::u8string(place.begin(), place.end());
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
