#pragma once

#include <optional>
#include <string_view>

#include "catalog/language.h"
#include "core/base/result.h"
#include "platform/host.h"

namespace gpuvet {

// Of a name such as zh, en-US or zh_CN.UTF-8, in any case.
std::optional<Lang> lang_named(std::string_view name);

// That of the locale's variables, in gettext's order. `system_locale` stands in where they are
// unset.
Lang lang_of_locale(const Host& host, std::string_view system_locale);

// Sets the display language by the locale, and then by --lang.
Status choose_display_lang(const Host& host, text::Strings arguments);

// Changes the display language while it lives, for all threads: so not for parallel work.
class SpeakingIn {
 public:
  explicit SpeakingIn(Lang lang) : before_(display_lang()) { set_display_lang(lang); }
  SpeakingIn(const SpeakingIn&) = delete;
  SpeakingIn& operator=(const SpeakingIn&) = delete;
  ~SpeakingIn() { set_display_lang(before_); }

 private:
  Lang before_;
};

}  // namespace gpuvet
