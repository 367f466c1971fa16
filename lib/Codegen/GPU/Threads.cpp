//===- Threads.cpp - What each gpu.func has -------------------------------===//

#include "Threads.h"

#include "fmt-mlir/Codegen/Common/Pointers.h"
#include "fmt-mlir/Cuda/Layout.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::fmt;

FailureOr<gpu::GPUModuleOp> fmt::getKernels(ModuleOp module) {
  auto found = module.getOps<gpu::GPUModuleOp>();
  if (!llvm::hasSingleElement(found))
    return emitError(module.getLoc())
           << "expected one gpu.module; run --fmt-gpu-distribute first";
  return *found.begin();
}

Value fmt::createSharedMemory(ImplicitLocOpBuilder &builder,
                              gpu::GPUFuncOp kernel, StringRef purpose,
                              int64_t bytes) {
  constexpr unsigned kSharedSpace = 3;
  OpBuilder outside(kernel);
  auto global = LLVM::GlobalOp::create(
      outside, kernel.getLoc(),
      LLVM::LLVMArrayType::get(builder.getI8Type(), bytes),
      /*isConstant=*/false, LLVM::Linkage::Internal,
      (kernel.getName() + "_" + purpose).str(), Attribute(), cuda::kAlignment,
      kSharedSpace);
  return LLVM::AddressOfOp::create(builder, global);
}

void fmt::emitIf(Expr condition, function_ref<void()> body) {
  ImplicitLocOpBuilder &builder = condition.getBuilder();
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(
      scf::IfOp::create(builder, condition).thenBlock());
  body();
}

void fmt::emitLoop(Expr first, Expr::Operand end, int64_t step,
                   function_ref<void(Expr)> body) {
  ImplicitLocOpBuilder &builder = first.getBuilder();
  OpBuilder::InsertionGuard guard(builder);
  auto loop =
      scf::ForOp::create(builder, first, first.like(end), first.like(step));
  builder.setInsertionPointToStart(loop.getBody());
  body({builder, loop.getInductionVar()});
}
