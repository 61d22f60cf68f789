// DXC 1.9.2607: invalid
// A second `groupshared` variable of the payload's type becomes a payload too.
// Signature: There can be at most one OpVariable with storage class TaskPayloadWorkgroupEXT associated with an OpEntryPoint: OpVariable
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage amplification
struct S { int m; };
groupshared S b;
groupshared S c;
[numthreads(1, 1, 1)]
void main() { DispatchMesh(0, 0, 0, c); }
