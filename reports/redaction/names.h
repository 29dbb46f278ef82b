#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/facts/machine.h"
#include "reports/redaction/homes.h"
#include "reports/redaction/reading.h"
#include "reports/redaction/redaction.h"

namespace gpuvet::reports::redaction {

inline constexpr const char* own_mark = "<user>";

// The people and machines that a record names. They are learned from all of it, then settled, and
// then removed.
class Names {
 public:
  explicit Names(const Identity& local);

  // A name that is also one of these terms is removed only where its place gives it away.
  void keep(std::string_view term);
  void keep_words_of(std::string_view text);
  void add_host(std::string_view name);
  void learn_from(std::string_view text);
  bool is_local_host(std::string_view name) const;

  // `foreign` is the system of a record from another machine. Where that shows one person, they
  // are taken for its user.
  void settle(std::optional<Os> foreign);

  // With a shell, the text is a fix, whose commands should still run.
  std::string removed_from(std::string text, std::optional<Shell> shell) const;

 private:
  enum class Kind { term, word, distinctive };
  struct Name {
    std::string placeholder;
    bool is_host = false;
    Kind kind = Kind::distinctive;
  };
  struct Place;

  void settle_hosts();
  void add_home(const std::string& path);
  void add_person(const std::string& name, const std::string& placeholder);
  void add(const std::string& name, const std::string& placeholder, bool is_host);
  std::optional<Edit> home_at(const Place& place) const;
  std::optional<Edit> name_at(const Place& place) const;
  std::optional<Edit> first_edit(const Place& place) const;

  Identity local_;
  std::string login_;  // As USER or USERNAME spells it.
  std::vector<std::string> homes_;
  std::vector<std::string> hosts_;
  std::map<std::string, std::set<std::string>> seen_;  // The homes of each learned name.
  std::set<std::string, std::less<>> terms_;
  std::map<std::string, Name, std::less<>> names_;
  std::set<std::size_t, std::greater<>> lengths_;
};

}  // namespace gpuvet::reports::redaction
