// Slang 2026.14.1: crash
// Two parameters name `SV_InstanceID`.
// Signature: hit unreachable code: Unimplemented system value in spirv emit.
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage vertex
void main(int p : SV_InstanceID, int q : SV_InstanceID, out int p1 : A) {
  p1 = p;
}
