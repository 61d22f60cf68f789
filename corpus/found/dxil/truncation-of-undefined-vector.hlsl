// DXC (DXIL) 1.9.2607: invalid
// A truncation of an uninitialised vector leaves a vector type in the module.
// Signature: Vector type '_' is not allowed.
// Cause: a part of a cast to a vector
// Priority: 2
// Confirmed: its validator
// hlslsmith: stage pixel
// hlslsmith: allow undefined
struct S { float3 m : SV_Target1; int n : SV_Target2; };
S main() {
  S v;
  v.n = ((float2)v.m).x;
  return v;
}
