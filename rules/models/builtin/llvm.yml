# LLVM, the SPIR-V translator and MLIR. Their headers are often included with -I, so rows for inline functions
# say `overrides_body`.

# The second argument, true by default, asks for a crash report. LLVM 14 aborts either way.
- match: llvm::report_fatal_error
  exits: exit
  always: true
  aborts_if: 2
  source: lib/Support/ErrorHandling.cpp in LLVM 15 and 22
- match: llvm::reportFatalUsageError|llvm::sys::Process::Exit
  exits: exit
  always: true
  source: LLVM 22 <llvm/Support/ErrorHandling.h> and <llvm/Support/Process.h>
- match: llvm::(reportFatalInternalError|llvm_unreachable_internal)
  exits: abrupt
  always: true
  source: LLVM 22 <llvm/Support/ErrorHandling.h>
- match: llvm::ExitOnError::operator\(\)
  exits: exit
  because: when it is given an error
  source: LLVM 22 <llvm/Support/Error.h>
- match: llvm::cl::ParseCommandLineOptions
  exits: exit
  because: on a bad option
  source: LLVM 22 <llvm/Support/CommandLine.h>
- match: llvm::(readSpirv|writeSpirv|convertSpirvToLLVM|regularizeLlvmForSpirv)|SPIRV::(readSpirvModule|convertSpirv)
  exits: exit
  because: on an invalid module
  source: SPIRV-LLVM-Translator LLVMSPIRVLib.h, and SPIRVErrorLog::checkError in lib/SPIRV/libSPIRV/SPIRVError.h

# Lookups
- match: llvm::dyn_cast(_or_null|_if_present)?
  may_return_null: true
  overrides_body: true
  source: LLVM 22 <llvm/Support/Casting.h>
- match: llvm::isa(_and_nonnull|_and_present)?
  inspects: 1
  overrides_body: true
  source: LLVM 22 <llvm/Support/Casting.h>
- match: mlir::Operation::hasAttr(OfType)?|mlir::(Attribute|Type)::isa
  inspects: this
  overrides_body: true
  source: MLIR 15 <mlir/IR/Operation.h>, <mlir/IR/Attributes.h> and <mlir/IR/Types.h>
- match: mlir::Operation::getAttr(OfType)?|mlir::(Attribute|Type)::dyn_cast(_or_null)?|mlir::SymbolTable::lookup
  may_return_null: true
  overrides_body: true
  source: MLIR 15 <mlir/IR/Operation.h>, <mlir/IR/Attributes.h>, <mlir/IR/Types.h> and <mlir/IR/SymbolTable.h>

# An attribute or type is a class that wraps a pointer, which its accessors read through.
- match: mlir::(Attribute|Type)::operator bool
  loads: this
  overrides_body: true
  source: &handles MLIR 15 <mlir/IR/Attributes.h>, <mlir/IR/Types.h> and <mlir/IR/BuiltinAttributes.h.inc>
- match: "mlir::\\w+Attr::(get(Value\\w*|[SU]?Int|Type)|size|begin|end)\
    |mlir::(Attribute|Type)::get(Type|TypeID|Context|Dialect)"
  dereferences: this
  overrides_body: true
  source: *handles
