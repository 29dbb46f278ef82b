
#include "diagnosis/rule.h"

namespace gpuvet::rules {

// From release 536.40, the Windows driver moves what does not fit into system memory.
Claims video_memory(const Situation& situation) {
  const Driver& driver = situation.machine.driver;
  if (!situation.is_about_machine() || situation.os() != Os::windows ||
      !situation.machine.windows || driver.version() < Version{536, 40})
    return {};
  for (const DriverLibrary* witness : {&driver.nvml, &driver.cuda}) {
    for (const Gpu& gpu : witness->answer.gpus) {
      if (gpu.free_bytes == 0 || gpu.free_bytes > gpu.memory_bytes / 10) continue;
      return only(
          {.code = Code::video_memory_spills,
           .summary = say("video-memory-spills.summary"),
           .evidence = {say("video-memory-spills.found", {{"free", text::bytes(gpu.free_bytes)},
                                                          {"all", text::bytes(gpu.memory_bytes)},
                                                          {"gpu", gpu.name}})},
           .remedy = say("video-memory-spills.fix")});
    }
  }
  return {};
}

}  // namespace gpuvet::rules
