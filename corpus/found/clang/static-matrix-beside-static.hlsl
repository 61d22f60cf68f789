// Clang 23.1.3: crash
// A store to a row of a `static` matrix reads another `static`, which crashes the inliner.
// Signature: crash in pass 'always-inline', at llvm::StringMapImpl::LookupBucketFor < llvm::LLVMContext::getMDKindID < llvm::Instruction::getMetadataImpl
// Priority: 2
// Confirmed: its crash
RWStructuredBuffer<int> b;
static int3x3 c = 0;
static int d = 0;
[numthreads(1, 1, 1)]
void main() { c[0].y = d; }
