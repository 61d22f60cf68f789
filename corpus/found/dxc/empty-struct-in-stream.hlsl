// DXC 1.9.2607: crash
// A geometry shader appends a vertex that has an empty struct as a member.
// Signature: assertion `found != stageVarInstructions.end()` in writeBackOutputStream
// Priority: 3
// Confirmed: its assertion
// hlslsmith: stage geometry
struct S {};
struct R { float4 m : SV_Position; };
struct Q { int n : A; S o : B; };
[maxvertexcount(1)]
void main(line R p[2], inout PointStream<Q> q) { q.Append((Q)0); }
