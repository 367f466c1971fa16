//===- CAPI.h - The C interface of fmt-mlir ---------------------*- C++ -*-===//
//
// What the Python package is built on. Strings are UTF-8 and end in a zero.
//
// A function that returns `bool` always sets `*answer`: to the error message if
// it returns false, and otherwise to what its comment says, or to nothing. Any
// thread may call any function, also with a handle that another one is using.
// fmtSetStopCheck lets a thread stop its compilations and runs.
//
// A "format" is a format in any form that the tools take, or the JSON mapping
// of a format file.
//
// A "diagnostic" is JSON: `severity`, `location`, `message`, `notes`, which are
// diagnostics too, and `text`, which is all of that as a person reads it. Its
// `kind` is `unused` if the model has no use for the rule or proxy that its
// `subject` names. What does not apply is empty.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_CAPI_CAPI_H
#define FMT_MLIR_CAPI_CAPI_H

#include "fmt-mlir/Runtime/Runtime.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Memory that the caller owns. A zero follows its `size` bytes.
typedef struct FmtBytes {
  char *data;
  size_t size;
} FmtBytes;

void fmtBytesDestroy(FmtBytes *bytes);

/// The library's version, such as `0.1.0`.
const char *fmtGetVersion(void);

/// Answers with a list of the diagnostics of this thread's last failed call.
bool fmtErrorDescribe(FmtBytes *answer);

/// No function here depends on the caller's rounding mode or flush-to-zero
/// setting. These two set them aside, and back, for the caller's own code.
typedef struct FmtFloatEnvironment FmtFloatEnvironment;
FmtFloatEnvironment *fmtFloatEnvironmentReset(void);
void fmtFloatEnvironmentRestore(FmtFloatEnvironment *environment);

/// A dense row-major array. Its data need not be aligned.
typedef struct FmtTensor {
  /// As MLIR spells it: `f32`, `bf16`, `i1`, `ui8`.
  const char *dtype;
  int64_t rank;
  const int64_t *shape;
  const void *data;
  /// In a result, what keeps `shape` and `data` alive. Ignored in an argument.
  void *owner;
} FmtTensor;

/// Frees a result, given its `owner`.
void fmtTensorRelease(void *owner);

/// Writes a file. The old one stays whole unless all of the new one is stored.
bool fmtFileWrite(const char *path, const char *contents, size_t size,
                  FmtBytes *answer);

/// Writes a `.safetensors` or `.npz` file, in the same way.
bool fmtTensorsWrite(const char *path, const char *const *names,
                     const FmtTensor *tensors, size_t count, FmtBytes *answer);

//===----------------------------------------------------------------------===//
// Formats and policies
//===----------------------------------------------------------------------===//

/// Answers with JSON: `document`, which is a format that names no file, its
/// `parameters`, and but for a block format `width`, `limits` and `fits_f32`.
bool fmtFormatRead(const char *format, FmtBytes *answer);

/// Compares the format's kernels with what evidence there is. Answers with
/// JSON: `document`, `grade` and `basis`.
bool fmtFormatGrade(const char *format, FmtBytes *answer);

/// Adds an element of a program's result `amax` to its history of `length`
/// records. `history` has one float before those, which is the next call's
/// `past_amax`. All start as zero. A program has such ports, and lists its
/// `histories`, if the key `histories` of fmtCompile's policy was true.
void fmtRecordAmax(float *history, size_t length, float amax);

/// Writes the values of `count` codes.
bool fmtFormatDecode(const char *format, const uint64_t *codes, size_t count,
                     double *values, FmtBytes *answer);

/// Reads a policy file, or `contents` in its place if that is not null. Answers
/// with a "resolved policy", which is JSON: a `document` that names no file,
/// the `locations` of its rules, and `uses_edges`, which says whether
/// `fmt.edge` decides where any rule rounds.
bool fmtPolicyRead(const char *fileName, const char *contents,
                   FmtBytes *answer);

/// Answers with the policy file of a recipe.
bool fmtRecipeRead(const char *name, FmtBytes *answer);

/// Answers with a resolved policy as the text of a file called `fileName`: JSON
/// if that ends in `.json`, and else YAML for a person to read.
bool fmtPolicyPrint(const char *resolvedPolicy, const char *fileName,
                    FmtBytes *answer);

/// Answers with the resolved policy that puts every op in `format`.
bool fmtPolicyFromFormat(const char *format, bool everyStep, FmtBytes *answer);

//===----------------------------------------------------------------------===//
// Programs
//===----------------------------------------------------------------------===//

typedef struct FmtProgram FmtProgram;
typedef struct FmtRounder FmtRounder;

typedef struct FmtCompileOptions {
  /// LLVM's name of the CPU, or `host`.
  const char *cpu;
  bool counters;
  bool histogram;
} FmtCompileOptions;

typedef struct FmtRunOptions {
  /// The key of stochastic rounding.
  uint64_t seed;
  uint64_t callNumber;
  /// The most threads to use; 0 means one for each core.
  uint32_t threads;
} FmtRunOptions;

/// Answers with the name and features of a CPU, for the keys of caches.
bool fmtCpuDescribe(const char *cpu, FmtBytes *answer);

/// Imports a module's text, which messages call `name`. Answers with JSON: the
/// imported `module` as text, and its `arguments`, `warnings` and `diagnostics`
/// as for fmtProgramLoad.
bool fmtImport(const char *text, size_t size, const char *name,
               FmtBytes *answer);

/// Imports, emulates and compiles a module's text.
/// An empty `entry` means `main`, or else the only public function. Answers
/// with machine code that can be stored. If the resolved policy also has the
/// key `watch`, the code looks for infinities and NaNs: `alarm` costs little,
/// and `origins` finds each place. If its key `vary_layout` is true, the code
/// is for fmtProgramShare. If its key `pass` is `forward` or `backward`, the
/// code is that pass alone, as `fmt-split-gradient` gives it. If its key
/// `device` is `cuda` or `cuda:N`, the code is for a GPU: fmtProgramRun copies
/// its tensors to that one, and fmtProgramStart takes those that are on any.
/// If its key `absorption` is true, sums count the terms that they lose. If its
/// key `offer` is a list of formats, the code is as `fmt-emulate` gives it with
/// that option, where an empty list is `keep`. If its key `frozen` is true,
/// code for the CPU is for fmtProgramFreeze.
bool fmtCompile(const char *text, size_t size, const char *name,
                const char *entry, const char *resolvedPolicy,
                const FmtCompileOptions *options, FmtBytes *answer);

/// Answers with a table of the rule that each op of a module's text gets.
bool fmtExplain(const char *text, size_t size, const char *name,
                const char *entry, const char *resolvedPolicy,
                FmtBytes *answer);

/// Links what fmtCompile gave. Answers with JSON: `arguments` and `results`,
/// each with a `name`, `dtype` and `shape`, and `formats` (as documents),
/// `sites`, and the compiler's `warnings`, as text and as `diagnostics`. Each
/// call needs `arena_bytes` for the values whose shapes are static. `choices`
/// lists what the last argument decides, or is null. `frozen` has the positions
/// of the weights, for fmtProgramFreeze.
bool fmtProgramLoad(const char *code, size_t size, FmtProgram **program,
                    FmtBytes *answer);

/// Gives what compiling and loading a module's text would, and answers as
/// fmtProgramLoad does, but runs the code of `shared` with another layout.
/// It takes only tensors on the host.
/// fmtSweepPlanSharing tells for which policies that is exact.
bool fmtProgramShare(const FmtProgram *shared, const char *text, size_t size,
                     const char *name, const char *entry,
                     const char *resolvedPolicy, FmtProgram **program,
                     FmtBytes *answer);

/// Gives a program that has rounded and packed the weights among `arguments`.
/// Each of its calls must have the same values for those.
bool fmtProgramFreeze(const FmtProgram *program, const FmtTensor *arguments,
                      size_t numArguments, const FmtRunOptions *options,
                      FmtProgram **frozen, FmtBytes *answer);

void fmtProgramDestroy(FmtProgram *program);

/// Fills one of `results` for each of the program's. Answers with a "table of
/// counts", which is empty without counters. It has one row of uint64_t for
/// each site: the six counts, the terms that were cut or absorbed, and then the
/// bins of the histogram, if there is one.
bool fmtProgramRun(const FmtProgram *program, const FmtTensor *arguments,
                   size_t numArguments, const FmtRunOptions *options,
                   FmtTensor *results, FmtBytes *answer);

/// As fmtProgramRun. If that succeeds, it also sets `*origins` to JSON: a list
/// as in a report, or null if only a program that watches `origins` can tell.
bool fmtProgramRunWatched(const FmtProgram *program, const FmtTensor *arguments,
                          size_t numArguments, const FmtRunOptions *options,
                          FmtTensor *results, FmtBytes *origins,
                          FmtBytes *answer);

/// As fmtProgramRunWatched, but writes into the caller's `results`. Each must
/// have its result's type and shape, be aligned as its elements are, and
/// overlap no other tensor of the call.
bool fmtProgramRunInto(const FmtProgram *program, const FmtTensor *arguments,
                       size_t numArguments, const FmtRunOptions *options,
                       const FmtTensor *results, FmtBytes *origins,
                       FmtBytes *answer);

/// Compiles the rounding of values of the type `dtype`. The result holds their
/// codes, as i64, or else the rounded values.
bool fmtRounderCreate(const char *format, const char *dtype, bool codes,
                      FmtRounder **rounder, FmtBytes *answer);
void fmtRounderDestroy(FmtRounder *rounder);

bool fmtRounderRun(const FmtRounder *rounder, const FmtTensor *values,
                   const FmtRunOptions *options, FmtTensor *result,
                   FmtBytes *answer);

/// Writes rounded values into the caller's `result`, as fmtProgramRunInto does.
bool fmtRounderRunInto(const FmtRounder *rounder, const FmtTensor *values,
                       const FmtRunOptions *options, const FmtTensor *result,
                       FmtBytes *answer);

//===----------------------------------------------------------------------===//
// Tensors on a GPU
//===----------------------------------------------------------------------===//

typedef struct FmtStream {
  /// CUDA's number of the GPU.
  uint32_t device;
  /// A CUstream of its primary context. Null is the default stream.
  void *handle;
} FmtStream;

typedef struct FmtDeviceOptions {
  FmtStream stream;
  /// Gives memory on the GPU for result `index`, or for intermediate values if
  /// that is -1. The caller may let the stream's later work have the latter
  /// once fmtProgramStart has returned. If it has none of that, the library
  /// looks for some itself. Without this function, the results are dropped.
  void *(*allocate)(void *user, int64_t index, const int64_t *shape,
                    int64_t rank, int64_t bytes);
  void *user;
} FmtDeviceOptions;

typedef struct FmtStartedRun FmtStartedRun;

/// Takes `cpu`, `cuda` or `cuda:N`, and fails if no program can run there.
/// Answers with JSON: the `number` and `name` of the GPU, or null for the CPU.
bool fmtDeviceDescribe(const char *device, FmtBytes *answer);

/// Gives a vector of `ui8` on the GPU, which fmtTensorRelease frees in the
/// stream's order.
bool fmtDeviceAllocate(const FmtStream *stream, size_t bytes, FmtTensor *memory,
                       FmtBytes *answer);

/// Copies from the host in the stream's order, or to the host, which waits.
bool fmtDeviceUpload(const FmtStream *stream, void *to, const void *from,
                     size_t bytes, FmtBytes *answer);
bool fmtDeviceDownload(const FmtStream *stream, void *to, const void *from,
                       size_t bytes, FmtBytes *answer);

/// Gives a program for a GPU that rounds a vector of `dtype` as fmtRounderRun
/// does. With `givesCarrier`, its result is f32 wherever the format fits that.
bool fmtRounderCreateOnDevice(const char *format, const char *dtype,
                              bool givesCarrier, FmtProgram **program,
                              FmtBytes *answer);

/// Gives a call to a stream. The data of `arguments` are on its GPU. This waits
/// only if a value decides a size, a slice or which ops run.
bool fmtProgramStart(const FmtProgram *program, const FmtTensor *arguments,
                     size_t numArguments, const FmtRunOptions *options,
                     const FmtDeviceOptions *device, FmtStartedRun **run,
                     FmtBytes *answer);

bool fmtStartedRunIsDone(const FmtStartedRun *run);

/// Waits, and then answers and fails as fmtProgramRunWatched does. `*seconds`
/// is the call's time on the GPU.
bool fmtStartedRunFinish(const FmtStartedRun *run, double *seconds,
                         FmtBytes *origins, FmtBytes *answer);

/// Does not wait, unless it is the last user of its program's code.
void fmtStartedRunDestroy(FmtStartedRun *run);

//===----------------------------------------------------------------------===//
// Reports
//===----------------------------------------------------------------------===//

/// Answers with a report in the `form` `json`, `verdict`, `summary` or `html`.
/// The form `grade` is its grade, if it has one, and `worst` is a JSON list of
/// the indices of the sites that lose values, with the worst first.
/// `report` is JSON: `model`, `formats` (as fmtFormatGrade gives them),
/// `sites`, `warnings`, `compile_s` and `run_s`. It may have `origins`,
/// `error`, `changed_integers`, `non_finite_results`, `unread_results` and
/// `device`. `counts` is a table of `numCounts` numbers in all, or null.
bool fmtReportRender(const char *report, const uint64_t *counts,
                     size_t numCounts, const char *form, FmtBytes *answer);

/// Lays out the sum of two reports, which are as fmtReportRender takes them.
/// Answers with JSON: the sum's `formats` and `warnings`, and the `places` that
/// the second's sites have among the sum's. The first's sites keep theirs.
bool fmtReportMerge(const char *first, const char *second, FmtBytes *answer);

//===----------------------------------------------------------------------===//
// Sweeps
//
// These decide as `fmt-lab sweep` does. The caller runs the points, wherever it
// likes. Each takes a JSON list, and answers with JSON.
//===----------------------------------------------------------------------===//

/// Each of `axes` has a `parameter`, which is a key of a format file, and its
/// `values`. Answers with a list of all combinations, each with its `format`
/// and the indices of its values as `choices`.
bool fmtSweepListPoints(const char *format, const char *axes, FmtBytes *answer);

/// Each of `points` has a `format` and a resolved `policy` for a module's text.
/// Answers for each with the index of the point whose program it can run, by
/// fmtProgramShare, or with null if it needs its own.
bool fmtSweepPlanSharing(const char *text, size_t size, const char *name,
                         const char *entry, const char *points,
                         FmtBytes *answer);

/// Each of `points` has `totals` as a report does, and a list of the values of
/// its `parameters`. Answers with the index of the best.
bool fmtSweepFindBest(const char *points, FmtBytes *answer);

//===----------------------------------------------------------------------===//
// Blame and tune
//
// These decide as `fmt-lab blame` and `fmt-lab tune` do. The caller runs the
// trials, wherever it likes. One thread at a time may use a search.
//===----------------------------------------------------------------------===//

typedef struct FmtSearch FmtSearch;

/// `request` is JSON: the `points`, which are the `choices` of the programs, a
/// resolved `policy`, and perhaps `max_error`. To blame, it has `by`. To tune,
/// it has `formats` and perhaps `max_bits`, and the policy's first rule selects
/// the ops. Without `points`, this only checks the rest, and sets no handle.
bool fmtSearchCreate(const char *request, FmtSearch **search, FmtBytes *answer);
void fmtSearchDestroy(FmtSearch *search);

/// Takes the errors of the first `count` trials of the last step. Answers with
/// a JSON list of the next trials, each with a choice for each point. At the
/// end it is empty.
bool fmtSearchStep(FmtSearch *search, const double *errors, size_t count,
                   FmtBytes *answer);

/// Answers with the best result so far, as the `json` of `fmt-lab`, its `text`
/// and its `html`, or with null. `context` is JSON: `model`, `metric`, and
/// `formats` as fmtFormatGrade gives them. It may have the `error` and the
/// `held_out_error` of the result's policy, as text. Its `cure` may be the
/// `json` of another blame, whose policy this one then offers.
/// `non_finite_reference` counts such values in the reference.
bool fmtSearchDescribe(const FmtSearch *search, const char *context,
                       FmtBytes *answer);

/// Sets `*error` by the `metric` `norm` or `kl`. The tensors are the results of
/// one call after another, of which call i has `numResults[i]`.
bool fmtMeasureError(const char *metric, const FmtTensor *actual,
                     const FmtTensor *reference, const size_t *numResults,
                     size_t numCalls, double *error, FmtBytes *answer);

#ifdef __cplusplus
}
#endif

#endif // FMT_MLIR_CAPI_CAPI_H
