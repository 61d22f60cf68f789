// DXC 1.9.2607: invalid
// Rich debug information stops a global struct of resources from being taken apart.
// Signature: Variable cannot be replaced: invalid instruction: OpExtInst
// Priority: 3
// Confirmed: its validator
// hlslsmith: flags -fspv-debug=rich
struct S { Texture1D m; };
S b;
[numthreads(1, 1, 1)]
void main() {
  int v;
  b.m.GetDimensions(v);
}
