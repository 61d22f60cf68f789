// DXC 1.9.2607: crash
// SPIRV-Tools reads the bounds of an unrolled loop as 32 bits.
// Signature: assertion `words().size() == 1` in GetS32BitValue, at spvtools::opt::analysis::IntConstant::GetS32BitValue < spvtools::opt::Loop::FindNumberOfIterations
// Priority: 3
// Confirmed: its assertion
RWStructuredBuffer<uint> result;
[numthreads(1, 1, 1)]
void main() {
  [unroll] for (int64_t at = 0; at < 2; at++) result[at] = 1;
}
