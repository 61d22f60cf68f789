// DXC 1.9.2607: invalid
// A `RasterizerOrderedStructuredBuffer` brings no interlock capability.
// Signature: capability: OpBeginInvocationInterlockEXT: it needs the capability FragmentShaderSampleInterlockEXT
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage pixel
RasterizerOrderedStructuredBuffer<int> b;
void main() { b[0] = 0; }
