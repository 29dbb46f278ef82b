#pragma once

#include <optional>
#include <string>

#include "platform/host.h"

// Windows' standard folders, and the variables that a new terminal would get.
namespace gpuvet {

std::string windows_folder(const Host& host);
std::string program_files(const Host& host);
std::string program_data(const Host& host);
// Where NVIDIA's installer puts v11.8, v12.6 and so on.
std::string toolkits_folder(const Host& host);
// By their spelling alone.
bool same_folder(const std::string& first, const std::string& second);

// A variable as the registry has it now; the user's value wins over the machine's.
std::optional<std::string> saved_variable(const Host& host, const std::string& name);
// Folders that exist and are on the registry's PATH, and not on this process's.
text::Strings folders_new_to_path(const Host& host);

// Windows reads "C:\my env\" as C:\my env", and no name there has a quote.
std::string without_stray_quote(const Host& host, std::string argument);

}  // namespace gpuvet
