#pragma once

#include <string>

#include "core/base/text.h"
#include "platform/host.h"

// A double-click on gpuvet.exe runs the check, saves the HTML report and keeps the window open.
namespace gpuvet {

// The report goes beside the program, or else into the user's own folder.
text::Strings double_click_arguments(const Host& host, const std::string& program);

void keep_window_open();

}  // namespace gpuvet
