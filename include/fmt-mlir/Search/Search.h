//===- Search.h - Searches among a program's choices ------------*- C++ -*-===//
//
// A search runs nothing itself, so its trials can run anywhere, and stop at any
// time:
//
//   for (auto trials = search.ask(); !trials.empty(); trials = search.ask())
//     search.tell(measure(trials));
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_SEARCH_SEARCH_H
#define FMT_MLIR_SEARCH_SEARCH_H

#include "fmt-mlir/Policy/Choice.h"
#include "fmt-mlir/Report/Report.h"

namespace mlir::fmt {

/// What a search comes to, for a program and for a person.
struct SearchResult {
  llvm::json::Object json;
  std::string text, html;
  /// What a user must hear, even without reading `text`.
  std::vector<std::string> warnings;
  bool meetsBudget = true;
};

/// A policy that keeps some of a model's parts in f32.
struct Cure {
  Policy policy;
  uint64_t numKept = 0;
  double error = 0;
};

/// What only the caller of a search knows.
struct SearchContext {
  std::string model, metric;
  std::vector<GradedFormat> formats;
  /// The errors of `getPolicy` when it was compiled alone, if it was.
  std::optional<double> error = {}, heldOutError = {};
  /// How many values of the reference are infinite or NaN.
  uint64_t nonFiniteReference = 0;
  /// What blame offers instead of its own, from a search under another `via`.
  std::optional<Cure> cure = {};
};

class Search {
public:
  /// An element for each choice point: the program's last argument.
  using Trial = std::vector<int32_t>;

  virtual ~Search() = default;

  /// Trials that may run at once. There are none at the end.
  std::vector<Trial> ask();

  /// Takes the errors of the first trials of the last `ask`.
  void tell(llvm::ArrayRef<double> measured);

  /// Whether there is a result. The first few trials give one.
  virtual bool hasResult() const = 0;

  /// The best policy so far, if the search looks for one.
  virtual std::optional<Policy> getPolicy() const = 0;

  virtual SearchResult describe(const SearchContext &context) const = 0;

protected:
  /// A choice for each group of points that a search ties together.
  using Choices = std::vector<uint8_t>;

  explicit Search(std::vector<ChoicePoint> points)
      : points(std::move(points)), groupOf(this->points.size()) {}

  /// Goes on as far as the known errors allow. Returns whether it has ended.
  virtual bool advance() = 0;

  /// Returns whether the errors of all `trials` are known, and else asks for
  /// them.
  bool measure(llvm::ArrayRef<Choices> trials);
  std::optional<double> findError(const Choices &choices) const;

  /// A result with the parts that all searches have.
  SearchResult startResult(const SearchContext &context) const;

  std::vector<ChoicePoint> points;
  std::vector<size_t> groupOf;
  std::map<Choices, double> errors;

private:
  std::vector<Choices> wanted;
};

enum class Grouping : uint8_t { Line, Layer, Site };
llvm::ArrayRef<llvm::StringLiteral> getKeywords(Grouping);

struct BlameOptions {
  Grouping by = Grouping::Line;
  /// Also looks for the least to keep in f32 that gives at most this.
  std::optional<double> maxError;
  /// The user's own policy, whose rules come after those that keep.
  Policy policy;
};

/// Takes the points of an Offer without formats.
llvm::Expected<std::unique_ptr<Search>>
createBlameSearch(std::vector<ChoicePoint> points, BlameOptions options);

struct TuneOptions {
  std::vector<AnyFormat> formats;
  /// Exactly one is needed.
  std::optional<double> maxError, maxBits;
  /// Its first rule matches the ops to tune. The others are the user's own.
  Policy policy;

  llvm::Error verify() const;
};

/// Takes the points of an Offer of `options.formats`.
llvm::Expected<std::unique_ptr<Search>>
createTuneSearch(std::vector<ChoicePoint> points, TuneOptions options);

} // namespace mlir::fmt

#endif // FMT_MLIR_SEARCH_SEARCH_H
