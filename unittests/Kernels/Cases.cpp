//===- Cases.cpp - Ops, their operands and right results ------------------===//

#include "Cases.h"

#include "Support/Oracle.h"
#include "fmt-mlir/Format/Format.h"
#include "fmt-mlir/Format/Reference.h"
#include "fmt-mlir/Format/TestValues.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/FormatVariadic.h"
#include "gtest/gtest.h"
#include <bit>
#include <cmath>

using namespace llvm;

namespace mlir::fmt::test {

StringRef getMnemonic(Op op) {
  constexpr StringLiteral kMnemonics[] = {"quantize", "add",  "sub", "mul",
                                          "div",      "sqrt", "fma"};
  return kMnemonics[static_cast<size_t>(op)];
}

unsigned getNumOperands(Op op) {
  return op == Op::Fma ? 3 : op == Op::Quantize || op == Op::Sqrt ? 1 : 2;
}

//===----------------------------------------------------------------------===//
// Choosing operands
//===----------------------------------------------------------------------===//

Case makeQuantizeCase(const FloatSpec &target, Operand::Kind kind,
                      std::mt19937_64 &generator) {
  const fltSemantics &type =
      kind == Operand::F32 ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
  Operand input{kind, *FloatSpec::get(type), {}};
  for (const TestValue &test : getTestValues(target, type, generator())) {
    if (kind == Operand::F32 || kind == Operand::F64) {
      input.codes.push_back(reference::round(input.spec, test.value).code);
    } else if (test.value >= 1 && test.value < 0x1p64) {
      auto integer = static_cast<uint64_t>(test.value);
      append_values(input.codes, integer - 1, integer, integer + 1, -integer);
    }
  }
  // As floats these are -0 and NaNs with the least and the most payload.
  uint64_t sign = uint64_t{1} << (input.spec.getWidth() - 1);
  append_values(input.codes, sign, sign - 1, input.spec.getInfinityCode() + 1);
  return {Op::Quantize, target, {input}};
}

/// The last operand for which `op` gives about `result`.
static double solve(Op op, double result, double a, double b) {
  switch (op) {
  case Op::Quantize:
    return result;
  case Op::Add:
    return result - a;
  case Op::Sub:
    return a - result;
  case Op::Mul:
    return result / a;
  case Op::Div:
    return a / result;
  case Op::Sqrt:
    return result * result;
  case Op::Fma:
    return std::fma(-a, b, result);
  }
  llvm_unreachable("unknown op");
}

Case makeBoundaryCase(Op op, const FloatSpec &source, const FloatSpec &target,
                      std::mt19937_64 &generator) {
  std::vector<TestValue> operands =
      getTestValues(source, APFloat::IEEEdouble(), generator());
  auto draw = [&] { return operands[generator() % operands.size()].value; };
  auto snap = [&](double value) { return reference::round(source, value); };
  Case result{op, target, {getNumOperands(op), {Operand::Format, source, {}}}};
  auto append = [&](uint64_t a, uint64_t b, uint64_t last) {
    for (auto [operand, code] :
         zip(drop_end(result.operands), std::array{a, b}))
      operand.codes.push_back(code);
    result.operands.back().codes.push_back(last);
  };
  for (const TestValue &goal :
       getTestValues(target, APFloat::IEEEdouble(), generator())) {
    append(snap(draw()).code, snap(draw()).code, snap(draw()).code);
    // A first operand near the goal leaves a small, exact difference.
    for (double first : {draw(), goal.value}) {
      reference::Rounded a = snap(first);
      reference::Rounded b =
          snap(generator() % 2 ? draw() : goal.value / first);
      uint64_t last = snap(solve(op, goal.value, a.value, b.value)).code;
      for (uint64_t code : {last - 1, last, last + 1})
        append(a.code, b.code, code);
    }
  }
  // Zeros of both signs and infinities, in every combination.
  for (double a : {0.0, -0.0, 1.0, HUGE_VAL, -HUGE_VAL})
    for (double b : {0.0, -0.0, -1.0, HUGE_VAL})
      for (double last : {0.0, -0.0, 1.0, -1.0, HUGE_VAL})
        append(snap(a).code, snap(b).code, snap(last).code);
  return result;
}

Case makeAllPairsCase(Op op, const FloatSpec &spec,
                      std::mt19937_64 &generator) {
  Case result{op, spec, {getNumOperands(op), {Operand::Format, spec, {}}}};
  unsigned width = spec.getWidth();
  uint64_t size = uint64_t{1} << width * std::min(getNumOperands(op), 2U);
  for (uint64_t pair = 0; pair < size; ++pair)
    for (auto [operand, code] :
         zip(result.operands,
             std::array<uint64_t, 3>{pair, pair >> width, generator()}))
      operand.codes.push_back(code % (uint64_t{1} << width));
  return result;
}

//===----------------------------------------------------------------------===//
// Checking
//===----------------------------------------------------------------------===//

uint64_t threefry(uint64_t key, uint64_t counter) {
  const uint32_t keys[] = {Lo_32(key), Hi_32(key),
                           Lo_32(key) ^ Hi_32(key) ^ 0x1BD11BDA};
  uint32_t low = Lo_32(counter), high = Hi_32(counter), round = 0;
  for (int rotation : {13, 15, 26, 6, 17, 29, 16, 24, 13, 15, 26, 6, 17}) {
    if (round % 4 == 0) {
      low += keys[round / 4 % 3];
      high += keys[(round / 4 + 1) % 3] + round / 4;
    }
    low += high;
    high = std::rotl(high, rotation) ^ low;
    ++round;
  }
  return Make_64(high, low);
}

static int compute(Op op, mpfr_ptr result, std::array<oracle::Real, 3> &x,
                   mpfr_rnd_t mode) {
  switch (op) {
  case Op::Quantize:
    return mpfr_set(result, x[0], mode);
  case Op::Add:
    return mpfr_add(result, x[0], x[1], mode);
  case Op::Sub:
    return mpfr_sub(result, x[0], x[1], mode);
  case Op::Mul:
    return mpfr_mul(result, x[0], x[1], mode);
  case Op::Div:
    return mpfr_div(result, x[0], x[1], mode);
  case Op::Sqrt:
    return mpfr_sqrt(result, x[0], mode);
  case Op::Fma:
    return mpfr_fma(result, x[0], x[1], x[2], mode);
  }
  llvm_unreachable("unknown op");
}

static void expectRight(const Case &test, const Outcome &got, uint64_t key) {
  const Operand &first = test.operands.front();
  SCOPED_TRACE(formatv("{0} from {1} (operand kind {2}) to {3}",
                       getMnemonic(test.op), getShortForm(first.spec),
                       static_cast<int>(first.kind), getShortForm(test.target))
                   .str());
  ASSERT_EQ(got.values.size(), test.size());
  std::array<oracle::Real, 3> x{oracle::Real(0, 64), oracle::Real(0, 64),
                                oracle::Real(0, 64)};
  Counts counts{};
  for (size_t index = 0; index < test.size(); ++index) {
    for (auto [operand, real] : zip(test.operands, x)) {
      uint64_t code = operand.codes[index];
      if (operand.kind == Operand::Signed)
        mpfr_set_si(real, static_cast<int64_t>(code), MPFR_RNDN);
      else if (operand.kind == Operand::Unsigned)
        mpfr_set_ui(real, code, MPFR_RNDN);
      else
        mpfr_set_d(real, reference::decode(operand.spec, code), MPFR_RNDN);
    }
    uint32_t random =
        test.target.isStochastic()
            ? Lo_32(threefry(key, index)) >> (32 - test.target.randomBits)
            : 0;
    oracle::Result expected = oracle::round(
        test.target,
        [&](mpfr_ptr result, mpfr_rnd_t mode) {
          return compute(test.op, result, x, mode);
        },
        random);
    for (auto [sum, count] : zip_equal(counts, expected.counts))
      sum += count;
    if (oracle::isSame(got.values[index], expected.value) &&
        got.codes[index] == reference::round(test.target, expected.value).code)
      continue;
    std::ostringstream os;
    os << std::hexfloat << std::hex;
    for (auto [operand, real] : zip(test.operands, x))
      os << mpfr_get_d(real, MPFR_RNDN) << " ";
    os << "gives " << got.values[index] << " with code 0x" << got.codes[index]
       << ", expected " << expected.value;
    FAIL() << os.str();
  }
  EXPECT_EQ(got.counts, counts);
}

void expectRight(ArrayRef<Case> cases, ArrayRef<Outcome> outcomes) {
  ASSERT_EQ(outcomes.size(), cases.size());
  for (auto [site, test, got] : enumerate(cases, outcomes))
    expectRight(test, got, threefry(kSeed, kCallNumber) ^ site);
}

} // namespace mlir::fmt::test
