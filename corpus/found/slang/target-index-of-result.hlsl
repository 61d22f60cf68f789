// Slang 2026.14.1: wrong-code
// The result and an `out` parameter of a pixel shader get each other's locations, against their `SV_Target` indices.
// Signature: values differ with pixel
// Priority: 1
// Confirmed: lavapipe
// hlslsmith: stage pixel
int main(out int p : SV_Target1) : SV_Target0 {
  p = 0;
  return 1;
}
