//===- Rules.cpp - What a policy asks of each op --------------------------===//
//
// An exporter may put a dictionary in a location, as the metadata of a fused
// one: `classes` lists those of the enclosing modules, `alias` is a second
// name, and `scope` is the name of an op whose module and pass a tensor shares.
// `weight` names that of the linear layer whose product an op is.
//
//===----------------------------------------------------------------------===//

#include "Rules.h"

#include "Linears.h"
#include "fmt-mlir/Dialect/Names.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::fmt;

//===----------------------------------------------------------------------===//
// What rules match
//===----------------------------------------------------------------------===//

static void addScope(OpInfo &info, StringRef opName) {
  Scope scope = Scope::ofOp(opName);
  info.modules.push_back(std::move(scope.module));
  info.pass = scope.pass;
}

static void addMetadata(OpInfo &info, Location loc) {
  auto fused = loc->findInstanceOf<FusedLocWith<DictionaryAttr>>();
  if (!fused)
    return;
  DictionaryAttr metadata = fused.getMetadata();
  if (auto alias = metadata.getAs<StringAttr>("alias"))
    info.names.push_back(alias.str());
  if (auto scope = metadata.getAs<StringAttr>("scope"))
    addScope(info, scope);
  if (auto weight = metadata.getAs<StringAttr>("weight"))
    info.weight = weight.str();
  if (auto classes = metadata.getAs<ArrayAttr>("classes"))
    for (Attribute each : classes)
      if (auto name = dyn_cast<StringAttr>(each))
        info.classes.push_back(name.str());
}

static OpInfo describe(OpClass opClass, Location loc) {
  OpInfo info =
      OpInfo::get(opClass, getLocationName(loc), getLocationFile(loc));
  if (auto frame = loc->findInstanceOf<FileLineColRange>())
    info.line = frame.getStartLine();
  addMetadata(info, loc);
  return info;
}

static void addModulesOf(OpInfo &info, const OpInfo &other) {
  llvm::append_range(info.modules, other.modules);
  llvm::append_range(info.classes, other.classes);
}

/// A weight belongs to each module that uses it, so a tied one to several.
static void describeArgument(ModelOp &op, const Roles &roles) {
  auto argument = cast<BlockArgument>(op.value);
  if (getLocationFile(argument.getLoc()).empty())
    addMetadata(op.info, argument.getLoc());
  EdgeOp edge = getEdgeOf(argument);
  if (roles.isWeight(argument))
    for (Operation *user : (edge ? edge.getResult() : op.value).getUsers())
      addModulesOf(op.info, describe(OpClass::Elementwise, user->getLoc()));
}

static Value skipCasts(Value value) {
  while (auto cast = value.getDefiningOp<tensor::CastOp>())
    value = cast.getSource();
  return value;
}

/// The class of the last primitive that computes before an edge.
static OpClass classifyEdge(EdgeOp edge) {
  Operation *op = edge.getInput().getDefiningOp();
  while (op && !isa<EdgeOp>(op) && classify(op) == OpClass::Elementwise &&
         !anyOp(op, computesFloat)) {
    SmallVector<SmallVector<OpOperand *, 1>> inputs = getInputs(op);
    op = inputs.empty() ? nullptr : inputs[0][0]->get().getDefiningOp();
  }
  return op ? classify(op) : OpClass::Elementwise;
}

/// Fills `info`. A result belongs to the module and the pass that made it.
static void describeAll(MutableArrayRef<ModelOp> ops, const Roles &roles) {
  DenseMap<Value, const OpInfo *> makers;
  for (ModelOp &op : ops) {
    if (EdgeOp edge = getEdge(op); edge && !op.value)
      op.opClass = classifyEdge(edge);
    op.info = describe(op.opClass, op.loc);
    if (op.opClass == OpClass::Argument) {
      describeArgument(op, roles);
      EdgeOp edge = getEdgeOf(cast<BlockArgument>(op.value));
      makers[edge ? edge.getResult() : op.value] = &op.info;
    } else if (op.opClass == OpClass::Return) {
      Value returned = skipCasts(op.op->getOperand(op.index));
      if (const OpInfo *maker = makers.lookup(returned)) {
        addModulesOf(op.info, *maker);
        op.info.pass = std::max(op.info.pass, maker->pass);
      }
      if (StringAttr alias = mark::Alias::getOnResult(
              cast<func::FuncOp>(op.op->getParentOp()), op.index))
        op.info.names.push_back(alias.str());
    } else if (!op.value) {
      for (Value result : op.op->getResults())
        makers[result] = &op.info;
    }
  }
}

//===----------------------------------------------------------------------===//
// Edges
//===----------------------------------------------------------------------===//

static bool isEdge(Value value) {
  return skipCasts(value).getDefiningOp<EdgeOp>();
}

/// Whether the results of `op` are tensors that its framework stores.
static bool endsAtEdge(const ModelOp &op) {
  switch (op.opClass) {
  case OpClass::Argument:
    return getEdgeOf(cast<BlockArgument>(op.value));
  case OpClass::Return:
    return isEdge(op.op->getOperand(op.index));
  default:
    return isa<EdgeOp>(op.op);
  }
}

//===----------------------------------------------------------------------===//
// Formats
//===----------------------------------------------------------------------===//

bool fmt::isBlock(const AnyFormat *format) {
  return std::get_if<BlockFormat>(format) != nullptr;
}

static void chooseInputs(ModelOp &op, const Roles &roles, bool stopsAtEdges) {
  const Rule &rule = *op.rule;
  SmallVector<Value> inputs;
  if (op.opClass == OpClass::Return)
    inputs = {op.op->getOperand(op.index)};
  else if (!op.value && !isa<EdgeOp>(op.op))
    for (ArrayRef<OpOperand *> uses : getInputs(op.op))
      inputs.push_back(uses.front()->get());
  if (op.roles.empty() && (rule.inputsByRole || rule.masterWeights))
    op.roles = roles.get(inputs, op.info);
  op.roles.resize(inputs.size(), OperandRole::Activation);
  op.repeatsForward = roles.takesGradients();
  // A matrix unit cannot take factors that are not in its format.
  bool feedsUnit = op.opClass == OpClass::Contraction && rule.accumulate &&
                   rule.accumulate->isUnit();
  for (auto [index, input, role] : llvm::enumerate(inputs, op.roles)) {
    const AnyFormat *format = rule.getInput(op.index + index, role);
    bool applies =
        !stopsAtEdges || feedsUnit || isBlock(format) || isEdge(input);
    op.inputs.push_back(applies ? format : nullptr);
  }
}

static void chooseResult(ModelOp &op, bool stopsAtEdges) {
  const AnyFormat *format = &*op.rule->result;
  // The primitive before an edge has formed the blocks already.
  if (isBlock(format) ? !isa<EdgeOp>(op.op) : !stopsAtEdges || endsAtEdge(op))
    op.result = format;
}

/// The steps that finish a kept op, such as its bias and its cast, are kept
/// too.
static void followKept(ModelOp &op, DenseMap<Value, const ModelOp *> &kept) {
  for (Value operand : op.op->getOperands())
    if (const ModelOp *step = kept.lookup(operand);
        step && step->loc == op.loc && (!op.rule || step->rule < op.rule))
      op.rule = step->rule;
  if (op.isKept() && !isa<EdgeOp>(op.op))
    for (Value result : op.op->getResults())
      kept[result] = &op;
}

FailureOr<std::vector<ModelOp>> fmt::chooseRules(ModuleOp module,
                                                 const Policy &policy) {
  FailureOr<std::vector<ModelOp>> ops = collectModelOps(module);
  if (failed(ops))
    return failure();
  bool hasEdges = policy.usesEdges() && anyOp(module, llvm::IsaPred<EdgeOp>);
  Roles roles(module);
  describeAll(*ops, roles);
  if (llvm::any_of(policy.rules,
                   [](const Rule &rule) { return rule.match.asksForLinear(); }))
    findLinears(*ops, roles);
  DenseMap<Value, const ModelOp *> kept;
  for (ModelOp &op : *ops) {
    op.rule = policy.lookup(op.info);
    if (!op.value && op.opClass != OpClass::Return)
      followKept(op, kept);
    if (!op.rule)
      continue;
    bool stopsAtEdges = hasEdges && !op.rule->reachesInside(op.opClass);
    if (!op.rule->inputs.empty())
      chooseInputs(op, roles, stopsAtEdges);
    if (op.rule->result)
      chooseResult(op, stopsAtEdges);
  }
  return ops;
}
