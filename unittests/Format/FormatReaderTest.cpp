//===- FormatReaderTest.cpp - Tests of naming a format --------------------===//

#include "fmt-mlir/Format/FormatReader.h"
#include "Support/Testing.h"
#include "fmt-mlir/Format/TestValues.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::test;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

static BlockFormat blockOf(StringRef text) {
  AnyFormat format = take(parseAnyFormat(text));
  const auto *block = std::get_if<BlockFormat>(&format);
  return block ? *block : BlockFormat();
}

constexpr StringLiteral kGuess = R"(name: cb16-guess
exponent: {value: 6, documented: a guide}
mantissa: {value: 9, measured: "a probe, twice"}
bias: {value: 31, inferred: déjà vu}
subnormals: {value: gradual, assumed: IEEE convention}
rounding: nearest_even  # a bare value is unstated
notes: |
  Free
  text.
)";

TEST(FormatReader, BuiltinsHaveManyNamesAndAreDocumented) {
  for (auto [text, name] : {std::pair("F16", "f16"),
                            {"fp16", "f16"},
                            {"torch.bfloat16", "bf16"},
                            {"Float8_E4M3FN", "f8E4M3FN"},
                            {"f8e8m0fnu", "f8E8M0FNU"},
                            {"DLFloat16", "dlfloat16"},
                            {"Binary8p4se", "binary8p4se"}}) {
    Format format = take(parseFormat(text));
    EXPECT_EQ(format.name, name);
    for (Parameter parameter : getParameters(format.spec))
      EXPECT_EQ(format.getOrigin(parameter).provenance, Provenance::Documented);
  }
  for (auto [name, shortForm] :
       {std::pair("dlfloat16",
                  "e6m9b31:subnormals=none:specials=fn:rounding=nearest_away"),
        {"binary8p4se", "e4m3b8:specials=p3109"},
        {"binary8p4uf",
         "e5m3b16:signed=false:specials=fnuz:overflow=saturate"}})
    EXPECT_EQ(getShortForm(specOf(name)), shortForm);
}

TEST(FormatReader, ShortFormsAreUnstatedAndOverridesAssumed) {
  Format plain = take(parseFormat("E4M3B-2"));
  EXPECT_EQ(plain.name, "e4m3b-2");
  EXPECT_EQ(plain.spec, (FloatSpec{4, 3, -2}));
  EXPECT_TRUE(plain.origins.empty());

  Format odd = take(
      parseFormat("bf16:rounding=up:subnormals=flush_before:rounding=odd"));
  EXPECT_EQ(odd.name, "bf16:subnormals=flush_before:rounding=odd");
  EXPECT_EQ(odd.spec.rounding, Rounding::Odd);
  EXPECT_EQ(odd.getOrigin(Parameter::Rounding).provenance, Provenance::Assumed);
  EXPECT_EQ(odd.getOrigin(Parameter::Bias).provenance, Provenance::Documented);
  // No source of bf16 says how many random bits to draw.
  EXPECT_EQ(take(parseFormat("bf16:rounding=stochastic"))
                .getOrigin(Parameter::RandomBits),
            Origin());
}

TEST(FormatReader, RefusesBadText) {
  for (auto [text, message] :
       {std::pair("e6m9", "IEEE 754's choice would be e6m9b31"),
        {"cbfloat16", "but not its bias"},
        {"CBFloat16:bias=31", "a short form such as e6m9b31"},
        {"bflaot16", "did you mean 'bfloat16'?"},
        {"", "unknown format ''"},
        {"missing.yaml", "'missing.yaml': No such file"},
        {"f16:rouding=up", "did you mean 'rounding'?"},
        {"f16:rounding=nearest-even", "did you mean 'nearest_even'?"},
        {"f16:up", "as :parameter=value"},
        {"f16:bias=1.5", "bias must be a 32-bit integer, but is '1.5'"},
        {"f16:signed=maybe", "must be true or false"},
        {"f16:block=32", "a parameter of block formats"},
        {"e99999999999m1b0", "must be a 32-bit integer"},
        {"binary8p4", "as binary8p4se does"},
        {"binary8p9se", "1 to 11 exponent bits"},
        {"mxfp4", "a plain float format is needed"},
        {"e12m3b7", "(constraint F1)"},
        {"e4m53b7", "(constraint F2)"},
        {"f16:random_bits=33", "(constraint F3)"},
        {"e8m0b127", "(constraint F4)"},
        {"f8E4M3FNUZ:subnormals=no_zero", "(constraint F5)"},
        {"e1m3b0", "(constraint F6)"},
        {"f64:bias=1024", "(constraint F7)"},
        {"e4m3b-2147483648", "from -1009 to 1072"}})
    EXPECT_THAT(errorOf(parseFormat(text)), HasSubstr(message));
}

TEST(FormatReader, ReadsProvenance) {
  Format format = take(parseFormatDocument(kGuess, "guess.yaml"));
  EXPECT_EQ(format.name, "cb16-guess");
  EXPECT_EQ(format.spec, specOf("e6m9b31"));
  EXPECT_EQ(format.notes, "Free\ntext.");
  std::map<Parameter, Origin> origins{
      {Parameter::Exponent, {Provenance::Documented, "a guide"}},
      {Parameter::Mantissa, {Provenance::Measured, "a probe, twice"}},
      {Parameter::Bias, {Provenance::Inferred, "déjà vu"}},
      {Parameter::Subnormals, {Provenance::Assumed, "IEEE convention"}}};
  EXPECT_EQ(format.origins, origins);
  EXPECT_EQ(formatv("{0}", getParametersJSON(format)["rounding"]).str(),
            R"({"provenance":"unstated","source":"","value":"nearest_even"})");
}

TEST(FormatReader, ReadsFilesAsEditorsSaveThem) {
  Format expected = take(parseFormatDocument(kGuess, "guess.yaml"));
  std::string windows = "\xEF\xBB\xBF";
  for (char c : kGuess)
    windows += c == '\n' ? "\r\n" : std::string(1, c);
  std::string json = formatv("{0:2}", toJSON(expected));
  std::string tabs = json;
  for (size_t at; (at = tabs.find("  ")) != std::string::npos;)
    tabs.replace(at, 2, "\t");
  TempFolder folder;
  for (const std::string &contents :
       {windows, json, tabs, "---\n" + kGuess.str() + "...\n",
        "# A comment\n\n" + kGuess.rtrim().str()})
    EXPECT_EQ(take(parseFormat(folder.write("où: là/a=b.yaml", contents))),
              expected)
        << contents;
}

TEST(FormatReader, RandomFormatsSurviveAsTextAndAsJSON) {
  std::mt19937_64 generator(3);
  for (int trial = 0; trial < 200; ++trial) {
    FloatSpec spec =
        getRandomSpec(generator, {.stochastic = true, .p3109 = true});
    Format format = take(parseFormat(getShortForm(spec)));
    ASSERT_EQ(format.spec, spec);
    format.notes = "\"Quotes\", a \\ and\na second line";
    ASSERT_EQ(take(parseFormatDocument(formatv("{0}", toJSON(format)).str(),
                                       "f.json")),
              format);
  }
}

TEST(FormatReader, PathsStartAtTheFileThatNamesThem) {
  TempFolder folder;
  folder.write("sub/guess.yaml",
               kGuess.str() + "evidence: {probe: p.npy, observed: o.npy}\n");
  std::string path =
      folder.write("sub/derived.yaml", "base: guess.yaml\nbias: 42\n");
  Format format = take(parseFormat(path + ":rounding=up"));
  EXPECT_EQ(format.name, "derived:rounding=up");
  EXPECT_EQ(format.spec, specOf("e6m9b42:rounding=up"));
  EXPECT_EQ(format.getOrigin(Parameter::Bias).provenance, Provenance::Assumed);
  EXPECT_EQ(format.getOrigin(Parameter::Exponent).source, "a guide");
  EXPECT_EQ(format.evidence, (Evidence{folder.getPath("sub/p.npy"),
                                       folder.getPath("sub/o.npy")}));
  EXPECT_THAT(errorOf(parseFormat(folder.write("me.yaml", "base: me.yaml"))),
              HasSubstr("in a circle"));
  EXPECT_THAT(errorOf(parseFormat(folder.getPath("sub"))),
              HasSubstr("Is a directory"));
}

TEST(FormatReader, ErrorsGiveFileLineAndColumn) {
  for (auto [last, message] :
       {std::pair("", "1:1: the key 'bias' is missing, and it has no default"),
        {"bais: 31", "3:1: unknown key 'bais'; did you mean 'bias'?"},
        {"bias: thirty", "3:7: bias must be a 32-bit integer"},
        {"bias:", "3:1: bias must be a 32-bit integer, but is ''"},
        {"bias: [31]", "3:8: expected a single value, but found a list"},
        {"bias: {value: 31, infered: x}", "3:19: unknown key 'infered'; did"},
        {"bias: {value: 31, assumed: a, b}", "3:28: put a source that has a"},
        {"bias: {assumed: x}", "3:8: the key 'value' is missing"},
        {"bias: {value: 1, assumed: x, measured: y}", "3:8: a parameter has"},
        {"bias: 31\nbias: 42", "4:1: duplicate key 'bias'"},
        {"bias: 31\ngrade: A", "4:1: unknown key 'grade'"},
        {"bias: 31\nrounding: upp", "4:11: unknown rounding 'upp'; did you"},
        {"bias: 31\nevidence: {probe: p}", "4:12: the key 'observed' is"},
        {"bias: 9999", "1:1: format 'f': bias must be from"},
        {"bias: *x", "3:7: YAML aliases are not supported"},
        {"bias: 31\n---\nbias: 42", "1:1: the file must hold one YAML"},
        {"bias: 31\n\tname: x",
         "4:1: invalid YAML: this line is indented with a tab"}})
    EXPECT_THAT(
        errorOf(parseFormatDocument(
            std::string("exponent: 6\nmantissa: 9\n") + last, "f.yaml")),
        StartsWith(std::string("f.yaml:") + message));
}

TEST(FormatReader, RefusesWhatIsNoFormatFile) {
  TempFolder folder;
  for (const auto &[contents, message] :
       {std::pair<std::string, std::string>("", "holds a mapping"),
        {"- f16", "holds a mapping"},
        {"name: d\xE9j\xE0", "save it as UTF-8"},
        {std::string("\xFF\xFE"
                     "a\0",
                     4),
         "save it as UTF-8"},
        {std::string(kMaxDocumentBytes + 1, '#'), "at most 1048576 bytes"},
        {std::string(100000, '['), "more than 32 levels"}})
    EXPECT_THAT(errorOf(parseFormat(folder.write("f.yaml", contents))),
                AllOf(HasSubstr("f.yaml"), HasSubstr(message)));
}

TEST(FormatReader, EveryTruncatedFileIsReadOrRefusedByName) {
  for (size_t size = 0; size < kGuess.size(); ++size)
    EXPECT_THAT(errorOf(parseFormatDocument(kGuess.take_front(size), "f.yaml")),
                testing::AnyOf("no error", StartsWith("f.yaml:")));
}

TEST(BlockFormat, Builtins) {
  for (auto [name, element] : {std::pair("mxfp8_e4m3", "f8E4M3FN"),
                               {"mxfp8_e5m2", "f8E5M2"},
                               {"mxfp6_e2m3", "f6E2M3FN"},
                               {"mxfp6_e3m2", "f6E3M2FN"},
                               {"MXFP4", "f4E2M1FN"},
                               {"mxint8", "e1m6b1:specials=finite"}}) {
    BlockFormat format = blockOf(name);
    EXPECT_EQ(format.element.spec, specOf(element));
    EXPECT_EQ(format.getElementSpec().overflow, Overflow::Saturate);
    EXPECT_EQ(format.scale.spec, specOf("f8E8M0FNU"));
    EXPECT_EQ(format.block, 32U);
    EXPECT_EQ(format.scaleRule, ScaleRule::Floor);
    EXPECT_FALSE(format.tensorScale);
  }
  BlockFormat nvfp4 = blockOf("nvfp4");
  EXPECT_EQ(nvfp4.element.name, "f4E2M1FN");
  EXPECT_EQ(nvfp4.scale.name, "f8E4M3FN");
  EXPECT_EQ(nvfp4.block, 16U);
  EXPECT_EQ(nvfp4.scaleRule, ScaleRule::Ratio);
  EXPECT_EQ(nvfp4.tensorScale, take(parseFormat("f32")));
}

TEST(BlockFormat, OverridesReachTheElementAndTheScale) {
  StringRef text = "mxfp4:scale_rule=fit:rounding=stochastic:scale.bias=120";
  BlockFormat format = blockOf(text);
  EXPECT_EQ(format.name, text);
  EXPECT_EQ(format.scaleRule, ScaleRule::Fit);
  EXPECT_EQ(format.getOrigin(BlockParameter::ScaleRule).provenance,
            Provenance::Assumed);
  EXPECT_EQ(format.element.spec.rounding, Rounding::Stochastic);
  EXPECT_EQ(format.scale.spec.bias, 120);
  EXPECT_EQ(take(parseAnyFormatDocument(formatv("{0}", toJSON(format)).str(),
                                        "f.json")),
            AnyFormat(format));
}

TEST(BlockFormat, ReadsFiles) {
  TempFolder folder;
  BlockFormat format = blockOf(folder.write("per-tensor.yaml", R"(
element: {exponent: 4, mantissa: 3, bias: 7, specials: fn}
scale: f32
block: {value: tensor, documented: a recipe}
scale_rule: ratio
)"));
  EXPECT_EQ(format.name, "per-tensor");
  EXPECT_EQ(format.element.spec, specOf("f8E4M3FN"));
  EXPECT_EQ(format.block, BlockFormat::kWholeTensor);
  EXPECT_EQ(format.getOrigin(BlockParameter::Block).source, "a recipe");
}

TEST(BlockFormat, RefusesImpossibleCombinations) {
  for (auto [text, message] :
       {std::pair("mxfp4:scale.rounding=stochastic", "(constraint B1)"),
        {"mxfp4:element=f8E8M0FNU", "(constraint B2)"},
        {"mxfp4:block=2000000", "(constraint B3)"},
        {"nvfp4:scale_rule=floor", "(constraint B4)"},
        {"mxfp4:block=0", "a positive integer or 'tensor'"},
        {"mxfp4:element=mxfp4", "a plain float format is needed"},
        {"mxfp4:scale_rul=fit", "did you mean 'scale_rule'?"}})
    EXPECT_THAT(errorOf(parseAnyFormat(text)), HasSubstr(message));
}
