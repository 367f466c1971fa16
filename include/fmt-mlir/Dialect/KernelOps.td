//===- KernelOps.td - The ops of the back ends -------------*- tablegen -*-===//
//
// They know no target. Only the passes of lib/Codegen make and take them.
//
//===----------------------------------------------------------------------===//

#ifndef FMT_MLIR_DIALECT_KERNELOPS_TD
#define FMT_MLIR_DIALECT_KERNELOPS_TD

include "fmt-mlir/Dialect/FmtAttributes.td"
include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/DestinationStyleOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Fmt_BackEndOp<string mnemonic, list<Trait> traits = []>
    : Op<Fmt_Dialect, mnemonic, traits>;

def Fmt_Scalar : AnyTypeOf<[AnyInteger, Index, AnyFloat]>;
def Fmt_Count : ConfinedAttr<I64Attr, [IntNonNegative]>;

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

def Fmt_KernelOp : Fmt_BackEndOp<"kernel", [
    DestinationStyleOpInterface, RecursiveMemoryEffects,
    SingleBlockImplicitTerminator<"YieldOp">,
    DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
    DeclareOpInterfaceMethods<BufferizableOpInterface, [
      "bufferize", "bufferizesToMemoryRead", "bufferizesToMemoryWrite",
      "getAliasingValues"]>]> {
  let summary = "Computes each element of its outputs on its own";
  let description = [{
    The body takes the indices of one point, and yields an element of each
    output, whose place the map of that output gives. Each output has exactly one
    element for each point. The body reads with `tensor.extract` or
    `memref.load`, and reduces in `scf.for`, so the order of every sum is
    explicit. Points may run in any order, or at once.

    ```mlir
    func.func @transpose(%x: tensor<4x8xf32>, %empty: tensor<8x4xf32>) {
      %y = fmt.kernel outs(%empty : tensor<8x4xf32>) at [affine_map<(i, j) -> (j, i)>] {
      ^bb0(%i: index, %j: index):
        %element = tensor.extract %x[%i, %j] : tensor<4x8xf32>
        fmt.yield %element : f32
      } -> tensor<8x4xf32>
      return
    }
    ```
  }];
  let arguments = (ins
    Variadic<AnyTypeOf<[RankedTensorOf<[Fmt_Scalar]>,
                        MemRefOf<[Fmt_Scalar]>]>>:$outputs,
    AffineMapArrayAttr:$maps,
    OptionalAttr<Fmt_LanesAttr>:$lanes);
  let results = (outs Variadic<AnyRankedTensor>:$results);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    `outs` `(` $outputs `:` type($outputs) `)` `at` $maps (`lanes` $lanes^)?
    attr-dict-with-keyword $region (`->` type($results)^)?
  }];
  let skipDefaultBuilders = 1;
  let builders = [
    // Leaves the body empty. The results are the tensors among `outputs`.
    OpBuilder<(ins "ValueRange":$outputs, "ArrayRef<AffineMap>":$maps)>
  ];
  let extraClassDeclaration = [{
    MutableOperandRange getDpsInitsMutable() { return getOutputsMutable(); }
    Block::BlockArgListType getIndices() { return getBody()->getArguments(); }
    AffineMap getMap(unsigned output) {
      return cast<AffineMapAttr>(getMaps()[output]).getValue();
    }
    /// For each dimension, where it stands in the first output.
    SmallVector<unsigned> getOutputPositions();
    /// The length of each dimension, or ShapedType::kDynamic.
    SmallVector<int64_t> getDomain();
    /// Whether a kernel's body may hold `op`.
    static bool canHold(Operation *op);
  }];
  let hasRegionVerifier = 1;
}

def Fmt_YieldOp : Fmt_BackEndOp<"yield", [Pure, ReturnLike, Terminator,
    ParentOneOf<["KernelOp", "KernelFuncOp"]>]> {
  let summary = "Ends the body of a kernel";
  let arguments = (ins Variadic<Fmt_Scalar>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let builders = [OpBuilder<(ins), [{ /* Yields nothing. */ }]>];
}

def Fmt_KernelFuncOp : Fmt_BackEndOp<"kernel_func", [
    IsolatedFromAbove, Symbol, HasParent<"ModuleOp">,
    SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "The code that identical kernels share";
  let description = [{
    The body takes an index for each dimension of `domain`, and then the scalars
    and flat buffers of a `fmt.launch`. It stores its own results. Its sites are
    numbered from 0, and each launch says which rows they are.

    One that is `in_place` may hold any loop, and update its buffers anywhere.
    Two of its points then touch one element only by atomic ops. A point ends at
    a failed assertion. Only the GPU's passes take such a kernel.

    ```mlir
    fmt.kernel_func @copy domain [8] sites 0 {
    ^bb0(%i: index, %from: memref<?xf32>, %to: memref<?xf32>):
      %element = memref.load %from[%i] : memref<?xf32>
      memref.store %element, %to[%i] : memref<?xf32>
    }
    func.func @main(%x: memref<2x4xf32>, %y: memref<8xf32>) {
      fmt.launch @copy(%x, %y) sites [] : memref<2x4xf32>, memref<8xf32>
      return
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, DenseI64ArrayAttr:$domain,
                       Fmt_Count:$num_sites,
                       OptionalAttr<Fmt_LanesAttr>:$lanes, UnitAttr:$in_place);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $sym_name `domain` custom<Domain>($domain) `sites` $num_sites
    (`lanes` $lanes^)? (`in_place` $in_place^)? attr-dict-with-keyword $region
  }];
  let extraClassDeclaration = [{
    /// Whether the body of one that is `in_place` may hold `op`.
    static bool canHoldInPlace(Operation *op);
    /// The arguments after the indices.
    Block::BlockArgListType getCaptures() {
      return getBody()->getArguments().drop_front(getDomain().size());
    }
  }];
  let hasRegionVerifier = 1;
}

def Fmt_LaunchOp : Fmt_BackEndOp<"launch", [AttrSizedOperandSegments,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Runs a `fmt.kernel_func` at every point";
  let description = [{
    The kernel sees each buffer as a flat one that starts at its first element.
    `sizes` are the lengths of the domain's dynamic dimensions.
  }];
  let arguments = (ins
    FlatSymbolRefAttr:$kernel,
    Variadic<AnyTypeOf<[Fmt_Scalar, MemRefOf<[Fmt_Scalar]>]>>:$captures,
    Variadic<Index>:$sizes,
    ConfinedAttr<DenseI64ArrayAttr,
                 [DenseArrayNonNegative<DenseI64ArrayAttr>]>:$sites);
  let assemblyFormat = [{
    $kernel `(` $captures `)` (`sizes` `(` $sizes^ `)`)? `sites` $sites
    attr-dict `:` type($captures)
  }];
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

def Fmt_ResultBufferOp : Fmt_BackEndOp<"result_buffer"> {
  let summary = "The memory in which the caller wants a result";
  let description = [{
    The caller sees the type `as`. That is the buffer's own type, or a static
    shape with as many elements.

    ```mlir
    func.func @main() {
      %buffer = fmt.result_buffer 0 () as memref<2x3xf32> : memref<6xf32>
      return
    }
    ```
  }];
  let arguments = (ins Fmt_Count:$index, Variadic<Index>:$dynamic_sizes,
                       TypeAttrOf<MemRefOf<[Fmt_Scalar]>>:$seen_type);
  let results = (outs MemRefOf<[Fmt_Scalar]>:$buffer);
  let assemblyFormat = [{
    $index ` ` `(` $dynamic_sizes `)` `as` $seen_type attr-dict `:` type($buffer)
  }];
  let hasVerifier = 1;
}

def Fmt_ArenaBufferOp : Fmt_BackEndOp<"arena_buffer", [Pure]> {
  let summary = "A buffer at a fixed offset, in bytes, in the call's arena";
  let arguments = (ins Fmt_Count:$offset);
  let results = (outs StaticShapeMemRefOf<[Fmt_Scalar]>:$buffer);
  let assemblyFormat = "$offset attr-dict `:` type($buffer)";
}

def Fmt_ReadBackOp : Fmt_BackEndOp<"read_back", [TypesMatchWith<
    "the value is the buffer's element", "buffer", "value",
    "::llvm::cast<::mlir::MemRefType>($_self).getElementType()">]> {
  let summary = "Waits for the GPU, and reads one value in its memory";
  let description = [{
    The host needs the values that decide a size, a slice or which kernels run.

    ```mlir
    func.func @main(%flag: memref<i1>) {
      %value = fmt.read_back %flag : memref<i1>
      return
    }
    ```
  }];
  let arguments = (ins Arg<MemRefRankOf<[Fmt_Scalar], [0]>, "", [MemRead]>:$buffer);
  let results = (outs Fmt_Scalar:$value);
  let assemblyFormat = "$buffer attr-dict `:` type($buffer)";
}

def Fmt_MarkHeapOp : Fmt_BackEndOp<"mark_heap"> {
  let summary = "Names the present moment, for `fmt.free_since`";
  let results = (outs I64:$moment);
  let assemblyFormat = "attr-dict";
}

def Fmt_FreeSinceOp : Fmt_BackEndOp<"free_since"> {
  let summary = "Frees what `memref.alloc` gave after a moment, unless kept";
  let arguments = (ins I64:$moment, Variadic<AnyRankedOrUnrankedMemRef>:$kept);
  let assemblyFormat =
      "$moment (`keep` `(` $kept^ `:` type($kept) `)`)? attr-dict";
}

#endif // FMT_MLIR_DIALECT_KERNELOPS_TD
