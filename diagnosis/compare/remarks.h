#pragma once

#include <vector>

#include "diagnosis/claim.h"
#include "diagnosis/compare/conclusions.h"
#include "diagnosis/compare/rows.h"

// What limits a comparison, whatever it found.
namespace gpuvet::compare {

// Records that are not trusted, and rows that could not be compared or judged.
Claims remarks_on(const std::vector<Run>& runs, const JudgedRows& judged, const Compared& compared);

// Warns of errors that are no regression, so that `same` does not pass for healthy.
void add_own_errors(const std::vector<const Run*>& faulty, Conclusions& result);

bool is_out_of_order(const Run& before, const Run& after);
Claim out_of_order(const Run& after);

// "a, b, c, d, e and 7 more".
Words first_names(const text::Strings& names);

}  // namespace gpuvet::compare
