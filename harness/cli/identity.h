#pragma once

#include "platform/host.h"
#include "reports/redaction/redaction.h"

namespace gpuvet {

// The names under which this user and this machine may turn up in a record.
reports::Identity local_identity(const Host& host);

}  // namespace gpuvet
