// glslang 16.6.0: invalid
// A method called on a temporary gets a value for a pointer.
// Signature: access-chain: OpAccessChain: the base and the result must be pointers
// Priority: 2
// Confirmed: spirv-val
struct S {
  int m;
  int f() { return m; }
};
RWStructuredBuffer<int> d;
[numthreads(1, 1, 1)]
void main() { d[0] = ((S)0).f(); }
