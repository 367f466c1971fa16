//===- KernelOps.cpp - The ops of the back ends ---------------------------===//

#include "fmt-mlir/Dialect/KernelOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace mlir::fmt;

/// A domain is written as `[4, ?]`.
static ParseResult parseDomain(OpAsmParser &parser, DenseI64ArrayAttr &domain) {
  SmallVector<int64_t> sizes;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        int64_t &size = sizes.emplace_back(ShapedType::kDynamic);
        return parser.parseOptionalQuestion() ? parser.parseInteger(size)
                                              : ParseResult::success();
      }))
    return failure();
  domain = parser.getBuilder().getDenseI64ArrayAttr(sizes);
  return success();
}

static void printDomain(OpAsmPrinter &printer, Operation *,
                        ArrayRef<int64_t> domain) {
  printer << '[';
  llvm::interleaveComma(domain, printer, [&](int64_t size) {
    printer << (ShapedType::isDynamic(size) ? "?" : std::to_string(size));
  });
  printer << ']';
}

#define GET_OP_CLASSES
#include "fmt-mlir/Dialect/KernelOps.cpp.inc"

void FmtDialect::registerKernelOps() {
  addOperations<
#define GET_OP_LIST
#include "fmt-mlir/Dialect/KernelOps.cpp.inc"
      >();
}

//===----------------------------------------------------------------------===//
// fmt.kernel
//===----------------------------------------------------------------------===//

void KernelOp::build(OpBuilder &builder, OperationState &state,
                     ValueRange outputs, ArrayRef<AffineMap> maps) {
  state.addOperands(outputs);
  state.addTypes(
      llvm::filter_to_vector(outputs.getTypes(), llvm::IsaPred<TensorType>));
  state.getOrAddProperties<Properties>().maps =
      builder.getAffineMapArrayAttr(maps);
  Block &body = state.addRegion()->emplaceBlock();
  for (unsigned dim = 0; dim < maps.front().getNumDims(); ++dim)
    body.addArgument(builder.getIndexType(), state.location);
}

SmallVector<unsigned> KernelOp::getOutputPositions() {
  AffineMap map = getMap(0);
  SmallVector<unsigned> positions(map.getNumDims());
  for (auto [position, expr] : llvm::enumerate(map.getResults()))
    if (auto dim = dyn_cast<AffineDimExpr>(expr))
      positions[dim.getPosition()] = position;
  return positions;
}

SmallVector<int64_t> KernelOp::getDomain() {
  auto type = cast<ShapedType>(getOutputs().front().getType());
  return llvm::map_to_vector(getOutputPositions(), [&](unsigned position) {
    return type.getDimSize(position);
  });
}

bool KernelOp::canHold(Operation *op) {
  if (!llvm::all_of(op->getResultTypes(),
                    [](Type type) { return type.isIntOrIndexOrFloat(); }))
    return false;
  if (isa<tensor::ExtractOp, memref::LoadOp, scf::ForOp, scf::IfOp,
          scf::YieldOp, cf::AssertOp, arith::ConstantOp, YieldOp>(op))
    return true;
  return (op->hasTrait<OpTrait::Elementwise>() || isa<CallOp, TallyOp>(op)) &&
         llvm::none_of(op->getOperandTypes(), llvm::IsaPred<ShapedType>);
}

/// Checks what both kinds of kernel have: indices, scalar code and lanes.
static LogicalResult verifyBody(Operation *kernel, size_t rank, LanesAttr lanes,
                                function_ref<bool(Operation *)> canHold) {
  Block &body = kernel->getRegion(0).front();
  if (body.getNumArguments() < rank ||
      !llvm::all_of(TypeRange(body.getArguments()).take_front(rank),
                    llvm::IsaPred<IndexType>))
    return kernel->emitOpError("expected a body that takes ")
           << rank << " indices";
  if (lanes && lanes.getDim() >= rank)
    return kernel->emitOpError("has no dimension ")
           << lanes.getDim() << " for its lanes";
  auto visit = [&](Operation *op) -> WalkResult {
    if (canHold(op))
      return success();
    return op->emitOpError("cannot be in a kernel, which computes on scalars");
  };
  return failure(body.walk(visit).wasInterrupted());
}

/// Whether `map` gives each point of `domain` an element of `type`, and leaves
/// no element out.
static bool coversOnce(AffineMap map, ShapedType type,
                       ArrayRef<int64_t> domain) {
  for (auto [expr, size] : llvm::zip_equal(map.getResults(), type.getShape())) {
    auto dim = dyn_cast<AffineDimExpr>(expr);
    if (dim ? failed(verifyCompatibleDims({size, domain[dim.getPosition()]}))
            : size != 1 && ShapedType::isStatic(size))
      return false;
  }
  return getUnusedDimsBitVector({map}).none();
}

LogicalResult KernelOp::verifyRegions() {
  if (getOutputs().empty() || getMaps().size() != getOutputs().size())
    return emitOpError("expected at least one output, and a map for each");
  unsigned rank = getBody()->getNumArguments();
  for (auto [index, output] : llvm::enumerate(getOutputs())) {
    AffineMap map = getMap(index);
    auto type = cast<ShapedType>(output.getType());
    if (map.getNumDims() != rank || map.getNumResults() != type.getRank() ||
        map.getNumSymbols() != 0 ||
        !llvm::all_of(map.getResults(),
                      [](AffineExpr expr) {
                        return isa<AffineDimExpr>(expr) || expr == 0;
                      }) ||
        !coversOnce(map, type, getDomain()) ||
        static_cast<unsigned>(llvm::count_if(
            map.getResults(), llvm::IsaPred<AffineDimExpr>)) != rank)
      return emitOpError("expected output ")
             << index << " to have one element for each point";
  }
  if (!llvm::equal(getBody()->back().getOperandTypes(),
                   llvm::map_range(getOutputs(), [](Value output) {
                     return getElementTypeOrSelf(output);
                   })))
    return emitOpError("expected its body to yield an element of each output");
  return verifyBody(*this, rank, getLanesAttr(), canHold);
}

void KernelOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  for (OpOperand &output : getOutputsMutable())
    if (isa<MemRefType>(output.get().getType()))
      effects.emplace_back(MemoryEffects::Write::get(), &output);
}

bool KernelOp::bufferizesToMemoryRead(OpOperand &,
                                      const bufferization::AnalysisState &) {
  return false;
}

bool KernelOp::bufferizesToMemoryWrite(OpOperand &,
                                       const bufferization::AnalysisState &) {
  return true;
}

bufferization::AliasingValueList
KernelOp::getAliasingValues(OpOperand &output,
                            const bufferization::AnalysisState &) {
  return {
      {getTiedOpResult(&output), bufferization::BufferRelation::Equivalent}};
}

LogicalResult
KernelOp::bufferize(RewriterBase &rewriter,
                    const bufferization::BufferizationOptions &options,
                    bufferization::BufferizationState &state) {
  if (!hasPureTensorSemantics())
    return emitOpError("cannot write both tensors and buffers");
  SmallVector<Value> buffers;
  for (Value output : getOutputs()) {
    FailureOr<Value> buffer = getBuffer(rewriter, output, options, state);
    if (failed(buffer))
      return failure();
    buffers.push_back(*buffer);
  }
  auto kernel = KernelOp::create(
      rewriter, getLoc(), buffers,
      llvm::to_vector(getMaps().getAsValueRange<AffineMapAttr>()));
  kernel.setLanesAttr(getLanesAttr());
  kernel.getRegion().takeBody(getRegion());
  bufferization::replaceOpWithBufferizedValues(rewriter, *this, buffers);
  return success();
}

//===----------------------------------------------------------------------===//
// fmt.kernel_func and fmt.launch
//===----------------------------------------------------------------------===//

/// What a kernel_func takes for a value that a launch passes.
static Type getCapturedType(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return buffer ? MemRefType::get(ShapedType::kDynamic, buffer.getElementType())
                : type;
}

bool KernelFuncOp::canHoldInPlace(Operation *op) {
  if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<ShapedType>))
    return false;
  if (isa<memref::StoreOp, memref::AtomicRMWOp, scf::ConditionOp,
          scf::IndexSwitchOp>(op) ||
      isa_and_present<index::IndexDialect>(op->getDialect()))
    return true;
  if (isa<scf::WhileOp>(op))
    return llvm::none_of(op->getOperandTypes(), llvm::IsaPred<ShapedType>);
  return KernelOp::canHold(op) && !isa<tensor::ExtractOp>(op);
}

LogicalResult KernelFuncOp::verifyRegions() {
  if (llvm::any_of(getDomain(), [](int64_t size) {
        return size <= 0 && ShapedType::isStatic(size);
      }))
    return emitOpError("expected a domain with at least one point");
  auto canHold = [&](Operation *op) {
    if (getInPlace())
      return canHoldInPlace(op);
    return isa<memref::StoreOp>(op)
               ? op->getParentOp() == *this
               : KernelOp::canHold(op) && !isa<tensor::ExtractOp>(op);
  };
  if (failed(verifyBody(*this, getDomain().size(), getLanesAttr(), canHold)))
    return failure();
  for (Type type : TypeRange(getCaptures()))
    if (type != getCapturedType(type) ||
        !(isa<MemRefType>(type) ? getElementTypeOrSelf(type) : type)
             .isIntOrIndexOrFloat())
      return emitOpError("can take scalars and flat buffers, but not ") << type;
  if (!getInPlace() && getBody()->getOps<memref::StoreOp>().empty())
    return emitOpError("expected a body that stores a result");
  auto visit = [&](Operation *op) -> WalkResult {
    std::optional<uint64_t> site = getSiteOf(op);
    if (!site || *site < getNumSites())
      return success();
    return op->emitOpError("counts at site ")
           << *site << ", but its kernel has " << getNumSites();
  };
  return failure(walk(visit).wasInterrupted());
}

LogicalResult LaunchOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto kernel =
      symbols.lookupNearestSymbolFrom<KernelFuncOp>(*this, getKernelAttr());
  if (!kernel)
    return emitOpError("found no fmt.kernel_func named ") << getKernelAttr();
  if (!llvm::equal(llvm::map_range(getCaptures().getTypes(), getCapturedType),
                   TypeRange(kernel.getCaptures())))
    return emitOpError("expected to pass ") << TypeRange(kernel.getCaptures());
  size_t numDynamic = llvm::count(kernel.getDomain(), ShapedType::kDynamic);
  if (getSizes().size() != numDynamic ||
      getSites().size() != kernel.getNumSites())
    return emitOpError("expected ")
           << numDynamic << " sizes and " << kernel.getNumSites() << " sites";
  return success();
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

LogicalResult ResultBufferOp::verify() {
  MemRefType own = getType();
  auto seen = cast<MemRefType>(getSeenType());
  if (getDynamicSizes().size() != own.getNumDynamicDims())
    return emitOpError("expected a size for each dynamic dimension");
  if (own != seen && !(own.hasStaticShape() && seen.hasStaticShape() &&
                       own.getNumElements() == seen.getNumElements()))
    return emitOpError("cannot be seen as ") << seen;
  return success();
}
