#include "reports/redaction/names.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/lists.h"
#include "reports/redaction/fix_commands.h"
#include "reports/redaction/ordinary_words.h"

namespace gpuvet::reports::redaction {
namespace {

std::string numbered_mark(std::string_view what, int number) {
  return number == 1 ? fmt::format("<{}>", what) : fmt::format("<{}{}>", what, number);
}

std::size_t length_of_mark(std::string_view text) {
  if (!text.starts_with("<user") && !text.starts_with("<host")) return 0;
  const auto end = skip_while(text, 5, is_digit);
  return char_at(text, end) == '>' ? end + 1 : 0;
}

// What Windows shortens a long name to: "Ann Smith" to ANNSMI~1.
text::Strings short_names_of(std::string name) {
  if (name.size() <= 8 && !text::contains(name, " ")) return {};
  std::string extension;
  if (const auto dot = name.rfind('.'); dot != std::string::npos) {
    extension = name.substr(dot, 4);
    name.resize(dot);
  }
  std::erase_if(name, [](char c) { return c == ' ' || c == '.'; });
  text::Strings names;
  for (int number = 1; number <= 4; ++number) {
    names.push_back(fmt::format("{}~{}{}", name.substr(0, 6), number, extension));
  }
  return names;
}

bool ends_with_any(std::string_view text, std::initializer_list<std::string_view> ends) {
  return std::ranges::any_of(ends, [text](std::string_view end) { return text.ends_with(end); });
}

// Places where only a user's name can stand.
bool shows_a_user(std::string_view text, std::size_t begin, std::size_t end) {
  const auto before = text.substr(0, begin);
  if (char_at(text, end) == '@' && is_among(char_at(text, begin - 1), " \t\n[('\"")) {
    return is_alnum(char_at(text, end + 1)) || char_at(text, end + 1) == '<';
  }
  if (!ends_name(text, end)) return false;
  if (ends_in_folder_of_homes(before)) return !text::contains(last_path_in(before), "-packages/");
  return ends_with_any(before, {"/scratch/", "/run/media/", "pytest-of-", "torchinductor_",
                                "user=", "username=", "logname=", "username: ", " ~"});
}

// user@host, tcp://host, and the host:pid of MPI and NCCL; but not Paddle's gpu:0.
bool shows_a_host(std::string_view text, std::size_t begin, std::size_t end) {
  if (!ends_name(text, end) || text.substr(begin, end - begin) == "localhost") return false;
  if (ends_with_any(text.substr(0, begin),
                    {"@", "://", "host=", "host: ", "hostname=", "hostname: ", "hostname "})) {
    return true;
  }
  const auto digits = skip_while(text, end + 1, is_digit);
  return char_at(text, end) == ':' && digits > end + 3 && is_among(char_at(text, digits), ":]") &&
         is_among(char_at(text, begin - 1), " \t\n[");
}

bool is_own_folder(std::string_view text, std::size_t begin, std::size_t end) {
  const auto path = last_path_in(text.substr(0, begin));
  return path.ends_with('/') && (path.starts_with('/') || char_at(path, 1) == ':') &&
         ends_name(text, end) && !text::contains(path, "-packages/");
}

// Past the domain in node7.lab.example.edu, and not past the extension in node7.json.
std::size_t end_of_domain(std::string_view text, std::size_t end) {
  std::size_t at = end;
  std::string_view label;
  int labels = 0;
  for (; char_at(text, at) == '.' && is_alnum(char_at(text, at + 1)); ++labels) {
    const auto next = skip_while(text, at + 1, [](char c) { return is_alnum(c) || c == '-'; });
    label = text.substr(at + 1, next - at - 1);
    at = next;
  }
  const bool is_top_level = std::ranges::all_of(label, is_lower) && label.size() <= 3 &&
                            !is_listed(label, " txt log out err md py gz so htm ");
  return is_listed(label, " local lan localdomain internal cluster ") ||
                 (labels > 1 && is_top_level)
             ? at
             : end;
}

}  // namespace

struct Names::Place {
  std::string_view original;
  const Reading& reading;
  std::size_t at;
  std::optional<Shell> shell;

  Edit replace(std::size_t begin, std::size_t end, std::string by) const {
    return {reading.origin[begin], reading.origin[end], std::move(by)};
  }
  Edit variable(std::size_t begin, std::size_t end, OwnValue value) const {
    return as_variable(original, reading.origin[begin], reading.origin[end], value, *shell);
  }
};

Names::Names(const Identity& local) : local_(local) {
  if (!local.users.empty()) login_ = local.users.front();
  for (const std::string& home : local.homes) add_home(folded(home));
}

void Names::keep(std::string_view term) { terms_.insert(folded(term)); }

void Names::keep_words_of(std::string_view text) {
  keep(text);
  for (const std::string& word : text::split(text, " -_/(),")) keep(word);
}

void Names::add_host(std::string_view name) {
  if (!name.empty() && length_of_mark(name) == 0) hosts_.push_back(folded(name));
}

bool Names::is_local_host(std::string_view name) const { return has(local_.hosts, name); }

void Names::add_home(const std::string& path) {
  const std::string home = path.substr(0, path.find_last_not_of('/') + 1);
  const auto last = home.rfind('/');
  if (last == std::string::npos || (home.front() != '/' && home[1] != ':')) return;
  // A service's HOME may be /tmp or /usr, which hold much that is not its own.
  if (last == 0 && home != "/root" && is_listed(home.substr(1), common_terms)) return;
  add_once(homes_, home);
  std::ranges::sort(homes_, std::greater<>(), [](const std::string& one) { return one.size(); });
}

void Names::learn_from(std::string_view text) {
  if (text.find_first_of("/\\%") == std::string_view::npos) return;
  for (const int width : escape_widths(text)) {
    const auto homes = homes_in(read_as(text, width).text, homes_);
    for (const auto& [path, name] : homes) seen_[name].insert(path);
    if (!homes.empty()) return;
  }
}

void Names::add(const std::string& name, const std::string& placeholder, bool is_host) {
  if (name.empty()) return;
  Kind kind = Kind::distinctive;
  if (name.size() == 2 || is_listed(name, common_words)) kind = Kind::word;
  const bool is_number = name.size() < 6 && name.find_first_not_of("0123456789.") == name.npos;
  if (name.size() == 1 || is_number || terms_.contains(name) || is_listed(name, common_terms)) {
    kind = Kind::term;
  }
  names_.try_emplace(name, Name{placeholder, is_host, kind});
  lengths_.insert(name.size());
}

void Names::add_person(const std::string& name, const std::string& placeholder) {
  add(name, placeholder, false);
  for (const std::string& short_name : short_names_of(name)) add(short_name, placeholder, false);
}

void Names::settle(std::optional<Os> foreign) {
  std::set<std::string> aliases;
  for (const auto& [name, paths] : seen_) {
    for (const std::string& short_name : short_names_of(name)) aliases.insert(short_name);
  }
  std::erase_if(seen_, [&](const auto& seen) { return aliases.contains(seen.first); });
  if (foreign && seen_.size() == 1) {
    const auto& [name, paths] = *seen_.begin();
    add_person(name, own_mark);
    if (*foreign != Os::windows) login_ = name;
    for (const std::string& path : paths) {
      const bool is_native = *foreign == Os::windows
                                 ? path.starts_with("c:/users/")
                                 : path.starts_with('/') && !path.starts_with("/mnt/");
      if (is_native) add_home(path);
    }
  }
  for (const std::string& user : local_.users) add_person(folded(user), own_mark);
  int people = 1;
  for (const auto& [name, paths] : seen_) {
    const bool is_own =
        std::ranges::any_of(paths, [&](const std::string& path) { return has(homes_, path); });
    if (names_.contains(name)) continue;
    add_person(name, is_own ? own_mark : numbered_mark("user", ++people));
  }
  settle_hosts();
}

void Names::settle_hosts() {
  for (const std::string& host : local_.hosts) add_host(host);
  int machines = 0;
  for (const std::string& host : hosts_) {
    const std::string first = is_digit(host.front()) ? host : host.substr(0, host.find('.'));
    const auto known = names_.find(first);
    const std::string mark = known != names_.end() && known->second.is_host
                                 ? known->second.placeholder
                                 : numbered_mark("host", ++machines);
    add(host, mark, true);
    add(first, mark, true);
  }
}

// A Windows path keeps its drive, by which the reports know it for one.
std::optional<Edit> Names::home_at(const Place& place) const {
  const std::string_view text = place.reading.text;
  const std::size_t at = place.at;
  if (text[at] != '/') return std::nullopt;
  for (const std::string_view home : homes_) {
    const auto drive = home.substr(0, home.find('/'));
    const auto folders = home.substr(drive.size());
    const std::size_t end = at + folders.size();
    if (!text.substr(at).starts_with(folders) || !ends_name(text, end)) continue;
    const auto before = last_path_in(text.substr(0, at));
    const bool is_whole = before == drive || (drive.empty() && is_listed(before, " -i -l "));
    if (is_whole && !drive.empty() && place.shell) {
      return place.variable(at - drive.size(), end, OwnValue::windows_home);
    }
    if (is_whole && drive.empty() && place.original[place.reading.origin[at]] == '/') {
      return place.shell == Shell::posix ? place.variable(at, end, OwnValue::home)
                                         : place.replace(at, end, "~");
    }
    const std::size_t name = folders.rfind('/') + 1;
    // /proc/1/root is not /root.
    if (name > 1 || is_whole || before.ends_with(':') || before == "//") {
      return place.replace(at + name, end, own_mark);
    }
  }
  return std::nullopt;
}

std::optional<Edit> Names::name_at(const Place& place) const {
  const std::string_view text = place.reading.text;
  const std::size_t at = place.at;
  if (is_alnum(char_at(text, at - 1)) && is_alnum(text[at])) return std::nullopt;
  for (const std::size_t length : lengths_) {
    const std::size_t end = at + length;
    if (end > text.size() || (is_alnum(char_at(text, end)) && is_alnum(text[end - 1]))) continue;
    const auto found = names_.find(text.substr(at, length));
    if (found == names_.end()) continue;
    const Name& name = found->second;
    const bool is_exposed = name.kind == Kind::distinctive ||
                            (name.kind == Kind::word && is_own_folder(text, at, end)) ||
                            shows_a_host(text, at, end) ||
                            (!name.is_host && shows_a_user(text, at, end));
    if (!is_exposed) continue;
    if (name.is_host) return place.replace(at, end_of_domain(text, end), name.placeholder);
    Edit edit = place.replace(at, end, name.placeholder);
    const bool is_login = place.original.substr(edit.begin, edit.end - edit.begin) == login_;
    return place.shell && is_login ? place.variable(at, end, OwnValue::user) : edit;
  }
  return std::nullopt;
}

std::optional<Edit> Names::first_edit(const Place& place) const {
  if (auto edit = home_at(place)) return edit;
  return name_at(place);
}

std::string Names::removed_from(std::string text, std::optional<Shell> shell) const {
  for (const int width : escape_widths(text)) {
    // An edit that corrects quotes may take in a later name, which the next round then finds.
    for (int rounds = shell ? 2 : 1; rounds > 0; --rounds) {
      const Reading reading = read_as(text, width);
      std::vector<Edit> edits;
      for (std::size_t at = 0; at < reading.text.size(); ++at) {
        if (!edits.empty() && reading.origin[at] < edits.back().end) continue;
        if (const auto mark = length_of_mark(std::string_view(reading.text).substr(at))) {
          at += mark - 1;
        } else if (auto edit = first_edit({text, reading, at, shell})) {
          edits.push_back(*std::move(edit));
        }
      }
      text = edited(text, edits);
    }
  }
  return shell ? with_python_expansion(std::move(text)) : text;
}

}  // namespace gpuvet::reports::redaction
