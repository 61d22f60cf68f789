// DXC 1.9.2607: invalid
// `fwidth` of a `float16_t` is not widened to 32 bits.
// Signature: Result type component width must be N bits: OpFwidth
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: flags -enable-16bit-types
RWStructuredBuffer<int4> b;
[numthreads(4, 1, 1)]
void main(int3 p : SV_GroupThreadID) {
  b[p.x] = int4(fwidth((float16_t2)0), 0, 0);
}
