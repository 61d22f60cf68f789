// DXC 1.9.2607: invalid
// A bool with a user's semantic stays a bool in the Output class.
// Signature: variable: OpVariable: the Output class cannot hold a bool
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage vertex
// hlslsmith: allow undefined
void main(out bool p : A) {}
