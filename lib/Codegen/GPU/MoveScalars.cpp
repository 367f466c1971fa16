//===- MoveScalars.cpp - The code between the kernels, on a GPU -----------===//

#include "fmt-mlir/Codegen/Common/Buffers.h"
#include "fmt-mlir/Codegen/Common/Kernel.h"
#include "fmt-mlir/Codegen/GPU/Passes.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include "fmt-mlir/Dialect/FloatOps.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::fmt {
#define GEN_PASS_DEF_GPUMOVESCALARSPASS
#include "fmt-mlir/Codegen/GPU/Passes.h.inc"
} // namespace mlir::fmt

using namespace mlir;
using namespace mlir::fmt;

static bool isKernel(Operation *op) { return isa<KernelOp, scf::ForallOp>(op); }

/// Whether `op` itself touches the model's data.
static bool belongsOnDevice(Operation *op) {
  if (isa<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp, memref::CopyOp,
          TallyOp, fmt::CallOp>(op))
    return true;
  return op->hasTrait<OpTrait::Elementwise>() && !isa<arith::SelectOp>(op) &&
         (llvm::any_of(op->getOperandTypes(), hasFloats) ||
          llvm::any_of(op->getResultTypes(), hasFloats));
}

static bool canMove(Operation *op) {
  return !op->hasTrait<OpTrait::IsTerminator>() && isScalarCode(op);
}

namespace {
/// The ops of one block that one thread will run together.
class Task {
public:
  bool isEmpty() const { return ops.empty(); }
  bool isFull() const;
  /// Whether `op`, or an op in it, takes a value from this.
  bool feeds(Operation *op) const;
  void add(Operation *op) { ops.insert(op); }

  /// Moves the ops into a kernel before `next`, which it returns.
  Operation *close(Operation *next);

private:
  SetVector<Operation *> ops;
};
} // namespace

/// The parameters of a kernel have 4 KiB.
bool Task::isFull() const { return ops.size() >= 128; }

bool Task::feeds(Operation *op) const {
  return anyOp(op, [&](Operation *inner) {
    return llvm::any_of(inner->getOperands(), [&](Value operand) {
      return ops.contains(operand.getDefiningOp());
    });
  });
}

/// Where the device can load a value for `user`, or null if the host needs it.
static Operation *findPlaceToLoad(Operation *user, Block *block) {
  Operation *place = nullptr;
  for (Operation *op = user;; op = op->getParentOp()) {
    if (op != user && isKernel(op))
      return &op->getRegion(0).front().front();
    if (canMove(op))
      place = op;
    if (op->getBlock() == block)
      return place;
  }
}

/// Passes `value` from the end of `kernel` to its users outside.
static void handOn(Value value, scf::ForallOp kernel) {
  SmallVector<std::pair<OpOperand *, Operation *>> uses;
  for (OpOperand &use : value.getUses())
    if (!kernel->isAncestor(use.getOwner()))
      uses.emplace_back(&use,
                        findPlaceToLoad(use.getOwner(), kernel->getBlock()));
  if (uses.empty())
    return;
  ImplicitLocOpBuilder builder(value.getLoc(), kernel);
  Value slot =
      memref::AllocOp::create(builder, MemRefType::get({}, value.getType()));
  builder.setInsertionPoint(kernel.getTerminator());
  memref::StoreOp::create(builder, value, slot, ValueRange());

  builder.setInsertionPointAfter(kernel);
  Value onHost;
  if (llvm::is_contained(llvm::make_second_range(uses), nullptr))
    onHost = ReadBackOp::create(builder, value.getType(), slot);
  DenseMap<Operation *, Value> loads;
  for (auto [use, place] : uses) {
    if (!onHost && !loads.contains(place)) {
      builder.setInsertionPoint(place);
      loads[place] = memref::LoadOp::create(builder, slot, ValueRange());
    }
    use->set(onHost ? onHost : loads[place]);
  }
}

Operation *Task::close(Operation *next) {
  ImplicitLocOpBuilder builder(ops.front()->getLoc(), next);
  auto kernel = scf::ForallOp::create(
      builder, ArrayRef<OpFoldResult>{builder.getIndexAttr(1)}, ValueRange(),
      std::nullopt);
  for (Operation *op : ops)
    op->moveBefore(kernel.getTerminator());
  for (Operation *op : ops)
    for (Value result : op->getResults())
      handOn(result, kernel);
  ops.clear();
  return kernel;
}

static void moveScalars(Block &block) {
  Task task;
  for (Operation *op = &block.front(); op;) {
    bool moves = canMove(op) && (anyOp(op, belongsOnDevice) || task.feeds(op));
    // Ops move down, past those of the host that have nothing to do with them.
    bool isInTheWay = op->hasTrait<OpTrait::IsTerminator>() ||
                      isa<memref::DeallocOp>(op) || task.feeds(op) ||
                      (op->getNumRegions() != 0 && !canMove(op));
    if (!task.isEmpty() && (moves ? task.isFull() : isInTheWay)) {
      // That may put loads before `op`, which start the next task.
      op = task.close(op)->getNextNode();
      continue;
    }
    if (moves)
      task.add(op);
    else if (!isKernel(op))
      for (Region &region : op->getRegions())
        for (Block &inner : region)
          moveScalars(inner);
    op = op->getNextNode();
  }
}

/// A scalar argument lies on the device as any other.
static void passScalarsInBuffers(func::FuncOp entry) {
  ArrayAttr added = mark::AddedArguments::get(entry->getParentOp());
  Block &body = entry.front();
  auto builder = ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &body);
  for (BlockArgument argument : body.getArguments()) {
    if (isa<MemRefType>(argument.getType()) ||
        argument.getArgNumber() + (added ? added.size() : 0) >=
            body.getNumArguments())
      continue;
    argument.setType(MemRefType::get({}, argument.getType()));
    auto load = memref::LoadOp::create(builder, argument, ValueRange());
    argument.replaceAllUsesExcept(load, load);
  }
  entry.setType(
      builder.getFunctionType(body.getArgumentTypes(), entry.getResultTypes()));
}

/// Spells out the loads by which a reshape reads its sizes.
static LogicalResult expandReshapes(func::FuncOp entry) {
  SmallVector<Operation *> reshapes;
  entry.walk([&](memref::ReshapeOp op) { reshapes.push_back(op); });
  RewritePatternSet patterns(entry.getContext());
  memref::populateExpandOpsPatterns(patterns);
  return applyOpPatternsGreedily(reshapes, std::move(patterns),
                                 GreedyRewriteConfig().setStrictness(
                                     GreedyRewriteStrictness::ExistingOps));
}

static LogicalResult verifyHostCode(func::FuncOp entry) {
  auto visit = [](Operation *op) -> WalkResult {
    if (isKernel(op))
      return WalkResult::skip();
    if (!belongsOnDevice(op) && !isa<memref::ReshapeOp, memref::AllocaOp>(op) &&
        !isa_and_present<vector::VectorDialect>(op->getDialect()))
      return success();
    return emitError(op->getLoc())
           << "cannot compile '" << op->getName()
           << "' for a GPU; write it with scalars and ranked tensors";
  };
  return failure(entry.walk<WalkOrder::PreOrder>(visit).wasInterrupted());
}

namespace {
struct GpuMoveScalarsPass
    : fmt::impl::GpuMoveScalarsPassBase<GpuMoveScalarsPass> {
  void runOnOperation() override {
    FailureOr<func::FuncOp> entry = getStraightEntry(getOperation());
    if (failed(entry) || failed(verifyBufferized(*entry)) ||
        failed(expandReshapes(*entry)))
      return signalPassFailure();
    passScalarsInBuffers(*entry);
    eraseDeadCode(*entry);
    moveScalars(entry->front());
    if (failed(verifyHostCode(*entry)))
      signalPassFailure();
  }
};
} // namespace
