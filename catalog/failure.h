#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/text.h"
#include "core/facts/framework.h"

// What a framework's error text says, read once, by catalog/data/failure_signatures.txt.
namespace gpuvet {

GPUVET_ENUM(Signature, other,
            // From the text.
            missing_module, missing_name, missing_library, missing_symbol, missing_version,
            bad_file, executable_stack, not_loaded, dll_initialisation, narrow_dll_path,
            illegal_instruction, paging_file, encoding, missing_operator, other_cuda, other_ops,
            no_cuda_code, numpy_1, two_openmp, needs_gpu, compile_tool, no_kernel_image,
            ptx_too_new, out_of_memory, gpu_busy, library_status, no_memory, no_threads,
            other_arguments, missing_folder,
            // From how the step ended, where the text says nothing.
            crash, hang, wrong_result, fell_back, no_gpu)

struct Failure {
  StepKind step = StepKind::none;
  Signature kind = Signature::other;
  text::Strings objects;  // The files, symbols, modules or tools that it names, by object_key.
  std::string file;       // Windows: the extension module that did not load.
  std::string raw;
  std::string module;  // The one that is missing, or that lacks `member`.
  std::string member;

  bool is_at_import() const { return step == StepKind::import; }
  bool names(std::string_view object) const;
  // The library, a symbol, or the file that was asked for.
  bool names_part_of(const LoadProblem& problem) const;
};

// "libcudnn" of /usr/lib/libcudnn.so.9: errors give a library with and without its version.
std::string object_key(std::string_view name);

// The last line of a Python traceback, such as "KeyError: 3".
bool is_exception_line(std::string_view line);

// The line of a program's last output that says what went wrong: the last exception, or else the
// last line that speaks of an error. Empty where there is neither.
std::string error_line_of(std::string_view output);

// Nothing where no step failed, and the framework did not say that it finds no GPU.
std::optional<Failure> failure_of(const FrameworkRun& run);

}  // namespace gpuvet
