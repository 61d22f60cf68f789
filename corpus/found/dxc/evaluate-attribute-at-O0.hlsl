// DXC 1.9.2607: invalid
// `EvaluateAttributeAtSample` is given a copy of the input, and not the input.
// Signature: GLSL.std.N InterpolateAtSample: expected Interpolant storage class to be Input: OpExtInst
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage pixel
void main(float p : A) { EvaluateAttributeAtSample(p, 0); }
