// Preloaded between lavapipe and LLVM, this marks each floating-point instruction as fast math.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdbool.h>

void *LLVMIsAInstruction(void *value);
void set_fast(void *instruction, bool is_fast) __asm__("_ZN4llvm11Instruction7setFastEb");

// An operation on constants is folded, and is then no instruction.
static void *fast(void *value) {
    if (LLVMIsAInstruction(value)) {
        set_fast(value, true);
    }
    return value;
}

#define ORIGINAL(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

#define ARITHMETIC(function)                                                   \
    void *function(void *builder, void *left, void *right, const char *name) { \
        return fast(ORIGINAL(function)(builder, left, right, name));           \
    }

ARITHMETIC(LLVMBuildFAdd)
ARITHMETIC(LLVMBuildFSub)
ARITHMETIC(LLVMBuildFMul)
ARITHMETIC(LLVMBuildFDiv)

void *LLVMBuildFCmp(void *builder, int predicate, void *left, void *right, const char *name) {
    return fast(ORIGINAL(LLVMBuildFCmp)(builder, predicate, left, right, name));
}
