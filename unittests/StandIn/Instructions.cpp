//===- Instructions.cpp - What each instruction of PTX does ---------------===//

#include "Machine.h"
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <ranges>
#include <utility>

using namespace stand_in;
using Run = decltype(Instruction::run);

//===----------------------------------------------------------------------===//
// Values in registers
//===----------------------------------------------------------------------===//

template <typename T>
static constexpr unsigned kBits = 8 * sizeof(T);
template <typename T>
using BitsOf = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
/// Twice as wide.
template <typename T>
using Wide = std::conditional_t<
    sizeof(T) == 8,
    std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>,
    std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;

template <typename T>
static T decode(uint64_t bits) {
  if constexpr (std::is_floating_point_v<T>)
    return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
  else
    return static_cast<T>(std::is_same_v<T, bool> ? bits & 1 : bits);
}

/// A float op may give any NaN, so it gives one that no CPU would.
template <typename T>
static uint64_t encode(T value) {
  if constexpr (std::is_floating_point_v<T>)
    return std::isnan(value) ? ~BitsOf<T>{0} >> 1
                             : std::bit_cast<BitsOf<T>>(value);
  else
    return static_cast<uint64_t>(value);
}

static void write(Warp &warp, unsigned number, const Lanes &values) {
  Lanes &target = warp[number];
  uint64_t mask = warp.mask;
  for (uint64_t lane = 0; lane < kLanes; ++lane)
    target[lane] = mask >> lane & 1 ? values[lane] : target[lane];
}

/// The instruction that applies `function` to operands of the types `Ts`.
template <typename... Ts, typename Function>
static Run lanewise(Function) {
  return [](Warp &warp, const Instruction &instruction) {
    [&]<size_t... Is>(std::index_sequence<Is...>) {
      const Lanes *sources[] = {&warp[instruction.operands.at(Is + 1)]...};
      Lanes results;
      for (unsigned lane = 0; lane < kLanes; ++lane)
        results[lane] = encode(Function()(decode<Ts>((*sources[Is])[lane])...));
      write(warp, instruction.operands[0], results);
    }(std::index_sequence_for<Ts...>());
  };
}

/// Calls `choose` with a value of the type that PTX calls `name`.
template <typename Choose>
static Run withType(const std::string &name, Choose choose) {
  if (name == "f32" || name == "f64")
    return name == "f32" ? choose(float{}) : choose(double{});
  bool isSigned = name[0] == 's';
  std::string width = name.substr(1);
  if (width == "8")
    return isSigned ? choose(int8_t{}) : choose(uint8_t{});
  if (width == "16" && name[0] != 'f')
    return isSigned ? choose(int16_t{}) : choose(uint16_t{});
  if (width == "32")
    return isSigned ? choose(int32_t{}) : choose(uint32_t{});
  if (width == "64")
    return isSigned ? choose(int64_t{}) : choose(uint64_t{});
  return nullptr;
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

/// Only the forms that round once, to nearest, and keep subnormals.
template <std::floating_point T>
static Run selectArithmetic(const std::string &op) {
  static const std::map<std::string, Run> table = {
      {"add.rn", lanewise<T, T>(std::plus<T>())},
      {"sub.rn", lanewise<T, T>(std::minus<T>())},
      {"mul.rn", lanewise<T, T>(std::multiplies<T>())},
      {"div.rn", lanewise<T, T>(std::divides<T>())},
      {"fma.rn",
       lanewise<T, T, T>([](T a, T b, T c) { return std::fma(a, b, c); })},
      {"rcp.rn", lanewise<T>([](T a) { return 1 / a; })},
      {"sqrt.rn", lanewise<T>([](T a) { return std::sqrt(a); })},
      {"neg", lanewise<T>(std::negate<T>())},
      {"abs", lanewise<T>([](T a) { return std::abs(a); })},
      {"copysign",
       lanewise<BitsOf<T>, BitsOf<T>>([](uint64_t sign, uint64_t value) {
         return value ^ (value ^ sign) >> (kBits<T> - 1) << (kBits<T> - 1);
       })},
      {"max", lanewise<T, T>([](T a, T b) {
         return std::isnan(a) || b > a || (a == b && std::signbit(a)) ? b : a;
       })},
      {"min", lanewise<T, T>([](T a, T b) {
         return std::isnan(a) || b < a || (a == b && !std::signbit(a)) ? b : a;
       })},
      {"max.NaN", lanewise<T, T>([](T a, T b) {
         return std::isnan(b) || b > a || (a == b && std::signbit(a)) ? b : a;
       })},
      {"min.NaN", lanewise<T, T>([](T a, T b) {
         return std::isnan(b) || b < a || (a == b && !std::signbit(a)) ? b : a;
       })},
      {"setp.ne", lanewise<T, T>([](T a, T b) { return a < b || a > b; })},
      {"setp.equ", lanewise<T, T>([](T a, T b) { return !(a < b || a > b); })},
      {"setp.neu", lanewise<T, T>(std::not_equal_to<T>())},
      {"setp.ltu", lanewise<T, T>([](T a, T b) { return !(a >= b); })},
      {"setp.leu", lanewise<T, T>([](T a, T b) { return !(a > b); })},
      {"setp.gtu", lanewise<T, T>([](T a, T b) { return !(a <= b); })},
      {"setp.geu", lanewise<T, T>([](T a, T b) { return !(a < b); })},
      {"setp.num",
       lanewise<T, T>([](T a, T b) { return !std::isunordered(a, b); })},
      {"setp.nan",
       lanewise<T, T>([](T a, T b) { return std::isunordered(a, b); })}};
  return table.contains(op) ? table.at(op) : nullptr;
}

template <typename T>
static T extractField(T value, uint8_t start, uint8_t length) {
  unsigned end = std::min<unsigned>(start + length, kBits<T>);
  if (length == 0)
    return 0;
  T top = static_cast<T>(static_cast<uint64_t>(value) << (kBits<T> - end));
  return static_cast<Wide<T>>(top) >>
         std::min(kBits<T> - end + start, kBits<T>);
}

template <typename T, bool Subtracts, bool TakesCarry>
static void addWithCarry(Warp &warp, const Instruction &instruction) {
  using U = std::make_unsigned_t<T>;
  Lanes sums, carries;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    Wide<U> left = decode<U>(warp[instruction.operands[1]][lane]);
    Wide<U> right = decode<U>(warp[instruction.operands[2]][lane]);
    right += TakesCarry ? warp[Carry][lane] : 0;
    Wide<U> sum = Subtracts ? left - right : left + right;
    sums[lane] = sum;
    carries[lane] = sum >> kBits<T> & 1;
  }
  write(warp, instruction.operands[0], sums);
  write(warp, Carry, carries);
}

/// What an undefined division gives is of no concern, as long as it goes on.
template <typename T>
static Wide<T> toDivisor(T value) {
  return value == 0 ? 1 : value;
}

template <std::integral T>
static Run selectArithmetic(const std::string &op) {
  using U = std::make_unsigned_t<T>;
  using W = Wide<T>;
  static const std::map<std::string, Run> table = {
      {"add", lanewise<U, U>(std::plus<uint64_t>())},
      {"sub", lanewise<U, U>(std::minus<uint64_t>())},
      {"neg", lanewise<U>(std::negate<uint64_t>())},
      {"mul.lo", lanewise<U, U>(std::multiplies<uint64_t>())},
      {"mul.hi", lanewise<T, T>([](W a, W b) { return a * b >> kBits<T>; })},
      {"mul.wide", lanewise<T, T>(std::multiplies<W>())},
      {"mad.lo", lanewise<U, U, U>([](uint64_t a, uint64_t b, uint64_t c) {
         return a * b + c;
       })},
      {"mad.wide", lanewise<T, T, uint64_t>(
                       [](W a, W b, uint64_t c) { return a * b + c; })},
      {"div", lanewise<T, T>([](W a, T b) { return a / toDivisor(b); })},
      {"rem", lanewise<T, T>([](W a, T b) { return a % toDivisor(b); })},
      {"abs", lanewise<T>([](W a) { return a < 0 ? -a : a; })},
      {"min", lanewise<T, T>([](T a, T b) { return std::min(a, b); })},
      {"max", lanewise<T, T>([](T a, T b) { return std::max(a, b); })},
      {"shl", lanewise<U, uint32_t>([](uint64_t a, uint32_t n) {
         return n < kBits<T> ? a << n : 0;
       })},
      {"shr", lanewise<T, uint32_t>(
                  [](W a, uint32_t n) { return a >> std::min(n, kBits<T>); })},
      {"popc", lanewise<U>([](U a) { return std::popcount(a); })},
      {"clz", lanewise<U>([](U a) { return std::countl_zero(a); })},
      {"bfe",
       lanewise<T, uint8_t, uint8_t>([](T a, uint8_t start, uint8_t length) {
         return extractField(a, start, length);
       })},
      {"setp.ne", lanewise<T, T>(std::not_equal_to<T>())},
      {"add.cc", addWithCarry<T, false, false>},
      {"addc.cc", addWithCarry<T, false, true>},
      {"sub.cc", addWithCarry<T, true, false>},
      {"subc.cc", addWithCarry<T, true, true>}};
  return table.contains(op) ? table.at(op) : nullptr;
}

template <typename T>
static Run selectComparison(const std::string &op) {
  static const std::map<std::string, Run> table = {
      {"setp.eq", lanewise<T, T>(std::equal_to<T>())},
      {"setp.lt", lanewise<T, T>(std::less<T>())},
      {"setp.le", lanewise<T, T>(std::less_equal<T>())},
      {"setp.gt", lanewise<T, T>(std::greater<T>())},
      {"setp.ge", lanewise<T, T>(std::greater_equal<T>())}};
  return table.contains(op) ? table.at(op) : nullptr;
}

static uint32_t permuteBytes(uint64_t low, uint64_t high, uint32_t choices) {
  uint32_t result = 0;
  for (unsigned byte = 0; byte < 4; ++byte, choices >>= 4) {
    auto chosen = static_cast<int8_t>((high << 32 | low) >> 8 * (choices & 7));
    result |= uint32_t{static_cast<uint8_t>(choices & 8 ? chosen >> 7 : chosen)}
              << 8 * byte;
  }
  return result;
}

/// Those that only move bits, of whatever type.
static Run selectBitwise(const std::string &op) {
  using B = uint64_t;
  using H = uint32_t;
  static const std::map<std::string, Run> table = {
      {"mov", lanewise<B>([](B a) { return a; })},
      {"and", lanewise<B, B>(std::bit_and<B>())},
      {"or", lanewise<B, B>(std::bit_or<B>())},
      {"xor", lanewise<B, B>(std::bit_xor<B>())},
      {"not", lanewise<B>(std::bit_not<B>())},
      {"selp", lanewise<B, B, bool>(
                   [](B a, B b, bool first) { return first ? a : b; })},
      {"prmt",
       lanewise<H, H, H>([](H a, H b, H c) { return permuteBytes(a, b, c); })},
      {"shf.l.wrap", lanewise<H, H, H>([](B a, B b, H n) {
         return (b << 32 | a) << n % 32 >> 32;
       })},
      {"shf.r.wrap", lanewise<H, H, H>([](B a, B b, H n) {
         return (b << 32 | a) >> n % 32;
       })},
      {"bfi", lanewise<B, B, uint8_t, uint8_t>([](B a, B b, unsigned start,
                                                  unsigned length) {
         B mask = start > 63
                      ? 0
                      : (length > 63 ? ~B{0} : (B{1} << length) - 1) << start;
         return b ^ ((b ^ a << start % 64) & mask);
       })}};
  return table.contains(op) ? table.at(op) : nullptr;
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

template <typename To, typename From>
static To saturate(From x) {
  using Limits = std::numeric_limits<To>;
  if constexpr (std::is_integral_v<To>) {
    if (std::isnan(x) || x <= static_cast<From>(Limits::min()))
      return std::isnan(x) ? 0 : Limits::min();
    if (x >= static_cast<From>(Limits::max()))
      return Limits::max();
  }
  return static_cast<To>(x);
}

template <typename To, typename From>
static Run selectConversion(const std::string &op) {
  constexpr bool kIsExact =
      std::is_integral_v<To> ||
      (std::is_floating_point_v<From> && sizeof(To) >= sizeof(From));
  if constexpr (std::is_floating_point_v<From>) {
    if (op == "cvt.rzi")
      return lanewise<From>([](From x) { return saturate<To>(std::trunc(x)); });
    if constexpr (std::is_same_v<To, From>) {
      if (op == "cvt.rni")
        return lanewise<From>([](From x) { return std::nearbyint(x); });
      if (op == "cvt.rmi")
        return lanewise<From>([](From x) { return std::floor(x); });
      if (op == "cvt.rpi")
        return lanewise<From>([](From x) { return std::ceil(x); });
    }
  }
  if constexpr (std::is_integral_v<From> || std::is_floating_point_v<To>)
    if (op == (kIsExact ? "cvt" : "cvt.rn"))
      return lanewise<From>([](From x) { return static_cast<To>(x); });
  return nullptr;
}

/// `mov` between one register of `Bits` and a list of its parts.
template <unsigned Bits>
static void pack(Warp &warp, const Instruction &instruction) {
  unsigned count = instruction.operands.size() - 1, width = Bits / count;
  Lanes whole{};
  for (unsigned part = 0; part < count; ++part)
    for (unsigned lane = 0; lane < kLanes; ++lane)
      whole[lane] |= (warp[instruction.operands[1 + part]][lane] &
                      ((uint64_t{1} << width) - 1))
                     << part * width;
  write(warp, instruction.operands[0], whole);
}

template <unsigned Bits>
static void unpack(Warp &warp, const Instruction &instruction) {
  unsigned count = instruction.operands.size() - 1;
  Lanes rest = warp[instruction.operands.back()];
  for (unsigned part = 0; part < count; ++part) {
    write(warp, instruction.operands[part], rest);
    for (uint64_t &lane : rest)
      lane >>= Bits / count;
  }
}

//===----------------------------------------------------------------------===//
// Memory and other threads
//===----------------------------------------------------------------------===//

/// Calls `body` with each running lane and the memory that it reaches.
template <typename Body>
static void access(Warp &warp, const Instruction &instruction, unsigned address,
                   size_t bytes, Access kind, Body body) {
  for (uint32_t mask = warp.mask; mask; mask &= mask - 1) {
    unsigned lane = std::countr_zero(mask);
    body(lane,
         warp.memory->reach(warp[address][lane] + instruction.offset, bytes,
                            kind, warp.firstThread + lane, instruction));
  }
}

template <typename T>
static void load(Warp &warp, const Instruction &instruction) {
  size_t count = instruction.operands.size() - 1;
  access(warp, instruction, instruction.operands.back(), count * sizeof(T),
         Access::Read, [&](unsigned lane, char *memory) {
           for (size_t part = 0; part < count; ++part) {
             T value;
             std::memcpy(&value, memory + part * sizeof(T), sizeof(T));
             warp[instruction.operands[part]][lane] = encode(value);
           }
         });
}

template <typename T>
static void store(Warp &warp, const Instruction &instruction) {
  size_t count = instruction.operands.size() - 1;
  access(warp, instruction, instruction.operands[0], count * sizeof(T),
         Access::Write, [&](unsigned lane, char *memory) {
           for (size_t part = 0; part < count; ++part)
             std::memcpy(memory + part * sizeof(T),
                         &warp[instruction.operands[1 + part]][lane],
                         sizeof(T));
         });
}

/// `function` takes the old value, and the first and the last operand.
template <typename T, typename Function>
static Run atomic(Function) {
  return [](Warp &warp, const Instruction &instruction) {
    const std::vector<unsigned> &operands = instruction.operands;
    access(warp, instruction, operands[1], sizeof(T), Access::Atomic,
           [&](unsigned lane, char *memory) {
             T old;
             std::memcpy(&old, memory, sizeof(T));
             T updated = Function()(old, decode<T>(warp[operands[2]][lane]),
                                    decode<T>(warp[operands.back()][lane]));
             std::memcpy(memory, &updated, sizeof(T));
             warp[operands[0]][lane] = encode(old);
           });
  };
}

template <std::integral T>
static Run selectAccess(const std::string &op) {
  if (op == "atom.add")
    return atomic<T>([](uint64_t old, uint64_t x, T) { return old + x; });
  if (op == "atom.or")
    return atomic<T>([](T old, T x, T) { return old | x; });
  if (op == "atom.cas")
    return atomic<T>(
        [](T old, T expected, T x) { return old == expected ? x : old; });
  return op == "ld" ? load<T> : op == "st" ? store<T> : nullptr;
}

static void sumInWarp(Warp &warp, const Instruction &instruction) {
  uint32_t sum = 0;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    if (decode<uint32_t>(warp[instruction.operands[2]][lane]) != ~0U)
      throw Fault("the stand-in has no rule for a sum over a part of a warp");
    sum += decode<uint32_t>(warp[instruction.operands[1]][lane]);
  }
  warp[instruction.operands[0]].fill(sum);
}

//===----------------------------------------------------------------------===//
// Selection
//===----------------------------------------------------------------------===//

static unsigned toMask(Space first, Space second) {
  return 1U << static_cast<unsigned>(first) |
         1U << static_cast<unsigned>(second);
}

static Run selectTyped(const std::string &op, const std::string &type) {
  return withType(type, [&]<typename T>(T) {
    Run run = nullptr;
    if constexpr (std::is_integral_v<T>)
      run = selectAccess<T>(op);
    else
      run = selectAccess<BitsOf<T>>(op);
    // PTX has bytes only in memory and in conversions.
    if constexpr (sizeof(T) > 1) {
      run = run ? run : selectComparison<T>(op);
      run = run ? run : selectArithmetic<T>(op);
    }
    return run;
  });
}

void stand_in::select(Instruction &instruction, const std::string &opcode,
                      size_t numResults) {
  // A function's parameters are in local memory here.
  static const std::map<std::string, unsigned> spaces = {
      {"global", toMask(Space::Global, Space::Host)},
      {"shared", toMask(Space::Shared, Space::Shared)},
      {"local", toMask(Space::Local, Space::Local)},
      {"param", toMask(Space::Parameter, Space::Local)}};
  static const Statement ignored = {"nc",  "v2",  "v4", "relaxed",
                                    "sys", "gpu", "to"};
  std::string op;
  Statement types;
  for (auto range : std::views::split(std::string_view(opcode), '.')) {
    std::string part(range.begin(), range.end());
    if (spaces.contains(part))
      instruction.spaces = spaces.at(part);
    else if (std::ranges::count(ignored, part))
      continue;
    else if (part == "pred" || std::isdigit(part.back()))
      types.push_back(part);
    else
      op += (op.empty() ? "" : ".") + part;
  }

  Run &run = instruction.run;
  if (op == "bar.sync") {
    instruction.flow = Instruction::Flow::Barrier;
    return;
  }
  if (op == "redux.sync.add") {
    instruction.flow = Instruction::Flow::WarpWide;
    run = sumInWarp;
  } else if (op == "mov" && instruction.operands.size() > 2) {
    bool isLong = types.at(0) == "b64";
    run = numResults > 1 ? (isLong ? unpack<64> : unpack<32>)
                         : (isLong ? pack<64> : pack<32>);
  } else if (types.size() == 2) {
    run = withType(types[0], [&]<typename To>(To) {
      return withType(types[1], [&]<typename From>(From) {
        return selectConversion<To, From>(op);
      });
    });
  } else if (types.size() == 1) {
    // An address tells its space, so it needs no conversion.
    run = selectBitwise(op == "cvta" ? "mov" : op);
    run = run ? run : selectTyped(op, types[0]);
  }
  if (!run)
    throw Fault("`" + instruction.text +
                "` may approximate, or the stand-in has no rule for it");
}
