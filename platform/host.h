#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/base/result.h"
#include "core/base/text.h"
#include "core/facts/machine.h"

namespace gpuvet {

// `special` is a FIFO, socket or device, which is never opened: that could block.
enum class FileKind { missing, file, folder, special, dead_link, forbidden };

// Equal for two names of one file.
struct FileId {
  std::uint64_t volume = 0;
  std::uint64_t index = 0;
  auto operator<=>(const FileId&) const = default;
};

struct FileInfo {
  FileKind kind = FileKind::missing;
  std::uint64_t size = 0;
  FileId id;
};

// A read-only view of a whole file, valid while a copy of this lives.
struct MappedFile {
  std::string_view bytes;
  std::shared_ptr<const void> owner;
};

// Copies bytes from a place in a file, and returns how many there were.
using PieceReader = std::function<std::size_t(std::uint64_t at, std::span<char> into)>;

class WindowsSystem;

// The files and variables of a machine. Probes see nothing else, so a test can supply any machine.
class Host {
 public:
  static constexpr std::size_t max_text_bytes = std::size_t{64} << 20;

  virtual ~Host() = default;

  virtual Os os() const = 0;
  // Follows links.
  virtual FileInfo stat(const std::string& path) const = 0;
  virtual Result<MappedFile> map(const std::string& path) const = 0;
  // For small pieces that are scattered over a large file.
  virtual Result<PieceReader> open_for_pieces(const std::string& path) const;
  // For text files, up to max_text_bytes. Also reads /proc and /sys, which cannot be mapped.
  virtual Result<std::string> read(const std::string& path) const = 0;
  // The names in a folder, sorted; none if it cannot be listed.
  virtual text::Strings list(const std::string& folder) const = 0;
  // Absolute, with links resolved. A path that does not exist is returned as it is.
  virtual std::string real_path(const std::string& path) const = 0;
  virtual bool can_write(const std::string& path) const = 0;
  virtual std::optional<std::string> variable(const std::string& name) const = 0;
  virtual std::string working_folder() const = 0;
  // What a symbolic link holds, as it is written; nothing for any other path.
  virtual std::optional<std::string> link_target(const std::string& /*path*/) const {
    return std::nullopt;
  }
  // Where gpuvet itself lies; empty on a machine that is only read.
  virtual std::string program_folder() const { return ""; }
  // Whether a file could not be mapped for want of address space.
  virtual bool ran_out_of_addresses() const { return false; }
  // Null unless this is a running Windows.
  virtual const WindowsSystem* windows_system() const { return nullptr; }

  bool is_file(const std::string& path) const { return stat(path).kind == FileKind::file; }
  bool is_folder(const std::string& path) const { return stat(path).kind == FileKind::folder; }
  bool exists(const std::string& path) const { return stat(path).kind != FileKind::missing; }
  bool same_file(const std::string& first, const std::string& second) const;
  std::string read_or_empty(const std::string& path) const { return read(path).value_or(""); }
  std::string absolute(const std::string& path) const;
  // The entries of a variable such as PATH, empty ones left out.
  text::Strings folders_in(const std::string& variable_name) const;
  // The paths in `folder` whose names start with `prefix` and end with `suffix`.
  text::Strings matching(const std::string& folder, std::string_view prefix,
                         std::string_view suffix = "") const;
};

// The machine that gpuvet runs on.
const Host& real_host();

}  // namespace gpuvet
