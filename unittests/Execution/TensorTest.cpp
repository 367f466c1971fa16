//===- TensorTest.cpp - Tests of tensors in memory ------------------------===//

#include "Support/Testing.h"
#include "fmt-mlir/Tensor/TensorFile.h"
#include <cmath>
#include <numeric>
#include <random>

using namespace mlir::fmt;
using namespace mlir::fmt::test;
using namespace llvm;

/// Converts one value, or gives nothing if that is refused.
template <typename To, typename From>
static std::optional<To> convert(From value, DType from, DType to,
                                 bool allowRounding = false) {
  std::optional<Tensor> result = expectedToOptional(
      Tensor::view(from, ArrayRef(value)).convert(to, allowRounding));
  return result ? std::optional(result->getValues<To>()[0]) : std::nullopt;
}

TEST(Tensor, AllocatesAlignedMemoryOrRefuses) {
  Tensor tensor = take(Tensor::allocate(DType::BF16, {7, 5}));
  EXPECT_EQ(reinterpret_cast<uintptr_t>(tensor.getMutableData()) % 64, 0u);
  EXPECT_EQ(tensor.getBytes().size(), 70u);
  EXPECT_EQ(tensor.spellType(), "7x5xbf16");
  EXPECT_TRUE(
      errorToBool(Tensor::allocate(DType::F32, {INT64_MAX, 2}).takeError()));
}

TEST(Tensor, ConvertsOnlyWhatIsExact) {
  using enum DType;
  EXPECT_EQ(convert<float>(0.5, F64, F32), 0.5F);
  EXPECT_EQ(convert<float>(0.1, F64, F32), std::nullopt);
  EXPECT_EQ(convert<float>(1e300, F64, F32), std::nullopt);
  EXPECT_TRUE(std::isnan(convert<float>(std::nan(""), F64, F32).value_or(0)));
  EXPECT_EQ(convert<float>(int64_t{1} << 62, I64, F32), 0x1p62F);
  EXPECT_EQ(convert<double>((int64_t{1} << 53) + 1, I64, F64), std::nullopt);
  EXPECT_EQ(convert<int64_t>(UINT64_MAX, UI64, I64), std::nullopt);
  EXPECT_EQ(convert<uint8_t>(int8_t{-1}, I8, UI8), std::nullopt);
  EXPECT_EQ(convert<int32_t>(-3.0, F64, I32), -3);
  EXPECT_EQ(convert<int32_t>(-0.0, F64, I32), 0);
  EXPECT_EQ(convert<int32_t>(2.5, F64, I32), std::nullopt);
  EXPECT_EQ(convert<uint8_t>(1, I32, I1), 1);
  EXPECT_EQ(convert<uint8_t>(2, I32, I1), std::nullopt);
  EXPECT_EQ(convert<uint16_t>(6.0F, F32, F16), 0x4600);
  EXPECT_EQ(convert<uint16_t>(65536.0F, F32, F16), std::nullopt);
}

TEST(Tensor, RoundsOnRequestButNeverWraps) {
  using enum DType;
  EXPECT_EQ(convert<float>(0.1, F64, F32, true), 0.1F);
  EXPECT_EQ(convert<int32_t>(2.5, F64, I32, true), 2);
  EXPECT_EQ(convert<int8_t>(128, I32, I8, true), std::nullopt);
  EXPECT_EQ(convert<int32_t>(std::nan(""), F64, I32, true), std::nullopt);
  EXPECT_EQ(convert<uint8_t>(std::nan(""), F64, F4E2M1FN, true), std::nullopt);
}

TEST(Tensor, WidensEveryBFloat16) {
  std::vector<uint16_t> codes(1 << 16);
  std::iota(codes.begin(), codes.end(), 0);
  Tensor wide =
      take(Tensor::view<uint16_t>(DType::BF16, codes).convert(DType::F32));
  for (auto [code, value] : zip_equal(codes, wide.getValues<float>())) {
    if ((code & 0x7FFF) > 0x7F80)
      ASSERT_TRUE(std::isnan(value));
    else
      ASSERT_EQ(bit_cast<uint32_t>(value), uint32_t{code} << 16);
  }
}

/// Damage either goes unnoticed in a value or a name, or is an error.
TEST(TensorFile, NamesTheFileAfterRandomDamage) {
  std::mt19937 random(0);
  std::vector<float> values = {1, 2, 3};
  TempFolder folder;
  for (StringRef name : {"x.npy", "x.npz", "x.safetensors"}) {
    std::string path = folder.getPath(name);
    take(writeTensors(
        path, NamedTensor{"x", Tensor::view<float>(DType::F32, values)}));
    ASSERT_EQ(take(readTensor(path)).getValues<float>(), ArrayRef(values));

    std::string whole = (*MemoryBuffer::getFile(path))->getBuffer().str();
    int numRefused = 0;
    for (int trial = 0; trial < 5000; ++trial) {
      std::string bytes = whole;
      for (unsigned count = 1 + random() % 3; count; --count)
        bytes[random() % bytes.size()] = static_cast<char>(random());
      Expected<TensorFile> file =
          TensorFile::open(MemoryBuffer::getMemBufferCopy(bytes, "damaged"));
      Error error = file.takeError();
      if (!error && file->size())
        error = file->read(0).takeError();
      if (error) {
        ++numRefused;
        ASSERT_TRUE(toString(std::move(error)).starts_with("'damaged': "));
      }
    }
    EXPECT_GT(numRefused, 2500) << name.str();
  }
}
