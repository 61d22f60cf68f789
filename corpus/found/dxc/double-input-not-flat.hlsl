// DXC 1.9.2607: invalid
// A `double` input of a pixel shader is not `Flat`.
// Signature: location: OpVariable: an integer or double input must be Flat
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage pixel
void main(double depth : DEPTH) {}
