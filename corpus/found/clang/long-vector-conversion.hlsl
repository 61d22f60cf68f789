// Clang 23.1.3: crash
// A matrix stays a vector of six components, which cannot be legalised.
// Signature: error in backend: unable to legalize instruction: G_UITOFP
// Priority: 2
// Confirmed: its crash
RWStructuredBuffer<float2x4> d;
RWStructuredBuffer<int4> e;
[numthreads(1, 1, 1)]
void main() {
  float2x3 u = float2x3(d[0]._m01_m00_m13, d[0]._m12_m01_m01);
  u = float2x3(float3((bool3)u[0]), (float3)(bool3)u[1]);
  if (d[0]._12_12_12_11.z) u[0] = 0;
  e[0] = int4(u[0], 0);
}
