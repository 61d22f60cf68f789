// DXC 1.9.2607: invalid
// A negative label in a `switch` on a `uint16_t` keeps its high bits.
// Signature: The high-order bits of a literal number in instruction N must be N for a floating-point type, or N for an integer type w: OpSwitch
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: flags -enable-16bit-types
[numthreads(1, 1, 1)]
void main(uint index : SV_GroupIndex) {
  switch ((uint16_t)index) {
  case -2:
    break;
  }
}
