//===- Externals.h - Pointers, strings and calls ----------------*- C++ -*-===//

#ifndef FMT_MLIR_CODEGEN_CPU_EXTERNALS_H
#define FMT_MLIR_CODEGEN_CPU_EXTERNALS_H

#include "fmt-mlir/Codegen/Common/Pointers.h"
#include "fmt-mlir/Dialect/Expr.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::fmt {

/// Declares what a module refers to, when it is first used.
class Externals {
public:
  /// Takes over what earlier passes have declared.
  explicit Externals(ModuleOp module);

  ModuleOp getModule() const { return module; }

  /// Calls a function of the runtime. `result` may be null.
  Value call(ImplicitLocOpBuilder &builder, StringRef name, Type result,
             ValueRange arguments);

  /// Calls a function that the module's kernels share, and defines it if it is
  /// new. Without a `result`, `emitBody` returns null.
  Value
  callHelper(ImplicitLocOpBuilder &builder, StringRef name, Type result,
             ValueRange arguments,
             function_ref<Value(ImplicitLocOpBuilder &, ValueRange)> emitBody);

  /// The address of the constant array `name`, which this defines.
  Value emitTable(ImplicitLocOpBuilder &builder, StringRef name,
                  ArrayRef<int64_t> values);

  /// The address of `text`, which ends in a zero.
  Value emitString(ImplicitLocOpBuilder &builder, StringRef text);

  /// The FmtThreadState of the thread that runs `entry`, asked for at its
  /// start.
  Value emitThreadState(func::FuncOp entry);

  /// Makes `message` the reason for the call's failure, in a FmtThreadState.
  void emitFailure(ImplicitLocOpBuilder &builder, Value state,
                   StringRef message);

private:
  ModuleOp module;
  llvm::StringMap<LLVM::LLVMFuncOp> functions;
  llvm::StringMap<LLVM::GlobalOp> strings;
};

/// An argument may lie at any address, as the weights in a mapped file do.
inline constexpr unsigned kLoadAlignment = 1;

/// Ends the call unless `error`, which the runtime gave and keeps, is null.
void emitStopOnError(ImplicitLocOpBuilder &builder, Value error);

/// Views memory as a dense memref, through a cast that fmt-cpu-to-llvm
/// resolves.
Value wrapPointer(ImplicitLocOpBuilder &builder, MemRefType type, Value pointer,
                  ValueRange dynamicSizes);

/// The address of a memref's first element.
Value emitPointer(ImplicitLocOpBuilder &builder, Value memref);

/// Whether any lane of `mask`, which may be a scalar, is set.
Expr emitAny(Expr mask);

} // namespace mlir::fmt

#endif // FMT_MLIR_CODEGEN_CPU_EXTERNALS_H
