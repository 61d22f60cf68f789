// DXC 1.9.2607: crash
// Braces for a nested array of enums.
// Signature: assertion `type->isBuiltinType()` in createInitForBuiltinType
// Priority: 3
// Confirmed: its assertion
enum S {};
[numthreads(1, 1, 1)]
void main() {
  S v[1][2] = {{(S)0, (S)0}};
}
