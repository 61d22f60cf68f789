// DXC 1.9.2607: invalid
// An `OutputPatch` of a derived struct is indexed without its base.
// Signature: access-chain: OpAccessChain: the indices lead to %aggregate, but the result points to %number
// Priority: 2
// Confirmed: spirv-val
// hlslsmith: stage hull
struct S {};
struct R : S { float4 m : SV_Position; };
struct Q { float n[2] : SV_TessFactor; };
Q f(OutputPatch<R, 3> p) { return (Q)0; }
[domain("isoline")] [partitioning("fractional_even")] [outputtopology("line")] [outputcontrolpoints(3)] [patchconstantfunc("f")]
R main(int q : SV_OutputControlPointID) { return (R)0; }
