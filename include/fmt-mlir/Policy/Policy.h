//===- Policy.h - Which op of a model gets which format ---------*- C++ -*-===//

#ifndef FMT_MLIR_POLICY_POLICY_H
#define FMT_MLIR_POLICY_POLICY_H

#include "fmt-mlir/Format/BlockFormat.h"
#include "fmt-mlir/Format/Scope.h"
#include "fmt-mlir/Policy/Accumulator.h"
#include "llvm/ADT/SmallVector.h"
#include <vector>

namespace mlir::fmt {

enum class OpClass : uint8_t {
  Argument,
  Constant,
  Contraction,
  Reduction,
  Elementwise,
  Return,
  /// Only in a Match: the contractions that have a LinearProduct.
  Linear
};
llvm::ArrayRef<llvm::StringLiteral> getKeywords(OpClass);

/// What an operand is to the model.
enum class OperandRole : uint8_t { Weight, Activation, Gradient };
llvm::ArrayRef<llvm::StringLiteral> getKeywords(OperandRole);

/// The three matrix products of a linear layer.
enum class LinearProduct : uint8_t { Forward, InputGradient, WeightGradient };
llvm::ArrayRef<llvm::StringLiteral> getKeywords(LinearProduct);

/// Where `inputs` and `result` round, in a model that marks the edges of its
/// framework's ops.
enum class Granularity : uint8_t { Op, Primitive };
llvm::ArrayRef<llvm::StringLiteral> getKeywords(Granularity);

/// All that a rule can ask about an op.
struct OpInfo {
  OpClass opClass = OpClass::Elementwise;
  /// Its name, and any other that it also goes by.
  llvm::SmallVector<std::string, 1> names;
  std::string file;
  unsigned line = 0;
  /// The path of its module. A weight has those of its users too.
  llvm::SmallVector<std::string, 1> modules;
  /// The classes of the modules around it.
  llvm::SmallVector<std::string, 0> classes;
  Direction pass = Direction::Forward;
  /// If it is one of a linear layer's, and the name of that layer's weight.
  std::optional<LinearProduct> product = {};
  std::string weight = {};

  /// What follows from an op's name alone.
  static OpInfo get(OpClass opClass, llvm::StringRef name,
                    llvm::StringRef file);
};

/// The glob that matches only `text`.
std::string escapeGlob(llvm::StringRef text);

/// A glob for a file, and a line in it.
struct SourceLine {
  std::string file;
  unsigned line = 0;
};

/// Selects ops. A field that is empty selects all of them, and a list those
/// that any of its items does.
struct Match {
  llvm::SmallVector<OpClass> ops;
  /// Globs for the op's location name and for its source file.
  std::string name;
  std::string file;
  /// Further globs for the name, of which any may match instead.
  std::vector<std::string> otherNames = {};
  /// Globs for the path and for the class of a module around the op.
  std::vector<std::string> modules = {};
  std::vector<std::string> classes = {};
  std::vector<SourceLine> lines = {};
  std::optional<Direction> pass = {};
  llvm::SmallVector<LinearProduct, 0> products = {};

  /// Whether it asks which contractions are those of linear layers.
  bool asksForLinear() const {
    return !products.empty() || llvm::is_contained(ops, OpClass::Linear);
  }

  bool matches(const OpInfo &op) const;
  bool matches(OpClass opClass, llvm::StringRef opName,
               llvm::StringRef opFile) const {
    return matches(OpInfo::get(opClass, opName, opFile));
  }
};

struct Rule {
  Match match;
  /// None, one for all operands, or one for each operand that is rounded.
  std::vector<AnyFormat> inputs;
  std::optional<Format> compute;
  std::optional<Accumulator> accumulate;
  std::optional<AnyFormat> result;
  /// `file:line:column` of the rule, for messages. Empty unless it was read
  /// from a policy file.
  std::string location;

  /// If not empty, the positions in `inputs` of the formats: one for each
  /// operand, or with `inputsByRole` for each OperandRole.
  llvm::SmallVector<std::optional<unsigned>, 0> inputSlots = {};
  bool inputsByRole = false;
  /// Whether the op rounds nothing and gives f32, even under a proxy.
  bool keep = false;
  /// Whether `inputs` takes a weight as it is stored, from before any cast.
  bool masterWeights = false;

  /// Whether the rule names no format, and so leaves its ops alone.
  bool empty() const {
    return inputs.empty() && !compute && !accumulate && !result;
  }

  /// The format of the input numbered `index`, or null if the rule has none.
  /// Formats that are chosen by role count in the order of the file.
  const AnyFormat *getInput(size_t index) const;
  const AnyFormat *getInput(size_t index, OperandRole role) const;

  /// How many operands the rule lists formats for, or 0 if it takes any number.
  size_t getNumListedInputs() const;

  /// Whether `inputs` and `result` apply to a primitive of this class that is
  /// only a part of one of its framework's ops.
  bool reachesInside(OpClass opClass) const;
};

/// What a proxy's arguments and results are at the entry function.
enum class Boundary : uint8_t { Values, Bits };
llvm::ArrayRef<llvm::StringLiteral> getKeywords(Boundary);

/// A builtin float type that stands for a format.
struct Proxy {
  /// The type as MLIR spells it, such as `f16`.
  std::string type;
  Format format;
  Boundary boundary = Boundary::Values;

  /// `type` may be any name of a builtin float type, such as `float16`.
  static llvm::Expected<Proxy> get(llvm::StringRef type, Format format,
                                   Boundary boundary = Boundary::Values);
};

/// Reads `TYPE=FORMAT`, such as `f16=e6m9b31`. `:boundary=bits` may follow.
llvm::Expected<Proxy> parseProxy(llvm::StringRef text);

struct Policy {
  std::vector<Proxy> proxies;
  std::vector<Rule> rules;
  std::string notes;
  Granularity granularity = Granularity::Op;
  /// The type that a framework's model sees when it is cast to a format: `f16`,
  /// `bf16`, or empty for the default. Only an exporter acts on it.
  std::string via = {};
  /// Whether the entry function takes and gives what the histories of block
  /// formats need. That is up to its caller, so no file says it.
  bool passesHistories = false;

  /// `inputs` and `result` in `format` for every op. A block format applies to
  /// the inputs of contractions only.
  static Policy getStorageLevel(const AnyFormat &format);

  /// Storage level, and `compute` and `accumulate` in `format` as well. There
  /// is no arithmetic in a block format, so it gives its storage level.
  static Policy getEveryStep(const AnyFormat &format);

  /// The first rule that matches, as a pointer into `rules`, or null.
  const Rule *lookup(const OpInfo &op) const;
  const Rule *lookup(OpClass opClass, llvm::StringRef opName,
                     llvm::StringRef opFile) const {
    return lookup(OpInfo::get(opClass, opName, opFile));
  }

  /// Adds a last rule that gives `format` to the ops that no other rule takes.
  void addFormat(const AnyFormat &format, bool everyStep);

  /// Adds the rules of a recipe after its own.
  llvm::Error addRecipe(llvm::StringRef name);

  /// Whether the edges of a framework's ops decide where any rule rounds.
  bool usesEdges() const;
};

/// The policy files that are built in, and the text of one.
llvm::SmallVector<llvm::StringRef> getRecipeNames();
llvm::Expected<llvm::StringRef> getRecipe(llvm::StringRef name);

/// Reads a YAML or JSON policy file.
llvm::Expected<Policy> loadPolicy(llvm::StringRef path);

/// Reads the contents of a policy file. Errors call it `fileName`, and relative
/// paths in it start at that file's folder.
llvm::Expected<Policy> parsePolicy(llvm::StringRef contents,
                                   llvm::StringRef fileName);

} // namespace mlir::fmt

#endif // FMT_MLIR_POLICY_POLICY_H
