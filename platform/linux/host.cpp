#include "platform/host.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <cstdlib>

#include "core/base/path.h"
#include "platform/linux/descriptor.h"

namespace gpuvet {
namespace {

// Opens a regular file, and returns its size.
Result<std::size_t> open_regular(const std::string& path, Descriptor& file) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return Error{errno_text()};
  if (!S_ISREG(status.st_mode)) return Error{"it is not a regular file"};
  file.reset(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) return Error{errno_text()};
  return static_cast<std::size_t>(status.st_size);
}

class LinuxHost final : public Host {
 public:
  Os os() const override { return Os::linux_gnu; }

  FileInfo stat(const std::string& path) const override {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
      if (errno == EACCES) return {.kind = FileKind::forbidden};
      return {.kind =
                  ::lstat(path.c_str(), &status) == 0 ? FileKind::dead_link : FileKind::missing};
    }
    FileKind kind = FileKind::special;
    if (S_ISREG(status.st_mode)) kind = FileKind::file;
    if (S_ISDIR(status.st_mode)) kind = FileKind::folder;
    return {kind, static_cast<std::uint64_t>(status.st_size), {status.st_dev, status.st_ino}};
  }

  Result<MappedFile> map(const std::string& path) const override {
    Descriptor file;
    const auto size = open_regular(path, file);
    if (!size) return size.error();
    if (*size == 0) return MappedFile{};
    void* address = ::mmap(nullptr, *size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (address == MAP_FAILED) {
      if (errno == ENOMEM) out_of_addresses_ = true;
      return Error{errno_text()};
    }
    return MappedFile{{static_cast<const char*>(address), *size},
                      std::shared_ptr<void>(address, [n = *size](void* at) { ::munmap(at, n); })};
  }

  // A fault in a mapping brings in the neighbouring pages too, from the cache and from the disk.
  Result<PieceReader> open_for_pieces(const std::string& path) const override {
    auto file = std::make_shared<Descriptor>();
    if (const auto size = open_regular(path, *file); !size) return size.error();
    ::posix_fadvise(file->get(), 0, 0, POSIX_FADV_RANDOM);
    return PieceReader([file](std::uint64_t at, std::span<char> into) {
      const ssize_t count = ::pread(file->get(), into.data(), into.size(), static_cast<off_t>(at));
      return static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    });
  }

  Result<std::string> read(const std::string& path) const override {
    Descriptor file;
    const auto size = open_regular(path, file);
    if (!size) return size.error();
    if (*size <= max_text_bytes) {
      // A file of /proc states no size.
      auto content = read_all(file.get(), max_text_bytes + 1);
      if (!content || content->size() <= max_text_bytes) return content;
    }
    return Error{"it is larger than " + text::bytes(max_text_bytes)};
  }

  text::Strings list(const std::string& folder) const override {
    text::Strings names;
    DIR* listing = ::opendir(folder.c_str());
    if (listing == nullptr) return names;
    while (const dirent* entry = ::readdir(listing)) {
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
    }
    ::closedir(listing);
    std::ranges::sort(names);
    return names;
  }

  std::string real_path(const std::string& path) const override {
    std::array<char, PATH_MAX> resolved{};
    return ::realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path;
  }

  bool can_write(const std::string& path) const override {
    return ::access(path.c_str(), R_OK | W_OK) == 0;
  }

  std::optional<std::string> variable(const std::string& name) const override {
    const char* value = std::getenv(name.c_str());
    return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
  }

  std::string working_folder() const override { return real_path("."); }

  std::optional<std::string> link_target(const std::string& path) const override {
    std::array<char, PATH_MAX> target{};
    const ssize_t length = ::readlink(path.c_str(), target.data(), target.size());
    if (length <= 0) return std::nullopt;
    return std::string(target.data(), length);
  }

  std::string program_folder() const override { return path::parent(real_path("/proc/self/exe")); }
  bool ran_out_of_addresses() const override { return out_of_addresses_; }

 private:
  mutable std::atomic<bool> out_of_addresses_ = false;
};

}  // namespace

const Host& real_host() {
  static const LinuxHost host;
  return host;
}

}  // namespace gpuvet
