// DXC 1.9.2607: crash
// `--` on a named element of a matrix of integers, in a shader that needs legalising.
// Signature: SIGSEGV in spvtools::opt::Instruction::opcode < spvtools::opt::Pass::GenerateCopy < spvtools::opt::FixStorageClass::PropagateType
// Priority: 2
// Confirmed: its crash
StructuredBuffer<int> b;
void g(StructuredBuffer<int> p) {}
[numthreads(1, 1, 1)]
void main() {
  uint2x3 v = 0;
  v._m10--;
  g(b);
}
