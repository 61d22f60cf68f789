// Slang 2026.14.1: invalid
// A method is called on an amplification shader's payload, by pointer.
// Signature: logical-pointer: OpFunctionCall: a pointer in the TaskPayloadWorkgroupEXT class cannot be an argument
// Cause: `DispatchMesh` of a struct in `groupshared` memory
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage amplification
struct S {
  int m;
  void f() { m = 0; }
};
groupshared S c;
[numthreads(1, 1, 1)]
void main() {
  c.f();
  DispatchMesh(0, 0, 0, c);
}
