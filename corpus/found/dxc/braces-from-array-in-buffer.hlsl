// DXC 1.9.2607: invalid
// Braces for a struct take an array from a buffer with its layout.
// Signature: access-chain: OpAccessChain: the indices lead to %aggregate, but the result points to %aggregate
// Cause: an initializer list with an array in a buffer
// Priority: 2
// Confirmed: spirv-val
struct S { int m; };
RWStructuredBuffer<S[1]> b;
RaytracingAccelerationStructure c;
[numthreads(1, 1, 1)]
void main() {
  S v = {b[0]};
  RayQuery<RAY_FLAG_FORCE_OPAQUE> u;
  RayDesc t;
  t.Direction = v.m;
  u.TraceRayInline(c, 0, 0, t);
}
