// Slang 2026.14.1: crash
// Two parameters name `SV_InstanceID`.
// hlslsmith: stage vertex
void main(int p : SV_InstanceID, int q : SV_InstanceID, out int p1 : A) {
  p1 = p;
}
