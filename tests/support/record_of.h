#pragma once

#include <string>
#include <utility>

#include "core/record/record.h"

namespace gpuvet {

inline Record record_of(Facts facts, std::string command = "") {
  Record record{std::move(facts)};
  record.command = std::move(command);
  return record;
}

}  // namespace gpuvet
