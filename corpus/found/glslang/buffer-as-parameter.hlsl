// glslang 16.6.0: crash
// A structured buffer as a parameter.
// Signature: SIGSEGV in spvtools::opt::Instruction::GetSingleWordOperand < spvtools::opt::Function::ForEachParam < spvtools::opt::InlinePass::MapParams
// Priority: 2
// Confirmed: its crash
RWStructuredBuffer<int> b;
void f(RWStructuredBuffer<int> p) {}
[numthreads(1, 1, 1)]
void main() { f(b); }
