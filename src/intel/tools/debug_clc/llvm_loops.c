/* SPDX-License-Identifier: MIT */

/* With debug information, clang notes where each loop starts and ends. The translator to SPIR-V
 * takes any note on a loop as a reason to reshape them all, which would change the code.
 */

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>

#include "places.h"

/* llvm::writeSpirv(Module *, const TranslatorOpts &, std::ostream &, std::string &) */
#define WRITE_SPIRV \
   _ZN4llvm10writeSpirvEPNS_6ModuleERKN5SPIRV14TranslatorOptsERSoRNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE

#define LOOP_NOTE "llvm.loop"

bool WRITE_SPIRV(LLVMModuleRef module, const void *options, void *stream, void *log);
DECLARE_HOOK(WRITE_SPIRV);

/* A note's first operand is itself. */
static bool
holds_only_places(LLVMValueRef note)
{
   const unsigned count = LLVMGetMDNodeNumOperands(note);
   LLVMValueRef operands[count];
   LLVMGetMDNodeOperands(note, operands);
   for (unsigned i = 1; i < count; i++) {
      if (LLVMGetMetadataKind(LLVMValueAsMetadata(operands[i])) != LLVMDILocationMetadataKind)
         return false;
   }
   return true;
}

bool
HOOK(WRITE_SPIRV)(LLVMModuleRef module, const void *options, void *stream, void *log)
{
   const unsigned kind =
      LLVMGetMDKindIDInContext(LLVMGetModuleContext(module), LOOP_NOTE, strlen(LOOP_NOTE));
   for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
        function = LLVMGetNextFunction(function)) {
      for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
           block = LLVMGetNextBasicBlock(block)) {
         LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
         LLVMValueRef note = LLVMGetMetadata(branch, kind);
         if (note && holds_only_places(note))
            LLVMSetMetadata(branch, kind, NULL);
      }
   }
   return REAL(WRITE_SPIRV)(module, options, stream, log);
}
