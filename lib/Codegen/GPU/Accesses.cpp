//===- Accesses.cpp - The loads and stores of a kernel --------------------===//

#include "Accesses.h"

#include "fmt-mlir/Codegen/Common/Buffers.h"
#include "fmt-mlir/Codegen/Common/Slopes.h"
#include "fmt-mlir/Cuda/Layout.h"
#include "fmt-mlir/Dialect/Dialects.h"
#include <numeric>

using namespace mlir;
using namespace mlir::fmt;

Value fmt::getBuffer(Operation *op) {
  if (isa<memref::LoadOp>(op))
    return op->getOperand(0);
  return isa<memref::StoreOp, memref::AtomicRMWOp>(op) ? op->getOperand(1)
                                                       : nullptr;
}

ValueRange fmt::getIndices(Operation *access) {
  return access->getOperands().drop_front(isa<memref::LoadOp>(access) ? 1 : 2);
}

static void addSources(Value value, Operation *scope,
                       DenseSet<Operation *> &seen,
                       SmallVectorImpl<Operation *> &sources) {
  Operation *source = value.getDefiningOp();
  if (!source || !scope->isProperAncestor(source) ||
      !seen.insert(source).second)
    return;
  source->walk([&](Operation *inner) {
    for (Value operand : inner->getOperands())
      if (!source->isAncestor(operand.getParentBlock()->getParentOp()))
        addSources(operand, scope, seen, sources);
  });
  sources.push_back(source);
}

SmallVector<Operation *> fmt::collectSources(ValueRange values,
                                             Operation *scope) {
  DenseSet<Operation *> seen;
  SmallVector<Operation *> sources;
  for (Value value : values)
    addSources(value, scope, seen, sources);
  return sources;
}

Alignment::Alignment(KernelFuncOp kernel, ArrayRef<LaunchOp> launches) {
  for (auto [position, capture] : llvm::enumerate(kernel.getCaptures())) {
    if (!isa<MemRefType>(capture.getType()))
      continue;
    int64_t &known = bytes[capture] = cuda::kAlignment;
    for (LaunchOp launch : launches) {
      auto type = cast<MemRefType>(launch.getCaptures()[position].getType());
      int64_t offset = type.getStridesAndOffset().second;
      known = std::gcd(
          known,
          (ShapedType::isDynamic(offset) ? 1 : offset % cuda::kAlignment) *
              getElementBytes(type));
    }
  }
}

namespace {
/// Finds the largest divisor of kWide that an integer is sure to have.
class Divisors {
public:
  explicit Divisors(Value along) : along(along) {}

  int64_t get(Value value) {
    if (auto found = known.find(value); found != known.end())
      return found->second;
    int64_t divisor = std::gcd(compute(value), kWide);
    return known[value] = divisor;
  }

private:
  int64_t compute(Value value);

  Value along;
  DenseMap<Value, int64_t> known;
};
} // namespace

int64_t Divisors::compute(Value value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return *constant % kWide;
  if (scf::ForOp loop = scf::getForInductionVarOwner(value))
    return std::gcd(get(loop.getLowerBound()),
                    value == along ? kWide : get(loop.getStep()));
  Operation *op = value.getDefiningOp();
  if (isa_and_present<arith::MulIOp>(op))
    return get(op->getOperand(0)) * get(op->getOperand(1));
  if (isa_and_present<arith::AddIOp, arith::SubIOp, arith::MinSIOp,
                      arith::MinUIOp, arith::MaxSIOp>(op))
    return std::gcd(get(op->getOperand(0)), get(op->getOperand(1)));
  return value == along ? kWide : 1;
}

static bool isMultiple(Value value, Value along = nullptr) {
  return Divisors(along).get(value) == kWide;
}

bool Alignment::allowsWide(Operation *access, Value along) const {
  Value buffer = getBuffer(access);
  int64_t needed = kWide * getElementBytes(cast<MemRefType>(buffer.getType()));
  return bytes.at(buffer) >= std::min(needed, cuda::kAlignment) &&
         isMultiple(getIndices(access).front(), along);
}

bool Alignment::allowsWideInLoop(memref::LoadOp load) const {
  auto loop = dyn_cast<scf::ForOp>(load->getParentOp());
  if (!loop || !isOneInteger(loop.getStep()) ||
      !loop.getStep().getType().isIndex() ||
      !isMultiple(loop.getLowerBound()) || !isMultiple(loop.getUpperBound()))
    return false;
  // What the loop carries changes in no known way.
  SmallVector<Value> varying(loop.getBody()->getArguments());
  Slopes::PerDim slopes =
      Slopes(*loop.getBody(), varying).get(load.getIndices().front());
  return slopes.front() == 1 &&
         llvm::all_of(llvm::drop_begin(slopes),
                      [](int64_t slope) { return slope == 0; }) &&
         allowsWide(load, loop.getInductionVar());
}
