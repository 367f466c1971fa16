//===- Metric.cpp - One number for the error of results -------------------===//

#include "fmt-mlir/Comparison/Metric.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>
#include <numeric>

using namespace mlir::fmt;
using namespace llvm;

ArrayRef<StringLiteral> mlir::fmt::getKeywords(Metric) {
  static constexpr StringLiteral kKeywords[] = {"norm", "kl"};
  return kKeywords;
}

/// The squared 2-norms of the difference and of the reference.
using Squares = std::pair<long double, long double>;

template <typename T>
static Squares sumSquaresWithCare(ArrayRef<T> actual, ArrayRef<T> reference) {
  Squares sums;
  for (size_t index = 0; index < actual.size(); ++index) {
    long double got = actual[index], want = reference[index];
    if (std::isfinite(want))
      sums.second += want * want;
    if (std::isfinite(got) && std::isfinite(want))
      sums.first += (got - want) * (got - want);
    else if (got != want && !(std::isnan(got) && std::isnan(want)))
      sums.first = HUGE_VALL;
  }
  return sums;
}

static Squares sumSquares(ArrayRef<double> actual, ArrayRef<double> reference) {
  return sumSquaresWithCare(actual, reference);
}

/// Independent sums let the compiler use vectors.
static Squares sumSquares(ArrayRef<float> actual, ArrayRef<float> reference) {
  constexpr size_t kLanes = 8;
  std::array<double, kLanes> errors{}, wholes{};
  size_t done = 0;
  for (; done + kLanes <= actual.size(); done += kLanes)
    for (size_t lane = 0; lane < kLanes; ++lane) {
      double got = actual.data()[done + lane],
             want = reference.data()[done + lane];
      errors[lane] += (got - want) * (got - want);
      wholes[lane] += want * want;
    }
  double error = sum_of(errors);
  if (!std::isfinite(error))
    return sumSquaresWithCare(actual, reference);
  Squares rest =
      sumSquaresWithCare(actual.drop_front(done), reference.drop_front(done));
  return {rest.first + error, rest.second + sum_of(wholes)};
}

/// With the weights p of the reference and the logits' differences d, this is
/// log(sum p exp d) - sum p d. The largest logits are taken away first.
template <typename T>
static double getDivergence(ArrayRef<T> actual, ArrayRef<T> reference) {
  double topGot = *max_element(actual), topWant = *max_element(reference);
  double sumGot = 0, sumWant = 0, weighted = 0;
  for (size_t index = 0; index < actual.size(); ++index) {
    double got = actual[index] - topGot, want = reference[index] - topWant;
    double weight = std::exp(want);
    sumGot += std::exp(got);
    sumWant += weight;
    if (weight > 0)
      weighted += weight * (got - want);
  }
  // A row that is no distribution in the reference says nothing.
  if (std::isnan(sumWant))
    return 0;
  double divergence = std::log(sumGot / sumWant) - weighted / sumWant;
  return std::isnan(divergence) ? HUGE_VAL : std::max(divergence, 0.0);
}

template <typename T>
void ErrorSum::add(const Tensor &actual, const Tensor &reference) {
  ArrayRef<T> got = actual.getValues<T>(), want = reference.getValues<T>();
  if (metric == Metric::Norm) {
    Squares squares = sumSquares(got, want);
    numerator += squares.first;
    denominator += squares.second;
    return;
  }
  size_t length = reference.getShape().back();
  for (size_t row = 0; row < want.size(); row += length, ++denominator)
    numerator += getDivergence(got.slice(row, length), want.slice(row, length));
}

static bool isFloat(const Tensor &tensor) {
  return getInfo(tensor.getDType()).semantics != nullptr;
}

Error ErrorSum::addCall(ArrayRef<Tensor> actual, ArrayRef<Tensor> reference) {
  if (none_of(reference, isFloat))
    return createStringError(
        "the model gives no floats, so it has no error; return its logits or "
        "its loss");
  if (actual.size() != reference.size())
    numerator = HUGE_VALL;
  for (auto [got, want] : zip(actual, reference)) {
    if (!isFloat(want))
      continue;
    if (metric == Metric::KL &&
        (want.getShape().empty() || want.getShape().back() < 2))
      return createStringError(
          "the metric kl takes the first result as logits, but that has only "
          "one value in a row; return the logits first, without a loss");
    bool isWide = got.getDType() == DType::F64 || want.getDType() == DType::F64;
    DType common = isWide ? DType::F64 : DType::F32;
    Expected<Tensor> left = got.convert(common, /*allowRounding=*/true);
    if (!left)
      return left.takeError();
    Expected<Tensor> right = want.convert(common);
    if (!right)
      return right.takeError();
    if (got.getShape() != want.getShape())
      numerator = HUGE_VALL;
    else if (isWide)
      add<double>(*left, *right);
    else
      add<float>(*left, *right);
    if (metric == Metric::KL)
      break;
  }
  return Error::success();
}

double ErrorSum::get() const {
  long double ratio = numerator == 0 ? 0 : numerator / denominator;
  return static_cast<double>(metric == Metric::Norm ? std::sqrt(ratio) : ratio);
}
