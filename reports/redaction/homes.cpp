#include "reports/redaction/homes.h"

#include <algorithm>

#include "core/base/text.h"
#include "reports/redaction/reading.h"

namespace gpuvet::reports::redaction {
namespace {

constexpr std::size_t longest_name = 104;
constexpr std::size_t longest_path = 512;

// What lies beside people's homes.
constexpr std::string_view shared_folders =
    " all alluse~1 anaconda anaconda3 app apps bin conda data default env envs include lib lib64 "
    "linuxbrew local miniconda miniconda3 miniforge3 opt public share shared software src tmp "
    "tools usr venv work workspace ";

bool is_in_name(char c) {
  return is_alnum(c) || is_among(c, "-_.@~$+") || static_cast<unsigned char>(c) >= 0x80;
}

// On Windows a name may hold spaces and more, which are taken where the path visibly goes on.
std::size_t end_of_name(std::string_view text, std::size_t at, bool windows) {
  text = text.substr(0, at + longest_name);
  const auto wide =
      skip_while(text, at, [](char c) { return is_in_name(c) || is_among(c, " '()&!#"); });
  const auto name = text.substr(at, wide - at);
  const bool is_whole_text = wide == text.size() && text.starts_with("c:/users/") && at == 9;
  if (windows && (is_among(char_at(text, wide), "/;\"") || is_whole_text) &&
      std::ranges::count(name, ' ') <= 3 && !name.empty() && !is_among(name.back(), " '")) {
    return wide;
  }
  auto end = skip_while(text, at, is_in_name);
  while (end > at && text[end - 1] == '.') --end;
  return end;
}

bool starts_with_personal_folder(std::string_view text) {
  for (const std::string_view folder : {"/.local/bin", "/.local/lib", "/.local/share/",
                                        "/.conda/envs/", "/.pyenv/", "/.cargo/bin", "/appdata/"}) {
    if (text.starts_with(folder)) return true;
  }
  return false;
}

bool can_hold_a_home(std::string_view path, const std::vector<std::string>& known) {
  const auto is_inside = [&](const std::string& home) { return text::contains(path, home + "/"); };
  const bool is_web =
      path.starts_with("//") && !path.starts_with("///") && !path.starts_with("//wsl");
  return !is_web && !is_among(char_at(path, 0), "~$%") && !text::contains(path, "<user") &&
         !text::contains(path, "-packages/") && std::ranges::none_of(known, is_inside);
}

}  // namespace

bool ends_name(std::string_view text, std::size_t at) {
  const char next = char_at(text, at);
  return !is_in_name(next) || (next == '.' && !is_alnum(char_at(text, at + 1)));
}

std::string_view last_path_in(std::string_view text) {
  const std::size_t least = text.size() - std::min(text.size(), longest_path);
  std::size_t at = text.size();
  while (at > least && (is_in_name(text[at - 1]) || is_among(text[at - 1], "/<>%"))) --at;
  const bool has_drive = char_at(text, at - 1) == ':' && is_lower(char_at(text, at - 2)) &&
                         !is_in_name(char_at(text, at - 3)) &&
                         (char_at(text, at - 3) != '/' || is_among(char_at(text, at - 4), "/?"));
  return text.substr(has_drive ? at - 2 : at);
}

bool ends_in_folder_of_homes(std::string_view text) {
  if (!text.ends_with('/')) return false;
  text.remove_suffix(text.ends_with("//") ? 2 : 1);
  if (text.ends_with("/home1") || text.ends_with("/home2")) return true;
  for (const std::string_view folder :
       {"/home", "/homes", "/users", "/documents and settings", "/docume~1"}) {
    if (text.ends_with(folder)) return true;
  }
  return false;
}

std::vector<SeenHome> homes_in(std::string_view text, const std::vector<std::string>& known) {
  std::vector<SeenHome> homes;
  const auto note = [&](std::size_t begin, std::size_t end) {
    const auto folder = last_path_in(text.substr(0, begin));
    const auto name = text.substr(begin, end - begin);
    if (name.empty() || name.front() == '.' || is_listed(name, shared_folders) ||
        name == "all users" || name == "default user" || !can_hold_a_home(folder, known)) {
      return false;
    }
    homes.push_back({std::string(folder).append(name), std::string(name)});
    return true;
  };
  std::size_t name_end = 0;  // Of the last home.
  for (auto slash = text.find('/'); slash != std::string_view::npos;
       slash = text.find('/', slash + 1)) {
    const auto before = text.substr(0, slash + 1);
    if (ends_in_folder_of_homes(before)) {
      // ~/code/users/models.py is nobody's home.
      const bool is_in_last = name_end > slash - last_path_in(text.substr(0, slash)).size();
      const bool windows = !text::contains(before.substr(slash - 4), "ome");
      const auto end = end_of_name(text, slash + 1, windows);
      if (!is_in_last && note(slash + 1, end)) name_end = end;
    } else if (slash != name_end && starts_with_personal_folder(text.substr(slash))) {
      const auto path = last_path_in(text.substr(0, slash));
      const auto last = path.rfind('/');
      const bool is_name = last != std::string_view::npos && last > 0 && !path.ends_with('>');
      if (is_name && note(slash - path.size() + last + 1, slash)) name_end = slash;
    }
  }
  return homes;
}

}  // namespace gpuvet::reports::redaction
