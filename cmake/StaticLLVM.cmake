# Defines MLIRStatic and LLVMStatic, from archives. Debian's own targets for those
# archives would bring the shared libraries in again.

file(GLOB mlir_archives ${LLVM_LIBRARY_DIR}/libMLIR*.a)
file(GLOB llvm_archives ${LLVM_LIBRARY_DIR}/libLLVM*.a)
if(NOT mlir_archives OR NOT llvm_archives)
  message(FATAL_ERROR "FMT_SELF_CONTAINED needs the static libraries of LLVM and "
    "MLIR, which ${LLVM_LIBRARY_DIR} lacks.")
endif()

add_library(MLIRStatic INTERFACE)
target_link_libraries(MLIRStatic INTERFACE ${mlir_archives} LLVMStatic)

# MLIR's passes start every target of LLVM. Those that we do not compile for would
# be a third of the library, so their functions become one that does nothing.
add_library(LLVMStatic INTERFACE)
set(other_targets ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM other_targets ${LLVM_NATIVE_ARCH} NVPTX)
foreach(target IN LISTS other_targets)
  list(FILTER llvm_archives EXCLUDE REGEX "/libLLVM${target}[A-Z][^/]*$")
  foreach(part Target TargetInfo TargetMC AsmPrinter AsmParser)
    target_link_options(LLVMStatic INTERFACE
      LINKER:--defsym=LLVMInitialize${target}${part}=leaveTargetOut)
  endforeach()
endforeach()
target_link_libraries(LLVMStatic INTERFACE ${llvm_archives} -l:libz.a -l:libzstd.a)
