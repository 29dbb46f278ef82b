#include "platform/windows/win32.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace gpuvet {
namespace {

constexpr std::string_view long_prefix = R"(\\?\)";
constexpr std::string_view long_share_prefix = R"(\\?\UNC\)";

}  // namespace

std::wstring to_wide(std::string_view bytes, UINT code_page) {
  std::wstring wide(bytes.size(), L'\0');
  const int size = static_cast<int>(bytes.size());
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `size` is its length.
  wide.resize(::MultiByteToWideChar(code_page, 0, bytes.data(), size, wide.data(), size));
  return wide;
}

std::string to_utf8(std::wstring_view wide) {
  std::string utf8(wide.size() * 3, '\0');
  utf8.resize(::WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()),
                                    utf8.data(), static_cast<int>(utf8.size()), nullptr, nullptr));
  return utf8;
}

std::wstring system_path(const std::string& path) {
  // Windows keeps room for an 8.3 name after a folder's path.
  constexpr std::size_t longest_plain = MAX_PATH - 13;
  const std::wstring given = to_wide(path);
  std::wstring full = filled_string([&](wchar_t* buffer, DWORD size) {
    return ::GetFullPathNameW(given.c_str(), size, buffer, nullptr);
  });
  if (full.size() <= longest_plain || is_device(full) || path.starts_with(long_prefix)) return full;
  return full.starts_with(LR"(\\)") ? to_wide(long_share_prefix) + full.substr(2)
                                    : to_wide(long_prefix) + full;
}

std::string without_long_prefix(std::string path) {
  if (path.starts_with(long_share_prefix)) return R"(\\)" + path.substr(long_share_prefix.size());
  const bool has_drive = path.find(':') == long_prefix.size() + 1;
  if (path.starts_with(long_prefix) && has_drive) path.erase(0, long_prefix.size());
  return path;
}

Handle open_shared(const std::wstring& system_path, DWORD access, DWORD disposition) {
  return Handle(::CreateFileW(system_path.c_str(), access,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                              disposition, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

bool write_all(HANDLE file, std::string_view bytes) {
  while (!bytes.empty()) {
    const auto wanted = static_cast<DWORD>(std::min<std::size_t>(bytes.size(), 1U << 20));
    DWORD count = 0;
    if (::WriteFile(file, bytes.data(), wanted, &count, nullptr) == 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

std::string error_text(DWORD code) {
  std::array<wchar_t, 1024> buffer{};
  const auto in_language = [&](DWORD language) {
    return ::FormatMessageW(
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
        nullptr, code, language, buffer.data(), static_cast<DWORD>(buffer.size()), nullptr);
  };
  // A localised Windows may have no English texts. The number is the same everywhere.
  DWORD length = in_language(MAKELANGID(LANG_ENGLISH, SUBLANG_ENGLISH_US));
  if (length == 0) length = in_language(0);
  const std::string message = text::replace_all(to_utf8({buffer.data(), length}), "%1", "The file");
  if (message.empty()) return fmt::format("error {}", code);
  return fmt::format("{} (error {})", text::trim(message, " .\r\n"), code);
}

}  // namespace gpuvet
