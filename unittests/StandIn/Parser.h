//===- Parser.h - The statements of a PTX module ----------------*- C++ -*-===//

#ifndef FMT_MLIR_UNITTESTS_STANDIN_PARSER_H
#define FMT_MLIR_UNITTESTS_STANDIN_PARSER_H

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace stand_in {

/// What a real GPU would refuse, or answer with a wrong result.
struct Fault : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The words of a declaration, an instruction, a label with its colon, or the
/// brace of a scope. Commas are left out, and each bracket is a word.
using Statement = std::vector<std::string>;

struct Function {
  bool isKernel = false;
  std::vector<Statement> results, parameters, body;
  unsigned maxThreads = 1024;
};

struct Module {
  std::map<std::string, Function> functions;
  std::vector<Statement> variables;
};

Module parse(const std::string &ptx);

} // namespace stand_in

#endif // FMT_MLIR_UNITTESTS_STANDIN_PARSER_H
