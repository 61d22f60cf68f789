// DXC (DXIL) 1.9.2607: invalid
// An acceleration structure in a global struct gets an invalid resource type.
// Signature: Invalid resource return type. '_'
// Priority: 2
// Confirmed: its validator
struct S { RaytracingAccelerationStructure m; };
S b;
[numthreads(1, 1, 1)]
void main() {
  RayQuery<RAY_FLAG_CULL_NON_OPAQUE> v;
  v.TraceRayInline(b.m, 0, 0, (RayDesc)0);
}
