//===- Formats.cpp - The C interface of formats ---------------------------===//

#include "Support.h"
#include "fmt-mlir/Format/Reference.h"
#include "fmt-mlir/Runtime/FloatEnvironment.h"
#include "fmt-mlir/Validation/Validate.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mlir::fmt;
using namespace mlir::fmt::capi;

Expected<AnyFormat> capi::readFormat(StringRef text) {
  return text.starts_with("{") ? parseAnyFormatDocument(text, "")
                               : parseAnyFormat(text);
}

Expected<std::vector<AnyFormat>> capi::readFormats(const json::Array &list) {
  std::vector<AnyFormat> formats;
  for (const json::Value &document : list)
    if (Error error = readFormat(formatv("{0}", document).str())
                          .moveInto(formats.emplace_back()))
      return error;
  return formats;
}

Expected<Format> capi::readFloatFormat(StringRef text) {
  return text.starts_with("{") ? parseFormatDocument(text, "")
                               : parseFormat(text);
}

bool capi::respondAbout(
    const char *format, FmtBytes *answer,
    function_ref<Error(raw_ostream &, const AnyFormat &)> body) {
  return respond(answer, [&](raw_ostream &os) {
    Expected<AnyFormat> parsed = readFormat(format);
    return parsed ? body(os, *parsed) : parsed.takeError();
  });
}

bool fmtFormatRead(const char *format, FmtBytes *answer) {
  auto describe = [](raw_ostream &os, const AnyFormat &parsed) -> Error {
    json::Object object{{"document", toJSON(parsed)}};
    object["parameters"] = getParametersJSON(parsed);
    if (const auto *plain = std::get_if<Format>(&parsed)) {
      object["width"] = plain->spec.getWidth();
      object["limits"] = getLimitsJSON(plain->spec);
      object["fits_f32"] = plain->spec.fitsIn(APFloat::IEEEsingle());
    }
    os << json::Value(std::move(object));
    return Error::success();
  };
  return respondAbout(format, answer, describe);
}

json::Value capi::describeGraded(const GradedFormat &graded) {
  return json::Object{{"document", toJSON(graded.format)},
                      {"grade", toKeyword(graded.grade)},
                      {"basis", toJSONText(graded.basis)}};
}

bool fmtFormatGrade(const char *format, FmtBytes *answer) {
  auto grade = [](raw_ostream &os, const AnyFormat &parsed) -> Error {
    Expected<GradedFormat> graded = gradeFormat(parsed);
    if (!graded)
      return graded.takeError();
    os << describeGraded(*graded);
    return Error::success();
  };
  return respondAbout(format, answer, grade);
}

void fmtRecordAmax(float *history, size_t length, float amax) {
  DefaultFloatEnvironment environment;
  recordAmax({history, length + 1}, amax);
}

bool fmtFormatDecode(const char *format, const uint64_t *codes, size_t count,
                     double *values, FmtBytes *answer) {
  return respond(answer, [&](raw_ostream &) -> Error {
    Expected<Format> plain = readFloatFormat(format);
    if (!plain)
      return plain.takeError();
    unsigned width = plain->spec.getWidth();
    for (size_t index = 0; index < count; ++index) {
      if (!isUIntN(width, codes[index]))
        return createStringError(
            formatv("{0:x} is no code of {1}, which has {2} bits", codes[index],
                    plain->name, width));
      values[index] = reference::decode(plain->spec, codes[index]);
    }
    return Error::success();
  });
}
