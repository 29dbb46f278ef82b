#include "platform/host.h"

#include <algorithm>
#include <array>

#include "core/base/path.h"
#include "platform/processes/process.h"
#include "platform/windows/system.h"
#include "platform/windows/win32.h"
// After windows.h, which it needs.
#include <winioctl.h>

namespace gpuvet {
namespace {

std::uint64_t joined(DWORD high, DWORD low) { return std::uint64_t{high} << 32 | low; }

// An app execution alias, such as the Store's python.exe, is a link that only CreateProcess
// follows. After a header it holds three strings: the package, the application and the program.
std::optional<std::string> alias_target(const std::wstring& path) {
  constexpr DWORD alias_tag = 0x8000001b;
  struct {
    std::array<DWORD, 3> header;
    std::array<wchar_t, 8000> strings;
  } data{};
  if (is_device(path)) return std::nullopt;
  const Handle link(::CreateFileW(path.c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr,
                                  OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT, nullptr));
  DWORD size = 0;
  if (!link ||
      ::DeviceIoControl(link.get(), FSCTL_GET_REPARSE_POINT, nullptr, 0, &data, sizeof data, &size,
                        nullptr) == 0 ||
      data.header[0] != alias_tag) {
    return std::nullopt;
  }
  const auto strings =
      text::split(to_utf8({data.strings.data(), data.strings.size()}), std::string(1, '\0'));
  return strings.size() > 2 ? std::optional(strings[2]) : std::nullopt;
}

Handle open_following_alias(const std::wstring& path, DWORD access) {
  Handle file = open_shared(path, access);
  if (file || ::GetLastError() != ERROR_CANT_ACCESS_FILE) return file;
  return open_shared(system_path(alias_target(path).value_or(to_utf8(path))), access);
}

FileKind kind_of_unopenable(const std::wstring& path, DWORD error) {
  if (error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION) return FileKind::forbidden;
  const DWORD attributes = ::GetFileAttributesW(path.c_str());
  const bool is_link =
      attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0;
  return is_link ? FileKind::dead_link : FileKind::missing;
}

FileInfo describe(const Handle& file) {
  BY_HANDLE_FILE_INFORMATION info{};
  if (::GetFileType(file.get()) != FILE_TYPE_DISK ||
      ::GetFileInformationByHandle(file.get(), &info) == 0) {
    return {.kind = FileKind::special};
  }
  return {
      (info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileKind::folder : FileKind::file,
      joined(info.nFileSizeHigh, info.nFileSizeLow),
      {info.dwVolumeSerialNumber, joined(info.nFileIndexHigh, info.nFileIndexLow)}};
}

// Opens a regular file, and returns its size.
Result<std::uint64_t> open_regular(const std::string& path, Handle& file) {
  const std::wstring wide = system_path(path);
  if (is_device(wide)) return Error{"it is not a regular file"};
  file = open_following_alias(wide, GENERIC_READ);
  if (!file) return Error{error_text()};
  const FileInfo info = describe(file);
  if (info.kind != FileKind::file) return Error{"it is not a regular file"};
  return info.size;
}

class WindowsHost final : public Host {
 public:
  Os os() const override { return Os::windows; }

  FileInfo stat(const std::string& path) const override {
    const std::wstring wide = system_path(path);
    if (is_device(wide)) return {.kind = FileKind::special};
    const Handle file = open_following_alias(wide, 0);
    if (!file) return {.kind = kind_of_unopenable(wide, ::GetLastError())};
    FileInfo info = describe(file);
    // Some network and virtual drives number no files, which would make them all the same one.
    if (info.id.index == 0 || info.id.index == UINT64_MAX) {
      info.id.index = std::hash<std::string>{}(text::lower(real_path(path)));
    }
    return info;
  }

  Result<MappedFile> map(const std::string& path) const override {
    Handle file;
    const auto size = open_regular(path, file);
    if (!size) return size.error();
    if (*size == 0) return MappedFile{};
    const Handle section(::CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr));
    void* address = section ? ::MapViewOfFile(section.get(), FILE_MAP_READ, 0, 0, *size) : nullptr;
    if (address == nullptr) return Error{error_text()};
    return MappedFile{{static_cast<const char*>(address), *size},
                      std::shared_ptr<void>(address, [](void* at) { ::UnmapViewOfFile(at); })};
  }

  Result<std::string> read(const std::string& path) const override {
    Handle file;
    const auto size = open_regular(path, file);
    if (!size) return size.error();
    if (*size > max_text_bytes) return Error{"it is larger than " + text::bytes(max_text_bytes)};
    std::string content(*size, '\0');
    DWORD count = 0;
    if (::ReadFile(file.get(), content.data(), static_cast<DWORD>(*size), &count, nullptr) == 0) {
      return Error{error_text()};
    }
    content.resize(count);
    return content;
  }

  text::Strings list(const std::string& folder) const override {
    text::Strings names;
    if (folder.empty()) return names;
    WIN32_FIND_DATAW entry{};
    HANDLE listing =
        ::FindFirstFileExW(system_path(path::join(folder, "*")).c_str(), FindExInfoBasic, &entry,
                           FindExSearchNameMatch, nullptr, FIND_FIRST_EX_LARGE_FETCH);
    if (listing == INVALID_HANDLE_VALUE) return names;
    do {
      std::string name = to_utf8(entry.cFileName);
      if (name != "." && name != "..") names.push_back(std::move(name));
    } while (::FindNextFileW(listing, &entry) != 0);
    ::FindClose(listing);
    std::ranges::sort(names);
    return names;
  }

  std::string real_path(const std::string& path) const override {
    const std::wstring wide = system_path(path);
    const Handle file = is_device(wide) ? Handle() : open_following_alias(wide, 0);
    if (!file) return path;
    const std::wstring resolved = filled_string([&](wchar_t* buffer, DWORD size) {
      return ::GetFinalPathNameByHandleW(file.get(), buffer, size, FILE_NAME_NORMALIZED);
    });
    // Some RAM disks and virtual drives cannot name their files.
    return without_long_prefix(to_utf8(resolved.empty() ? wide : resolved));
  }

  bool can_write(const std::string& path) const override {
    const std::wstring wide = system_path(path);
    return !is_device(wide) && open_shared(wide, GENERIC_READ | FILE_WRITE_DATA);
  }

  std::optional<std::string> variable(const std::string& name) const override {
    const std::wstring wide = to_wide(name);
    if (::GetEnvironmentVariableW(wide.c_str(), nullptr, 0) == 0) return std::nullopt;
    return to_utf8(filled_string([&](wchar_t* buffer, DWORD size) {
      return ::GetEnvironmentVariableW(wide.c_str(), buffer, size);
    }));
  }

  std::string program_folder() const override { return path::parent(own_executable()); }

  std::string working_folder() const override {
    return without_long_prefix(to_utf8(system_path(".")));
  }

  std::optional<std::string> link_target(const std::string& path) const override {
    return alias_target(system_path(path));
  }

  const WindowsSystem* windows_system() const override { return &running_windows(); }
};

}  // namespace

const Host& real_host() {
  static const WindowsHost host;
  return host;
}

}  // namespace gpuvet
