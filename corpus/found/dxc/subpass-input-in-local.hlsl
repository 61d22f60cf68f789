// DXC 1.9.2607: invalid
// A local copy of a `SubpassInputMS` is stored to, and is not legalised.
// Signature: load-store: OpStore: an image or a sampler cannot be stored
// Priority: 2
// Confirmed: spirv-val
SubpassInputMS<int> b;
[numthreads(1, 1, 1)]
void main() {
  SubpassInputMS<int> v = b;
}
