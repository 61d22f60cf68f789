// DXC 1.9.2607: crash
// A push constant of a derived struct is indexed wrongly, which crashes later passes.
// Signature: assertion `index < operands_.size() && "operand index out of bound"` in GetOperand, at spvtools::opt::Instruction::GetOperand < spvtools::opt::Instruction::GetSingleWordOperand
// Priority: 3
// Confirmed: its assertion
// Like: https://github.com/microsoft/DirectXShaderCompiler/issues/8247
struct S {};
struct R : S { int m; };
[[vk::push_constant]] R b;
void f(inout int p) {}
[numthreads(1, 1, 1)]
void main() {
  int v[1] = (int[1])0;
  f(v[0]);
  b.m;
}
