// DXC 1.9.2607: invalid
// A buffer in the braces for an array of structs is indexed in the wrong storage class.
// Signature: access-chain: OpAccessChain: the base is in the StorageBuffer class, the result in Uniform
// Priority: 2
// Confirmed: spirv-val
struct S { int m; StructuredBuffer<int> n; };
StructuredBuffer<int> b;
RWStructuredBuffer<int> c;
[numthreads(1, 1, 1)]
void main() {
  S v[1] = {{0, b}};
  c[0] = v[0].n[0];
}
