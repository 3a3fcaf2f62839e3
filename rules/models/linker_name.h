#pragma once

/* The qualified name in a linker's name, without parameters: "llvm::readSpirv" for "_ZN4llvm9readSpirvE...".
 * A C name, and a C++ name with templates or operators in it, come back unchanged. The caller frees it. */
char *linker_name_qualified(const char *symbol);
