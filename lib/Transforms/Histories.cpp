//===- Histories.cpp - The ports of delayed scaling -----------------------===//

#include "Histories.h"

#include "TensorBuilder.h"
#include "fmt-mlir/Transforms/Passes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::fmt;

Value Histories::exchange(SiteBuilder &rounder, const HistoryInfo &wanted,
                          function_ref<Value()> findAmax) {
  Type f32 = rounder.getF32Type();
  if (!argument) {
    (void)entry.insertArgument(
        entry.getNumArguments(),
        RankedTensorType::get(ShapedType::kDynamic, f32), nullptr,
        NameLoc::get(rounder.getStringAttr(kPastAmaxArgument)));
    argument = entry.getArguments().back();
  }
  auto [place, isNew] = positions.try_emplace(wanted.name, histories.size());
  size_t position = place->second;
  if (isNew) {
    histories.push_back(wanted);
    records.emplace_back();
  }
  histories[position].records |= wanted.records;
  if (wanted.records)
    records[position].push_back(findAmax());
  TensorBuilder tensors(rounder);
  Value index =
      arith::ConstantIndexOp::create(rounder, static_cast<int64_t>(position));
  auto read = [&](ArrayRef<Expr>) -> TensorBuilder::Values {
    return {tensors.extract(argument, index)};
  };
  return tensors.map({}, {}, f32, read).front();
}

void Histories::finish() {
  if (!argument)
    return;
  Operation *exit = entry.front().getTerminator();
  Warned warned;
  SiteBuilder builder(entry.getLoc(), OpClass::Return, warned);
  builder.setInsertionPoint(exit);
  TensorBuilder tensors(builder);
  auto type =
      RankedTensorType::get(std::ssize(histories), builder.getI32Type());
  SmallVector<Value> largest;
  for (ArrayRef<Value> found : records) {
    Expr bits(builder, arith::ConstantIntOp::create(builder, 0, 32));
    for (Value each : found)
      bits = bits.max(tensors.extract(each, {}));
    largest.push_back(bits);
  }
  Value all = tensors.create<tensor::FromElementsOp>(type, largest);
  all = tensors
            .map({{all}}, tensors.getSizes(all), builder.getF32Type(),
                 [](ArrayRef<Expr> x) -> TensorBuilder::Values {
                   return {x[0].toFloat()};
                 })
            .front();
  argument.setType(all.getType());
  exit->insertOperands(exit->getNumOperands(), all);
  (void)entry.insertResult(
      entry.getNumResults(), all.getType(),
      builder.getDictionaryAttr(builder.getNamedAttr(
          mark::Name::kName, builder.getStringAttr(kAmaxResult))));
  auto describe = [&](const HistoryInfo &info) -> Attribute {
    return builder.getStringAttr(llvm::formatv("{0}", toJSON(info)));
  };
  mark::Histories::set(
      entry->getParentOp(),
      builder.getArrayAttr(llvm::map_to_vector(histories, describe)));
}

std::vector<HistoryInfo> fmt::readHistories(ModuleOp module) {
  std::vector<HistoryInfo> histories;
  if (ArrayAttr texts = mark::Histories::get(module))
    for (StringRef text : texts.getAsValueRange<StringAttr>())
      histories.push_back(llvm::cantFail(llvm::json::parse<HistoryInfo>(text)));
  return histories;
}
