//===- CallRuntime.cpp - Arguments and memory from the runtime ------------===//

#include "fmt-mlir/Codegen/CPU/Externals.h"
#include "fmt-mlir/Codegen/CPU/Passes.h"
#include "fmt-mlir/Codegen/CPU/Target.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_CPUCALLRUNTIMEPASS
#include "fmt-mlir/Codegen/CPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

namespace {
/// Rewrites the entry function, whose last argument is already the context.
class RuntimeCaller {
public:
  RuntimeCaller(func::FuncOp entry, Value context)
      : entry(entry), context(context),
        builder(
            ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &entry.front())),
        externals(entry->getParentOfType<ModuleOp>()) {}

  /// `added` names the last of `arguments`.
  void run(ValueRange arguments, ArrayRef<StringRef> added);

private:
  Value getConstant(int64_t value) {
    return arith::ConstantIntOp::create(builder, value, 64);
  }
  void checkCall(TypeRange arguments, int64_t numResults);
  Value readArgument(Value arguments, unsigned index, Type type);
  SmallVector<Value> emitSizes(MemRefType type, ValueRange dynamicSizes);
  Value emitBytes(MemRefType type, ValueRange dynamicSizes);
  void assertAllocated(Value pointer);
  void replaceBuffer(Operation *op, Value pointer, ValueRange dynamicSizes);

  void lower(ResultBufferOp op);
  void lower(ArenaBufferOp op);
  void lower(memref::AllocOp op);
  void lower(memref::DeallocOp op);
  void lower(MarkHeapOp op);
  void lower(FreeSinceOp op);

  func::FuncOp entry;
  Value context, arena;
  /// Holds the shape of one result after another.
  Value shape;
  ImplicitLocOpBuilder builder;
  Externals externals;
};
} // namespace

/// Has the runtime compare a call with the function's type.
void RuntimeCaller::checkCall(TypeRange arguments, int64_t numResults) {
  SmallVector<int64_t> shapes;
  for (Type argument : arguments) {
    auto buffer = dyn_cast<MemRefType>(argument);
    ArrayRef<int64_t> sizes = buffer ? buffer.getShape() : ArrayRef<int64_t>();
    shapes.push_back(std::ssize(sizes));
    llvm::append_range(shapes, sizes);
  }
  emitStopOnError(
      builder,
      externals.call(builder, "fmtCheckCall", context.getType(),
                     {context, externals.emitTable(builder, "shapes", shapes),
                      getConstant(std::ssize(arguments)),
                      getConstant(numResults)}));
}

/// Reads the FmtArgument at `index`.
Value RuntimeCaller::readArgument(Value arguments, unsigned index, Type type) {
  Type pointer = context.getType();
  Value data = loadSlot(builder, arguments, 2 * index, pointer);
  auto buffer = dyn_cast<MemRefType>(type);
  if (!buffer)
    return loadSlot(builder, data, 0, type);
  SmallVector<Value> sizes;
  for (auto [dim, size] : llvm::enumerate(buffer.getShape()))
    if (ShapedType::isDynamic(size))
      sizes.push_back(loadSlot(
          builder, loadSlot(builder, arguments, 2 * index + 1, pointer), dim,
          builder.getIndexType()));
  return wrapPointer(builder, buffer, data, sizes);
}

SmallVector<Value> RuntimeCaller::emitSizes(MemRefType type,
                                            ValueRange dynamicSizes) {
  return getValueOrCreateConstantIndexOp(
      builder, builder.getLoc(),
      getMixedValues(type.getShape(), dynamicSizes, builder));
}

/// The size of a buffer, or -1 if it overflows.
Value RuntimeCaller::emitBytes(MemRefType type, ValueRange dynamicSizes) {
  if (std::optional<int64_t> bytes = getStaticBytes(type))
    return getConstant(*bytes);
  Expr bytes(builder, getConstant(getElementBytes(type)));
  Expr excess = bytes.like(0);
  for (Value size : emitSizes(type, dynamicSizes)) {
    auto product = arith::MulUIExtendedOp::create(builder, bytes,
                                                  toStorage(builder, size));
    bytes = Expr(builder, product.getLow());
    excess = excess | Expr(builder, product.getHigh());
  }
  return bytes.unless(excess.ne(0), -1);
}

void RuntimeCaller::assertAllocated(Value pointer) {
  Value null = LLVM::ZeroOp::create(builder, pointer.getType());
  cf::AssertOp::create(
      builder,
      LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ne, pointer, null),
      locateMessage(builder.getLoc(), "there is not enough memory for this "
                                      "value, or its size is negative"));
}

void RuntimeCaller::replaceBuffer(Operation *op, Value pointer,
                                  ValueRange dynamicSizes) {
  Value buffer = op->getResult(0);
  buffer.replaceAllUsesWith(wrapPointer(
      builder, cast<MemRefType>(buffer.getType()), pointer, dynamicSizes));
}

void RuntimeCaller::lower(ResultBufferOp op) {
  MemRefType seen = op.getSeenType();
  for (auto [dim, size] :
       llvm::enumerate(emitSizes(seen, op.getDynamicSizes())))
    storeSlot(builder, shape, dim, size);
  Value pointer = externals.call(
      builder, "fmtAllocateResult", context.getType(),
      {context, getConstant(op.getIndex()), shape, getConstant(seen.getRank()),
       emitBytes(op.getType(), op.getDynamicSizes())});
  assertAllocated(pointer);
  replaceBuffer(op, pointer, op.getDynamicSizes());
}

void RuntimeCaller::lower(ArenaBufferOp op) {
  replaceBuffer(
      op, emitAddress(builder, arena, builder.getI8Type(), op.getOffsetAttr()),
      {});
}

void RuntimeCaller::lower(memref::AllocOp op) {
  Value pointer =
      externals.call(builder, "fmtAllocate", context.getType(),
                     {context, emitBytes(op.getType(), op.getDynamicSizes())});
  assertAllocated(pointer);
  replaceBuffer(op, pointer, op.getDynamicSizes());
}

void RuntimeCaller::lower(memref::DeallocOp op) {
  externals.call(builder, "fmtFree", nullptr,
                 {context, emitPointer(builder, op.getMemref())});
}

void RuntimeCaller::lower(MarkHeapOp op) {
  op.replaceAllUsesWith(
      externals.call(builder, "fmtMarkHeap", op.getType(), context));
}

void RuntimeCaller::lower(FreeSinceOp op) {
  int64_t count = std::ssize(op.getKept());
  Value kept = createStackArray(entry.front(), builder.getI64Type(), count);
  for (auto [slot, buffer] : llvm::enumerate(op.getKept()))
    storeSlot(builder, kept, slot,
              memref::ExtractAlignedPointerAsIndexOp::create(builder, buffer));
  externals.call(builder, "fmtFreeSince", nullptr,
                 {context, op.getMoment(), kept, getConstant(count)});
}

static StringRef getGetter(StringRef addedArgument) {
  return llvm::StringSwitch<StringRef>(addedArgument)
      .Case(kSeedArgument, "fmtGetSeed")
      .Case(kCallNumberArgument, "fmtGetCallNumber")
      .Case(kBiasShiftArgument, "fmtGetBiasShift");
}

void RuntimeCaller::run(ValueRange arguments, ArrayRef<StringRef> added) {
  int64_t numResults = 0, maxRank = 1;
  for (auto result : entry.getOps<ResultBufferOp>()) {
    ++numResults;
    maxRank = std::max(maxRank, result.getSeenType().getRank());
  }
  ValueRange given = arguments.drop_back(added.size());
  checkCall(given.getTypes(), numResults);
  Value table =
      externals.call(builder, "fmtGetArguments", context.getType(), context);
  for (auto [index, argument] : llvm::enumerate(given))
    argument.replaceAllUsesWith(readArgument(table, index, argument.getType()));
  for (auto [name, argument] :
       llvm::zip_equal(added, arguments.take_back(added.size())))
    argument.replaceAllUsesWith(
        externals.call(builder, getGetter(name), argument.getType(), context));
  arena = externals.call(builder, "fmtGetArena", context.getType(), context);
  shape = createStackArray(entry.front(), builder.getI64Type(), maxRank);

  entry.walk([&](Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case<ResultBufferOp, ArenaBufferOp, memref::AllocOp, memref::DeallocOp,
              MarkHeapOp, FreeSinceOp>([&](auto typed) {
          builder.setLoc(op->getLoc());
          builder.setInsertionPoint(op);
          lower(typed);
          op->erase();
        });
  });
}

static LogicalResult callRuntime(func::FuncOp entry) {
  auto module = entry->getParentOfType<ModuleOp>();
  SmallVector<StringRef> added;
  if (ArrayAttr names = mark::AddedArguments::get(module))
    llvm::append_range(added, names.getAsValueRange<StringAttr>());
  unsigned count = entry.getNumArguments();
  if (failed(verifyBufferized(entry)))
    return failure();
  if (entry.getNumResults() != 0 || !mark::ArenaBytes::isOn(module))
    return emitError(entry.getLoc())
           << "the buffers have no places yet; run --fmt-plan-memory first";
  if (added.size() > count)
    return emitError(entry.getLoc())
           << "the entry function has fewer arguments than '"
           << mark::AddedArguments::kName << "' names";

  Block &body = entry.front();
  Builder builder(module);
  Value context = body.addArgument(getPointerType(builder), entry.getLoc());
  RuntimeCaller(entry, context)
      .run(body.getArguments().take_front(count), added);
  body.eraseArguments(0, count);
  entry.removeArgAttrsAttr();
  entry.setType(builder.getFunctionType(context.getType(), {}));
  return success();
}

namespace {
struct CpuCallRuntimePass
    : fmt::impl::CpuCallRuntimePassBase<CpuCallRuntimePass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getStraightEntry(getOperation());
    if (failed(entry) || failed(callRuntime(*entry)))
      signalPassFailure();
  }
};
} // namespace
