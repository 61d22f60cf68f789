// DXC 1.9.2607: invalid
// `<` of two bools compares them as integers without converting them.
// Signature: operand-type: OpULessThan: %bool must be an integer with N components
// Priority: 2
// Confirmed: spirv-val
[numthreads(1, 1, 1)]
void main(uint index : SV_GroupIndex) {
  bool is_odd = index & 1, is_late = index > 4;
  is_odd < is_late;
}
