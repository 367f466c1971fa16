//===- execution.cpp - A user of FmtMlir::Execution -----------------------===//

#include "fmt-mlir/Execution/CHeader.h"
#include "fmt-mlir/Execution/Compare.h"
#include "fmt-mlir/Execution/CompiledProgram.h"
#include "fmt-mlir/Execution/DType.h"
#include "fmt-mlir/Execution/DiagnosticError.h"
#include "fmt-mlir/Execution/Jit.h"
#include "fmt-mlir/Execution/Model.h"
#include "fmt-mlir/Execution/ModelFlags.h"
#include "fmt-mlir/Execution/ModelText.h"
#include "fmt-mlir/Execution/ObjectCode.h"
#include "fmt-mlir/Execution/Oracle.h"
#include "fmt-mlir/Execution/OutputFile.h"
#include "fmt-mlir/Execution/Program.h"
#include "fmt-mlir/Execution/Rounder.h"
#include "fmt-mlir/Execution/Signature.h"
#include "fmt-mlir/Execution/Tensor.h"
#include "fmt-mlir/Execution/TensorFile.h"
#include "fmt-mlir/Execution/Tool.h"
#include "fmt-mlir/Execution/Validate.h"

using namespace mlir::fmt;

/// Calls into each library that the target stands for.
int main() {
  llvm::ExitOnError check;
  Tool::removeLLVMFlags();
  llvm::cl::OptionCategory category("Model");
  ModelFlags flags(category);
  check(checkComparable(check(flags.getPolicy())));
  check(checkCPrefix("model"));
  check(checkTensorFileName("x.npz", 1));
  check(Cpu::get("host"));
  return check(gradeFormat(check(parseFormat("f16")))).grade != Grade::A;
}
