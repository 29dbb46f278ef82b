// The program that the process tests start. Its first argument says what it does.

#include <chrono>
#include <string>
#include <thread>

#include "platform/console.h"
#include "platform/files/save_file.h"
#include "platform/host.h"
#include "platform/processes/process.h"
#include "platform/windows_system.h"

namespace {

using namespace gpuvet;

void print(const std::string& content, Stream stream = Stream::out) {
  (void)write_stream(stream, content);
}

void pause_for(int milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

}  // namespace

int main(int argc, char** argv) {
  const text::Strings arguments = start_program(argc, argv);
  const std::string& action = arguments.at(0);
  if (action == "arguments") print(text::join(arguments, "|"));
  if (action == "variable") print(real_host().variable(arguments.at(1)).value_or("unset"));
  if (action == "parent") print(real_host().windows_system()->ancestor_programs().at(0));
  if (action == "copy") print(read_standard_input());
  if (action == "complain") print("complaint", Stream::err);
  if (action == "exit") exit_now(std::stoi(arguments.at(1)));
  if (action == "crash") *reinterpret_cast<volatile int*>(arguments.size()) = 1;
  if (action == "hang") pause_for(60000);
  if (action == "beat") {
    for (int beat = 0; beat < 3000; ++beat, pause_for(20)) {
      (void)save_file(arguments.at(1), std::to_string(beat));
    }
  }
  if (action == "delegate") {
    std::thread([&] { run_process({{own_executable(), "beat", arguments.at(1)}}); }).detach();
    while (!real_host().is_file(arguments.at(1))) pause_for(10);
    exit_now(0);
  }
  return 0;
}
