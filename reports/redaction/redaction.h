#pragma once

#include "core/base/text.h"
#include "core/record/record.h"

namespace gpuvet::reports {

// Who runs gpuvet, and where.
struct Identity {
  text::Strings users;  // The first is the value of USER or USERNAME.
  text::Strings homes;  // Every path of the one home folder.
  text::Strings hosts;
};

// The record without names, home folders, GPU ids and credentials; see docs/reports.md. Names that
// `local` lacks are learned from the record, which may come from another machine.
Record redacted(Record record, const Identity& local);

}  // namespace gpuvet::reports
