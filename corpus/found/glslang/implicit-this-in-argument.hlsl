// glslang 16.6.0: crash
// A method calls another without `this.`, and the one argument is a constructor.
// Signature: SIGSEGV in spvtools::opt::Instruction::GetBaseAddress < spvtools::opt::MemPass::GetPtr < spvtools::opt::LocalSingleBlockLoadStoreElimPass::LocalSingleBlockLoadStoreElim
// Priority: 2
// Confirmed: its crash
struct S {
  int m;
  int f(int2 p) { return p.y; }
  int g() { return f((int2)m); }
};
[numthreads(1, 1, 1)]
void main() {
  S v;
  v.m = 0;
  v.g();
}
