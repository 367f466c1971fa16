//===- Support.h - What the functions of the C interface share --*- C++ -*-===//

#ifndef FMT_MLIR_LIB_CAPI_SUPPORT_H
#define FMT_MLIR_LIB_CAPI_SUPPORT_H

#include "fmt-mlir/CAPI/CAPI.h"
#include "fmt-mlir/Driver/Program.h"
#include "fmt-mlir/Report/Report.h"
#include "fmt-mlir/Tensor/Tensor.h"
#include "llvm/Support/raw_ostream.h"

struct FmtProgram {
  mlir::fmt::Program program;
  /// The last argument of a program that several formats share.
  std::optional<int32_t> layout = {};
};

namespace mlir::fmt {
/// Reads what fmtFormatGrade answers with.
bool fromJSON(const llvm::json::Value &value, GradedFormat &graded,
              llvm::json::Path path);
} // namespace mlir::fmt

namespace mlir::fmt::capi {

/// Runs `body`, and answers with what it printed, or else with its error.
bool respond(FmtBytes *answer,
             llvm::function_ref<llvm::Error(llvm::raw_ostream &)> body);

/// Answers with what `body` prints about a format.
bool respondAbout(
    const char *format, FmtBytes *answer,
    llvm::function_ref<llvm::Error(llvm::raw_ostream &, const AnyFormat &)>
        body);

/// The text of the value under `key`, which is `null` if there is none.
std::string getMemberText(const llvm::json::Value &value, llvm::StringRef key);

llvm::Expected<DType> readDType(llvm::StringRef name);
/// A view of the caller's tensor.
llvm::Expected<Tensor> borrow(const FmtTensor &tensor);
llvm::Expected<std::vector<Tensor>> borrowAll(llvm::ArrayRef<FmtTensor> given);
/// Gives `tensor` to the caller, who frees it with fmtTensorRelease.
FmtTensor handOver(Tensor tensor);

/// Read what CAPI.h calls a format and a resolved policy.
llvm::Expected<AnyFormat> readFormat(llvm::StringRef text);
llvm::Expected<Format> readFloatFormat(llvm::StringRef text);
llvm::Expected<std::vector<AnyFormat>>
readFormats(const llvm::json::Array &list);
llvm::Expected<Policy> readResolvedPolicy(llvm::StringRef text);

/// Imports a module's text, and emulates it.
llvm::Expected<Model> emulateText(llvm::StringRef text, llvm::StringRef name,
                                  llvm::StringRef entry, const Policy &policy);

/// What fmtFormatGrade answers with.
llvm::json::Value describeGraded(const GradedFormat &graded);

RunOptions unwrap(const FmtRunOptions *options);

/// Writes a run's counts to `os`, and its origins to `origins` unless that is
/// null.
void writeOutcome(const RunResult &run, FmtBytes *origins,
                  llvm::raw_ostream &os);

/// Writes what CAPI.h calls a table of counts.
void writeCounts(llvm::raw_ostream &os, llvm::ArrayRef<SiteCounts> sites);

} // namespace mlir::fmt::capi

#endif // FMT_MLIR_LIB_CAPI_SUPPORT_H
