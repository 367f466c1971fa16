//===- RandomBits.cpp - The bits that stochastic rounding draws -----------===//

#include "RandomBits.h"

#include "fmt-mlir/Dialect/RegionResults.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::fmt;

using Words = std::array<Expr, 2>;

static Words threefry(Words key, Words counter) {
  constexpr std::array kRotations{13, 15, 26, 6, 17, 29, 16, 24};
  constexpr unsigned kRounds = 13;
  std::array keys{key[0], key[1], key[0] ^ key[1] ^ 0x1BD11BDA};
  Expr a = counter[0] + keys[0], b = counter[1] + keys[1];
  for (unsigned round = 1; round <= kRounds; ++round) {
    int rotation = kRotations[(round - 1) % kRotations.size()];
    a = a + b;
    b = ((b << rotation) | (b >> (32 - rotation))) ^ a;
    if (round % 4 == 0) {
      unsigned injection = round / 4;
      a = a + keys[injection % 3];
      b = b + (keys[(injection + 1) % 3] + injection);
    }
  }
  return {a, b};
}

/// The low and high words of an integer or index.
static Words split(Expr x) {
  ImplicitLocOpBuilder &builder = x.getBuilder();
  Type i32 = builder.getI32Type(), i64 = builder.getI64Type();
  x = x.getElementType().isIndex() ? x.cast<arith::IndexCastOp>(i64)
                                   : x.resize(i64);
  return {x.resize(i32), (x >> 32).resize(i32)};
}

/// Makes the last argument of both regions the number of the iteration.
static void countIterations(scf::WhileOp loop) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  Value zero = arith::ConstantIntOp::create(builder, 0, 64);
  addRegionResults(loop, zero, [&](Block &block, ValueRange carried) {
    builder.setInsertionPoint(block.getTerminator());
    return SmallVector<Value>{Expr(builder, carried.front()) + 1};
  });
}

RandomBits::RandomBits(func::FuncOp entry) : entry(entry) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(entry.getLoc(), &entry.front());
  auto addArgument = [&](StringRef name) {
    unsigned index = entry.getNumArguments();
    (void)entry.insertArgument(index, builder.getI64Type(), nullptr,
                               NameLoc::get(builder.getStringAttr(name)));
    return split({builder, entry.getArgument(index)});
  };
  Words seed = addArgument("seed");
  Words key = threefry(seed, addArgument("call_number"));
  callKey = {key[0], key[1]};
  entry.walk(countIterations);
}

/// The row-major position of the point that the body of `op` is computing.
static Expr emitPosition(ImplicitLocOpBuilder &builder, linalg::LinalgOp op) {
  // Lanes of 32 bits do twice the work, where they are enough.
  SmallVector<int64_t> shape = op.getStaticLoopRanges();
  bool isSmall = ShapedType::isStaticShape(shape) &&
                 ShapedType::getNumElements(shape) >> 32 == 0;
  Type type = builder.getIntegerType(isSmall ? 32 : 64);
  SmallVector<Range> ranges;
  {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(op);
    ranges = op.createLoopRanges(builder, op.getLoc());
  }
  Expr position(builder, arith::ConstantIntOp::create(builder, type, 0));
  for (auto [dim, range] : llvm::enumerate(ranges)) {
    Expr size(builder, getValueOrCreateConstantIndexOp(builder, op.getLoc(),
                                                       range.size));
    Expr index(builder, linalg::IndexOp::create(builder, dim));
    position = position * size.cast<arith::IndexCastOp>(type) +
               index.cast<arith::IndexCastOp>(type);
  }
  return position.resize(builder.getI64Type());
}

FailureOr<Expr> RandomBits::emit(ImplicitLocOpBuilder &builder,
                                 RoundingOpInterface op) {
  if (op->getParentOfType<func::FuncOp>() != entry)
    return emitError(op.getLoc())
           << "stochastic rounding must be in the entry function; run "
              "--fmt-import first, which inlines calls";
  SmallVector<Block *> blocks;
  for (Block *block = op->getBlock(); block->getParentOp() != entry;
       block = block->getParentOp()->getBlock())
    blocks.push_back(block);

  // Each part of the key is emitted outside of what it does not depend on.
  builder.setInsertionPoint(entry.getBody().findAncestorOpInRegion(*op));
  uint32_t site = op.getSite() ? *op.getSite() : nextUncounted++;
  Words key{Expr(builder, callKey[0]) ^ site, Expr(builder, callKey[1])};
  Expr position(builder, arith::ConstantIntOp::create(builder, 0, 64));
  for (Block *block : llvm::reverse(blocks)) {
    builder.setInsertionPoint(block->findAncestorOpInBlock(*op));
    Operation *parent = block->getParentOp();
    if (auto loop = dyn_cast<scf::ForOp>(parent))
      key = threefry(key, split({builder, loop.getInductionVar()}));
    else if (isa<scf::WhileOp>(parent))
      key = threefry(key, split({builder, block->getArguments().back()}));
    else if (auto structured = dyn_cast<linalg::LinalgOp>(parent))
      position = emitPosition(builder, structured);
    else if (!isa<scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp>(parent))
      return emitError(op.getLoc())
             << "cannot round stochastically inside '" << parent->getName()
             << "'; write it with linalg, scf.for or scf.while";
  }

  builder.setInsertionPoint(op);
  if (auto type = dyn_cast<VectorType>(op->getResult(0).getType())) {
    auto spread = [&](Expr scalar) {
      return Expr(builder,
                  vector::BroadcastOp::create(
                      builder, type.clone(scalar.getElementType()), scalar));
    };
    auto lanes = llvm::to_vector(llvm::seq(type.getNumElements()));
    Value lane = arith::ConstantOp::create(
        builder, DenseElementsAttr::get(type.clone(builder.getI64Type()),
                                        ArrayRef(lanes)));
    position = spread(position * lanes.size()) + Expr(builder, lane);
    key = {spread(key[0]), spread(key[1])};
  }
  return threefry(key, split(position))[0];
}
