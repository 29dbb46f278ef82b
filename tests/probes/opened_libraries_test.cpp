#include <gmock/gmock.h>

#include "catalog/tables/nvidia_libraries.h"
#include "probes/packages/real_failure.h"

namespace gpuvet {
namespace {

TEST(LoaderLog, ALoadFailsWhereItOrWhatItNeedsIsNotFound) {
  const auto failed = failed_loads_in(
      " 7:\tfile=libfine.so [0];  dynamically loaded by /a/x.so [0]\n"
      " 7:\tfile=libfine.so [0];  generating link map\n"
      " 7:\tfile=libabsent.so.9 [0];  dynamically loaded by /my env/x.so [0]\n"
      " 7:\tfile=libneedy.so [0];  dynamically loaded by /a/y.so [0]\n"
      " 7:\tfile=libneedy.so [0];  generating link map\n"
      " 7:\tfile=libgone.so [0];  needed by /lib/libneedy.so [0]\n"
      " 7:\tfile=/lib/libneedy.so [0];  destroying link map\n");
  ASSERT_EQ(failed.size(), 2U);
  EXPECT_EQ(failed[0].target, "libabsent.so.9");
  EXPECT_EQ(failed[0].caller, "/my env/x.so");
  EXPECT_EQ(failed[1].target, "libneedy.so");
}

TEST(LibraryStem, LeavesOutTheHashOfARenamedCopy) {
  EXPECT_EQ(library_stem("libcudnn-0a1b2c3d.so.9.1.0"), "cudnn");
  EXPECT_EQ(library_stem("libnvrtc-builtins.so.12"), "nvrtc-builtins");
  EXPECT_EQ(library_stem("libggml-base.so"), "ggml-base");
}

}  // namespace
}  // namespace gpuvet
