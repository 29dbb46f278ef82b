#pragma once

// What the Windows twins share: handles, UTF-16 and error texts.

#include <windows.h>

#include <string>
#include <string_view>
#include <utility>

namespace gpuvet {

// Owns a kernel handle. Both of Windows' values for "none" count as none.
class Handle {
 public:
  explicit Handle(HANDLE raw = nullptr) : raw_(raw == INVALID_HANDLE_VALUE ? nullptr : raw) {}
  Handle(Handle&& other) noexcept : raw_(std::exchange(other.raw_, nullptr)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  ~Handle() { reset(); }

  explicit operator bool() const { return raw_ != nullptr; }
  HANDLE get() const { return raw_; }
  void reset() {
    if (raw_ != nullptr) ::CloseHandle(std::exchange(raw_, nullptr));
  }

 private:
  HANDLE raw_;
};

std::wstring to_wide(std::string_view bytes, UINT code_page = CP_UTF8);
std::string to_utf8(std::wstring_view wide);

// An absolute path for the wide file functions, prefixed where it is too long for MAX_PATH.
std::wstring system_path(const std::string& path);
std::string without_long_prefix(std::string path);
// NUL, CON, a named pipe.
inline bool is_device(const std::wstring& system_path) {
  return system_path.starts_with(LR"(\\.\)");
}

// Opens a file or folder without keeping others from using it.
Handle open_shared(const std::wstring& system_path, DWORD access,
                   DWORD disposition = OPEN_EXISTING);
bool write_all(HANDLE file, std::string_view bytes);

// "The specified module could not be found (error 126)".
std::string error_text(DWORD code = ::GetLastError());

// Calls fill(buffer, size), which returns the length written or the size needed, until it fits.
template <class Fill>
std::wstring filled_string(Fill fill) {
  std::wstring buffer(MAX_PATH, L'\0');
  for (;;) {
    const DWORD length = fill(buffer.data(), static_cast<DWORD>(buffer.size()));
    if (length < buffer.size()) return buffer.substr(0, length);
    buffer.resize(std::size_t{length} * 2);
  }
}

// Turns "the program can't start because ..." and crash dialogs into error codes, here and in
// every child.
inline void forbid_error_dialogs() {
  ::SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
}

}  // namespace gpuvet
