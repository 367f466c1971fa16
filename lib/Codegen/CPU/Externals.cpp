//===- Externals.cpp - Pointers, strings and calls ------------------------===//

#include "fmt-mlir/Codegen/CPU/Externals.h"

#include "fmt-mlir/Runtime/Symbols.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

Externals::Externals(ModuleOp module) : module(module) {
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    functions[function.getName()] = function;
  for (auto global : module.getOps<LLVM::GlobalOp>())
    if (auto text = dyn_cast_if_present<StringAttr>(global.getValueOrNull()))
      strings[text.getValue().drop_back(!text.empty())] = global;
}

Value Externals::call(ImplicitLocOpBuilder &builder, StringRef name,
                      Type result, ValueRange arguments) {
  LLVM::LLVMFuncOp &function = functions[name];
  if (!function) {
    auto declarations = OpBuilder::atBlockBegin(module.getBody());
    function = LLVM::LLVMFuncOp::create(
        declarations, module.getLoc(), name,
        LLVM::LLVMFunctionType::get(
            result ? result : LLVM::LLVMVoidType::get(module.getContext()),
            llvm::to_vector(arguments.getTypes())));
  }
  return LLVM::CallOp::create(builder, function, arguments).getResult();
}

Value Externals::callHelper(
    ImplicitLocOpBuilder &builder, StringRef name, Type result,
    ValueRange arguments,
    function_ref<Value(ImplicitLocOpBuilder &, ValueRange)> emitBody) {
  Value returned = call(builder, name, result, arguments);
  LLVM::LLVMFuncOp function = functions[name];
  if (!function.isExternal())
    return returned;
  function.setLinkage(LLVM::Linkage::Internal);
  ImplicitLocOpBuilder body(module.getLoc(), module.getContext());
  body.setInsertionPointToStart(function.addEntryBlock(body));
  Value value = emitBody(body, function.getArguments());
  LLVM::ReturnOp::create(body, value ? ValueRange(value) : ValueRange());
  return returned;
}

Value Externals::emitTable(ImplicitLocOpBuilder &builder, StringRef name,
                           ArrayRef<int64_t> values) {
  if (values.empty())
    return LLVM::ZeroOp::create(builder, getPointerType(builder));
  auto declarations = OpBuilder::atBlockBegin(module.getBody());
  auto global = LLVM::GlobalOp::create(
      declarations, module.getLoc(),
      LLVM::LLVMArrayType::get(builder.getI64Type(), values.size()),
      /*isConstant=*/true, LLVM::Linkage::Internal, name,
      builder.getI64TensorAttr(values));
  return LLVM::AddressOfOp::create(builder, global);
}

Value Externals::emitThreadState(func::FuncOp entry) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &entry.front());
  return call(builder, "fmtGetThreadState", getPointerType(builder),
              entry.getArgument(0));
}

Value Externals::emitString(ImplicitLocOpBuilder &builder, StringRef text) {
  LLVM::GlobalOp &global = strings[text];
  if (!global) {
    auto declarations = OpBuilder::atBlockBegin(module.getBody());
    std::string bytes = text.str() + '\0';
    global = LLVM::GlobalOp::create(
        declarations, module.getLoc(),
        LLVM::LLVMArrayType::get(builder.getI8Type(), bytes.size()),
        /*isConstant=*/true, LLVM::Linkage::Internal,
        "message" + std::to_string(strings.size()),
        builder.getStringAttr(bytes));
  }
  return LLVM::AddressOfOp::create(builder, global);
}

void Externals::emitFailure(ImplicitLocOpBuilder &builder, Value state,
                            StringRef message) {
  storeSlot(builder, state, offsetof(FmtThreadState, error) / 8,
            emitString(builder, message));
}

void fmt::emitStopOnError(ImplicitLocOpBuilder &builder, Value error) {
  // Without a message, the reason that the runtime has stays.
  cf::AssertOp::create(
      builder,
      LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::eq, error,
                           LLVM::ZeroOp::create(builder, error.getType())),
      "");
}

Value fmt::wrapPointer(ImplicitLocOpBuilder &builder, MemRefType type,
                       Value pointer, ValueRange dynamicSizes) {
  SmallVector<Value> operands{pointer};
  llvm::append_range(operands, dynamicSizes);
  return UnrealizedConversionCastOp::create(builder, type, operands)
      .getResult(0);
}

Value fmt::emitPointer(ImplicitLocOpBuilder &builder, Value memref) {
  memref = skipReshapes(memref);
  if (auto wrapper = memref.getDefiningOp<UnrealizedConversionCastOp>())
    return wrapper.getOperand(0);
  Value base = LLVM::IntToPtrOp::create(
      builder, getPointerType(builder),
      toStorage(builder, memref::ExtractAlignedPointerAsIndexOp::create(
                             builder, memref)));
  return emitAddress(builder, base, getElementTypeOrSelf(memref),
                     memref::ExtractStridedMetadataOp::create(builder, memref)
                         .getConstifiedMixedOffset());
}

Expr fmt::emitAny(Expr mask) {
  auto type = dyn_cast<VectorType>(Value(mask).getType());
  if (!type)
    return mask;
  ImplicitLocOpBuilder &builder = mask.getBuilder();
  return Expr(builder,
              LLVM::BitcastOp::create(
                  builder, builder.getIntegerType(type.getNumElements()), mask))
      .ne(0);
}
