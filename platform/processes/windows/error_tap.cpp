#include "platform/processes/windows/error_tap.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/base/unicode.h"
#include "platform/host.h"
#include "platform/processes/job.h"
#include "platform/windows_system.h"

namespace gpuvet {
namespace {

constexpr std::size_t kept_bytes = Job::error_output_bytes;

// A full row runs on into the next.
std::string console_rows(HANDLE console, const CONSOLE_SCREEN_BUFFER_INFO& screen, LONGLONG first) {
  constexpr int most_rows = 120;
  const int last = screen.dwCursorPosition.Y;
  // In a buffer that is full, the rows have moved up.
  if (last + 1 >= screen.dwSize.Y) first = 0;
  std::string rows;
  for (int row = std::max(static_cast<int>(first), last - most_rows); row <= last; ++row) {
    std::wstring line(screen.dwSize.X, L' ');
    DWORD count = 0;
    ::ReadConsoleOutputCharacterW(console, line.data(), screen.dwSize.X,
                                  {0, static_cast<SHORT>(row)}, &count);
    line.resize(count);
    const bool is_full = !line.empty() && !line.ends_with(L"  ");
    if (!is_full) line.erase(line.find_last_not_of(L' ') + 1);
    rows += to_utf8(line) + (is_full ? "" : "\n");
  }
  return rows;
}

std::string end_of_file(HANDLE written, LONGLONG start) {
  const Handle file(::ReOpenFile(written, GENERIC_READ,
                                 FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0));
  LARGE_INTEGER at{};
  if (::GetFileSizeEx(file.get(), &at) == 0) return "";
  at.QuadPart = std::max(start, at.QuadPart - static_cast<LONGLONG>(kept_bytes));
  ::SetFilePointerEx(file.get(), at, nullptr, FILE_BEGIN);
  std::string bytes(kept_bytes, '\0');
  DWORD count = 0;
  ::ReadFile(file.get(), bytes.data(), kept_bytes, &count, nullptr);
  bytes.resize(count);
  return bytes;
}

}  // namespace

struct ErrorTap::Relay {
  explicit Relay(HANDLE reader) : source(reader) {}

  void run(HANDLE errors) {
    std::array<char, 16384> buffer{};
    DWORD count = 0;
    DWORD written = 0;
    for (bool is_read = true;
         is_read && ::ReadFile(source.get(), buffer.data(), buffer.size(), &count, nullptr) != 0;) {
      const std::scoped_lock hold(lock);
      tail.append(buffer.data(), count).erase(0, tail.size() - std::min(tail.size(), kept_bytes));
      is_read = ::WriteFile(errors, buffer.data(), count, &written, nullptr) != 0;
    }
    const std::scoped_lock hold(lock);
    source.reset();
    has_ended = true;
    ended.notify_all();
  }

  Handle source;
  std::mutex lock;
  std::condition_variable ended;
  bool has_ended = false;
  std::string tail;
};

ErrorTap::ErrorTap(STARTUPINFOW& startup) : errors_(startup.hStdError) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  LARGE_INTEGER size{};
  if (::GetConsoleScreenBufferInfo(errors_, &screen) != 0) {
    start_ = screen.dwCursorPosition.Y;
  } else if (::GetFileType(errors_) == FILE_TYPE_DISK && ::GetFileSizeEx(errors_, &size) != 0) {
    start_ = size.QuadPart;
  } else if (HANDLE reader = nullptr, writer = nullptr;
             ::GetFileType(errors_) != FILE_TYPE_UNKNOWN &&
             ::CreatePipe(&reader, &writer, nullptr, 0) != 0) {
    ::SetHandleInformation(writer, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    job_side_ = Handle(writer);
    // Under 2>&1 the two keep their order only in one pipe.
    if (startup.hStdOutput == errors_) startup.hStdOutput = writer;
    startup.hStdError = writer;
    relay_ = std::make_shared<Relay>(reader);
    std::thread([relay = relay_, errors = errors_] { relay->run(errors); }).detach();
  }
}

std::string ErrorTap::tail() const {
  if (CONSOLE_SCREEN_BUFFER_INFO screen{}; ::GetConsoleScreenBufferInfo(errors_, &screen) != 0)
    return console_rows(errors_, screen, start_);
  std::string bytes;
  if (relay_) {
    // A child that outlives the job keeps the pipe open.
    std::unique_lock hold(relay_->lock);
    relay_->ended.wait_for(hold, std::chrono::seconds(1), [&] { return relay_->has_ended; });
    bytes = relay_->tail;
  } else {
    bytes = end_of_file(errors_, start_);
  }
  // Python writes to anything but a console in the code page.
  return text::is_utf8(bytes) ? bytes : real_host().windows_system()->from_code_page(bytes);
}

}  // namespace gpuvet
