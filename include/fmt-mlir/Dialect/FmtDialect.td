//===- FmtDialect.td - The fmt dialect ---------------------*- tablegen -*-===//

#ifndef FMT_MLIR_DIALECT_FMTDIALECT_TD
#define FMT_MLIR_DIALECT_FMTDIALECT_TD

include "mlir/IR/DialectBase.td"

def Fmt_Dialect : Dialect {
  let name = "fmt";
  let cppNamespace = "::mlir::fmt";
  let summary = "Values in float formats that users declare";
  let description = [{
    `!fmt.float` is an element type that carries a format, with the provenance
    of each parameter. A few ops round into it, each exactly once. An op with a
    `site` also counts what its rounding did, which is a side effect: no
    rewrite removes, merges or hoists it.

    A *mark* is what one pass tells another about an op that we do not define.
    Each has a type and a place, and the dialect verifies both. Those that
    exporters write or that outlast `fmt-lower` hold only builtin attributes.

    | Mark | On | Says |
    |---|---|---|
    | `fmt.entry` | module | The name of the entry function, where the user chose one |
    | `fmt.wide_literals` | module | The exporter kept Python's numbers out of the proxy types, so none has overflowed there |
    | `fmt.sites` | module | A dictionary for each site, in the order of their numbers |
    | `fmt.formats` | module | The format file of each format that a site names |
    | `fmt.watches` | module | A dictionary for each row of counters that `fmt-watch` added after the sites' |
    | `fmt.choices` | module | What each element of the entry function's argument `choices` decides, as JSON |
    | `fmt.histories` | module | Whose history each element of the entry function's last argument, `past_amax`, and last result, `amax`, belongs to, as JSON |
    | `fmt.added_arguments` | module | What was added after the entry function's arguments: `seed`, `call_number`, `bias_shift` |
    | `fmt.added_results` | module | What `fmt-lower` added after its results: `counts`, `cut_terms` |
    | `fmt.cpu` | module | What the passes of the CPU back end compile for |
    | `fmt.arena_bytes` | module | The size of the memory that `fmt.arena_buffer` divides |
    | `fmt.failures` | module | The message of each assertion that a GPU checks. A kernel reports its position, from 1 |
    | `fmt.unsigned` | argument or result | The signless integers were unsigned |
    | `fmt.name` | argument or result | What reports call a result |
    | `fmt.alias` | argument or result | Another name by which a rule matches a result |
    | `fmt.operand_role` | argument or result | `weight`, `activation` or `gradient` |
    | `fmt.frozen` | argument or result | The argument has the same values in many calls |
    | `fmt.proxy` | argument or result | The builtin type that it had before `fmt-convert-proxy` |
    | `fmt.arrives` | argument or result | The type in which the values of a proxy arrive, instead of the carrier |
    | `fmt.unsigned_operands` | op | Which operands of a foreign op were unsigned |
    | `fmt.reduction` | op | This `scf.for` and the loops in it are one op of the model, a reduction |
    | `fmt.move` | op | The same, for an op that only moves and chooses values |
    | `fmt.scan` | op | The length of a reduction that is one of JAX's cumulative ops |
    | `fmt.function` | op | This elementwise op evaluates one function, such as lgamma, so only its result is rounded |
    | `fmt.saturates` | op | Nothing: every cast to an integer saturates. Release 0.1 wrote it |
    | `fmt.emulated` | op | Emulation added or rewrote the op, and a later run leaves it alone |
    | `fmt.exact` | `fmt` op | This `fmt.quantize` only changes the type of a value of its format, or of an infinite or NaN constant. This `fmt.bitcast` keeps a NaN's sign and payload |
    | `fmt.uncounted` | `fmt` op or argument | This rounding, or that of this argument, is no site |
    | `fmt.operand_formats` | `fmt` op | For each operand, a format that is known to hold it, or `unit`. Narrow operands allow cheaper code |
    | `fmt.accumulator` | op | The settings of a sum whose accumulator is more than a format |
    | `fmt.narrow` | op | This function's f64 result is then rounded to at most 24 bits |
    | `fmt.in_bounds` | op | The indices of this `tensor.extract`, or the value that this op casts to an integer, need no check |
    | `fmt.any_nan` | op | The program does the same whichever NaN this op takes the bits of |
    | `fmt.bits` | argument or result | While emulating: a proxy's codes are passed, and not its values |
    | `fmt.promise` | op | While emulating: the format that the op's results will have, for the loops and calls that lead back to them |
    | `fmt.target` | op | While emulating: the format that this scalar op and its clones will round to |
    | `fmt.role` | op | While emulating: the field of the rule that gave `fmt.target` |
    | `fmt.codes` | op | While emulating: the format whose codes this bitcast reads |
    | `fmt.choice` | op | While emulating: the element of `choices` by which this select or switch takes its first values, which are kept, or its second |
    | `fmt.bypassed` | op | While emulating: a product reads the weight from before this move or rounding, which goes if nothing else needs it |
    | `fmt.once` | `tensor.extract` | This read takes each element exactly once in its whole kernel, so a rounding can move here and still count right |
    | `fmt.prepared` | `fmt` op | This kernel depends only on frozen arguments and constants |
    | `fmt.in_tile` | op | An index's quotient or remainder by the width of a tile. Within a tile the first is constant, and the second is a lane of a padded panel |
    | `fmt.schedule` | op | How this compiled kernel is tiled, for the reader |
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  // Marks.h gives access to these, and Marks.cpp verifies them.
  let discardableAttrs = (ins
    "::mlir::StringAttr":$entry,
    "::mlir::UnitAttr":$wide_literals,
    "::mlir::ArrayAttr":$sites,
    "::mlir::DictionaryAttr":$formats,
    "::mlir::ArrayAttr":$watches,
    "::mlir::ArrayAttr":$choices,
    "::mlir::ArrayAttr":$histories,
    "::mlir::ArrayAttr":$added_arguments,
    "::mlir::ArrayAttr":$added_results,
    "::mlir::fmt::CpuTargetAttr":$cpu,
    "::mlir::IntegerAttr":$arena_bytes,
    "::mlir::ArrayAttr":$failures,
    "::mlir::UnitAttr":$unsigned,
    "::mlir::StringAttr":$name,
    "::mlir::StringAttr":$alias,
    "::mlir::StringAttr":$operand_role,
    "::mlir::TypeAttr":$proxy,
    "::mlir::TypeAttr":$arrives,
    "::mlir::DenseBoolArrayAttr":$unsigned_operands,
    "::mlir::UnitAttr":$reduction,
    "::mlir::UnitAttr":$move,
    "::mlir::IntegerAttr":$scan,
    "::mlir::UnitAttr":$function,
    "::mlir::UnitAttr":$saturates,
    "::mlir::UnitAttr":$emulated,
    "::mlir::UnitAttr":$exact,
    "::mlir::UnitAttr":$uncounted,
    "::mlir::ArrayAttr":$operand_formats,
    "::mlir::ArrayAttr":$accumulator,
    "::mlir::UnitAttr":$narrow,
    "::mlir::UnitAttr":$in_bounds,
    "::mlir::UnitAttr":$any_nan,
    "::mlir::UnitAttr":$bits,
    "::mlir::fmt::FormatAttr":$promise,
    "::mlir::fmt::FormatAttr":$target,
    "::mlir::StringAttr":$role,
    "::mlir::fmt::FormatAttr":$codes,
    "::mlir::IntegerAttr":$choice,
    "::mlir::UnitAttr":$bypassed,
    "::mlir::UnitAttr":$frozen,
    "::mlir::UnitAttr":$prepared,
    "::mlir::UnitAttr":$once,
    "::mlir::UnitAttr":$in_tile,
    "::mlir::StringAttr":$schedule);
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let extraClassDeclaration = [{
  private:
    void registerAttributes();
    void registerTypes();
    void registerKernelOps();

  public:
  }];
}

#endif // FMT_MLIR_DIALECT_FMTDIALECT_TD
