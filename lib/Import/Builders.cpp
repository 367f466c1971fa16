//===- Builders.cpp - Build loops over tensors ----------------------------===//

#include "Builders.h"
#include "fmt-mlir/Dialect/ModuleInfo.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::fmt;

Value fmt::buildIndex(ImplicitLocOpBuilder &builder, int64_t value) {
  return arith::ConstantIndexOp::create(builder, value);
}

Values fmt::buildSizes(ImplicitLocOpBuilder &builder, Value tensor) {
  Values sizes;
  for (auto [i, size] : llvm::enumerate(getTensorType(tensor).getShape()))
    sizes.push_back(ShapedType::isDynamic(size)
                        ? tensor::DimOp::create(builder, tensor, int64_t(i))
                        : buildIndex(builder, size));
  return sizes;
}

Value fmt::buildEmpty(ImplicitLocOpBuilder &builder, Value like, Type element) {
  return tensor::EmptyOp::create(
      builder, getTensorType(like).getShape(), element,
      tensor::createDynamicDimValues(builder, builder.getLoc(), like));
}

Value fmt::read(ImplicitLocOpBuilder &builder, Value tensor,
                ValueRange indices) {
  return tensor::ExtractOp::create(builder, tensor, indices);
}

Values fmt::readEach(ImplicitLocOpBuilder &builder, ValueRange tensors,
                     ValueRange indices) {
  return llvm::map_to_vector(
      tensors, [&](Value tensor) { return read(builder, tensor, indices); });
}

Values fmt::writeEach(ImplicitLocOpBuilder &builder, ValueRange elements,
                      ValueRange tensors, ValueRange indices) {
  Values results;
  for (auto [element, tensor] : llvm::zip_equal(elements, tensors))
    results.push_back(
        tensor::InsertOp::create(builder, element, tensor, indices));
  return results;
}

Value fmt::buildElementwise(ImplicitLocOpBuilder &builder, ValueRange inputs,
                            Type element,
                            function_ref<Value(ValueRange)> body) {
  int64_t rank = getTensorType(inputs.front()).getRank();
  SmallVector<AffineMap> maps(inputs.size() + 1,
                              builder.getMultiDimIdentityMap(rank));
  SmallVector<utils::IteratorType> iterators(rank,
                                             utils::IteratorType::parallel);
  Value init = buildEmpty(builder, inputs.front(), element);
  return linalg::GenericOp::create(
             builder, init.getType(), inputs, init, maps, iterators,
             [&](OpBuilder &, Location, ValueRange arguments) {
               linalg::YieldOp::create(builder, body(arguments.drop_back()));
             })
      .getResult(0);
}

Values fmt::buildLoops(ImplicitLocOpBuilder &builder, ValueRange bounds,
                       ValueRange state, LoopBody body) {
  Values zeros(bounds.size(), buildIndex(builder, 0));
  Values ones(bounds.size(), buildIndex(builder, 1));
  return scf::buildLoopNest(
             builder, builder.getLoc(), zeros, bounds, ones, state,
             [&](OpBuilder &, Location, ValueRange indices, ValueRange state) {
               return body(indices, state);
             })
      .results;
}

/// Whether `op` can give a float that none of its operands holds.
static bool computesFloat(Operation *op) {
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         !isa<arith::SelectOp, arith::MaximumFOp, arith::MinimumFOp,
              arith::MaxNumFOp, arith::MinNumFOp>(op) &&
         llvm::any_of(op->getResultTypes(), [](Type type) {
           return isa<FloatType>(getElementTypeOrSelf(type));
         });
}

Values fmt::buildNest(ImplicitLocOpBuilder &builder, ValueRange bounds,
                      ValueRange state, LoopBody body) {
  Values padded =
      bounds.empty() ? Values{buildIndex(builder, 1)} : Values(bounds);
  Values results = buildLoops(
      builder, padded, state, [&](ValueRange indices, ValueRange state) {
        return body(indices.take_front(bounds.size()), state);
      });
  Operation *nest = results.front().getDefiningOp();
  WalkResult search = nest->walk([](Operation *op) {
    return computesFloat(op) ? WalkResult::interrupt() : WalkResult::advance();
  });
  if (search.wasInterrupted())
    mark::Reduction::set(nest);
  else
    mark::Move::set(nest);
  return results;
}

Values fmt::buildIf(ImplicitLocOpBuilder &builder, Value condition,
                    ValueRange otherwise, function_ref<Values()> body) {
  return scf::IfOp::create(
             builder, condition,
             [&](OpBuilder &, Location) {
               scf::YieldOp::create(builder, body());
             },
             [&](OpBuilder &, Location) {
               scf::YieldOp::create(builder, otherwise);
             })
      .getResults();
}

Values fmt::applyBlock(ImplicitLocOpBuilder &builder, Block &block,
                       ValueRange scalars) {
  IRMapping mapping;
  for (auto [argument, scalar] : llvm::zip_equal(block.getArguments(), scalars))
    mapping.map(argument, isa<TensorType>(argument.getType())
                              ? tensor::FromElementsOp::create(
                                    builder, argument.getType(), scalar)
                              : scalar);
  for (Operation &op : llvm::drop_end(block))
    builder.clone(op, mapping);
  return llvm::map_to_vector(block.back().getOperands(), [&](Value yielded) {
    Value value = mapping.lookupOrDefault(yielded);
    return isa<TensorType>(value.getType()) ? read(builder, value, {}) : value;
  });
}

Values fmt::withElement(ValueRange values, int64_t position, Value element) {
  Values result = values;
  result[position] = element;
  return result;
}

Values fmt::withoutElement(ValueRange values, int64_t position) {
  return join(values.take_front(position), values.drop_front(position + 1));
}
