#pragma once

#include "core/base/text.h"

namespace gpuvet {

// Words that a shell would split, expand or misread if they were not quoted.
inline const text::Strings awkward_words{
    "",       "two words", "it's",      "say \"hi\"", "$HOME",     "$(echo x)", "`echo x`",
    "%PATH%", "100%",      "a&b|c;d^e", "(a)",        "*",         "~",         "{a,b}",
    "#x",     "!x",        "C:\\a b\\", "a\\\"b",     "a\\%OS%\\", "\"%OS%\""};

}  // namespace gpuvet
