#pragma once

#include "catalog/words.h"
#include "core/facts/framework.h"
#include "core/facts/python.h"

// Words for facts that are enums. Findings quote them, and the record has them beside the enums.
namespace gpuvet {

Words words_for(const Search& search);
Words words_for(const OtherCopy& copy);  // Why it is not used.
Words words_for(Discovery discovery);
Words words_for(const SearchFolder& folder);  // Why Python searches it.
Words words_for(StepKind step);
Words words_for(FitSource source);
Words words_for(const CompileTool& tool);  // What found it, or where it was looked for.
Words words_for(const GpuTrial& trial);    // Empty where it passed.

// What the framework said at this step of the run, or why the step was left out.
Words detail_of(const RunStep& step, const FrameworkRun& run);

// Completes "it comes with ...". Empty where that is not known, and for what is no DLL.
Words provider_of(const LoadProblem& problem);

}  // namespace gpuvet
